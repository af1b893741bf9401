#include <fmt/format.h>

#include "adata/convert.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/reshaping.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "io/csv.hpp"
#include "io/file_name.hpp"
#include "io/output_folder.hpp"
#include "ops/split.hpp"
#include "provenance/sidecar.hpp"

namespace adata::cli {
namespace {

struct SplitArguments : ReshapeArguments {
  std::string column;
  Axis axis = Axis::Rows;
  unsigned least_size = 1;
  std::string suffix;
  bool no_manifest = false;
};

/// Removes the files that a failed split had added. Those that it replaced are whole, and stay.
class NewFiles {
 public:
  NewFiles() = default;
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    std::error_code left_behind;
    for (const Path& path : paths_) std::filesystem::remove_all(path, left_behind);
  }

  void expect(const Path& path) {
    std::error_code unknown;
    if (std::filesystem::symlink_status(path, unknown).type() ==
        std::filesystem::file_type::not_found)
      paths_.push_back(path);
  }
  void keep() { paths_.clear(); }

 private:
  std::vector<Path> paths_;
};

std::vector<Output> outputs_for(const Partition& partition, const SplitArguments& arguments) {
  Output each = arguments.output;
  const std::string_view extension = output_format({}, each.format).extension;
  FileNames names;
  std::vector<Output> outputs;
  for (const Partition::Group& group : partition.groups()) {
    each.path = arguments.output.path /
                fmt::format("{}{}{}", names.next(group.label), arguments.suffix, extension);
    outputs.push_back(each);
  }
  return outputs;
}

std::string manifest_text(const Partition& partition, const std::vector<Output>& outputs) {
  std::string text = "label,file,size\n";
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Partition::Group& group = partition.groups()[i];
    text += fmt::format("{},{},{}\n", csv_cell(group.label),
                        csv_cell(outputs[i].path.filename().string()), group.positions.size());
  }
  return text;
}

void print_parts(const Partition& partition, const std::vector<Output>& outputs,
                 const SplitArguments& arguments, const Outcome& read, const Summary& summary) {
  const bool dry_run = arguments.output.dry_run;
  Json parts = Json::array();
  if (!arguments.style.json)
    print_reading(arguments.input.path, read, summary, arguments.style.quiet);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Partition::Group& group = partition.groups()[i];
    parts.push_back({{"label", group.label},
                     {"output", outputs[i].path.string()},
                     {"size", group.positions.size()}});
    if (arguments.style.json || arguments.style.quiet) continue;
    print_message(fmt::format(
        "{} {}: {}", dry_run ? "Would write" : "Wrote", outputs[i].path.string(),
        counted(group.positions.size(), arguments.axis == Axis::Rows ? "cell" : "gene")));
  }
  if (!arguments.style.json) return;
  Json json{{"input", arguments.input.path.string()},
            {"input_format", read.input_format},
            {"output", arguments.output.path.string()},
            {"dry_run", dry_run},
            {"parts", std::move(parts)}};
  json.update(summary_as_json(summary));
  print_data(json_text(json, 2) + "\n");
}

int run_split(SplitArguments arguments) {
  const Path& input = arguments.input.path;
  if (arguments.suffix.find('/') != std::string::npos)
    throw UsageError("--suffix has a /", "Give the folder with -o");
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path / "part");
  Task& task = session.task();
  if (arguments.output.format.empty()) {
    const Format& from = input_format(input, arguments.input.format, task);
    arguments.output.format = from.plan != nullptr ? from.name : default_format().name;
  }
  // Reading may already spill into it.
  const OutputFolder folder(arguments.output.path);
  Dataset dataset = open_for(arguments.input, arguments.output, task);
  const Outcome read{dataset.source.format, dataset.shape()};
  if (arguments.axis == Axis::Columns && raw_becomes_x(dataset, arguments.output)) {
    throw UsageError("--layer raw would give every part all of raw's genes",
                     "Convert to a loom with it first, and split that");
  }
  Partition partition = within({input.string(), {}}, [&] {
    return Partition(std::move(dataset), arguments.axis, arguments.column, arguments.least_size,
                     task);
  });
  const std::vector<Output> outputs = outputs_for(partition, arguments);
  const Destination manifest{arguments.output.path / (bare_name_of(input) + "_manifest.csv"),
                             arguments.output.overwrite,
                             false,
                             {input}};

  for (const Output& output : outputs) check_output(output, {input});
  if (!arguments.no_manifest) manifest.check();
  NewFiles added;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    added.expect(outputs[i].path);
    added.expect(sidecar_path(outputs[i].path));
    Dataset part = within({input.string(), {}}, [&] { return partition.part(i); });
    save_step(std::move(part), "split", {input}, outputs[i], arguments.argv, task);
  }
  if (!arguments.no_manifest && !arguments.output.dry_run)
    save_text(manifest, manifest_text(partition, outputs));
  added.keep();
  session.end_progress();
  print_parts(partition, outputs, arguments, read, task.summary());
  return 0;
}

}  // namespace

void add_split(Command& parent) {
  const auto arguments = std::make_shared<SplitArguments>();
  Command command =
      parent.subcommand("split", "Write a file for each value of a column, in one pass",
                        "adata split all.h5ad --by sample -o samples");
  add_input(command, "input", arguments->input);
  command.required_text("-b,--by", arguments->column, "The column");
  add_axis_option(command, arguments->axis, "Whose column it is (default: obs)");
  command.count("--min-size", arguments->least_size, kMaxAxisLength, "Leave out smaller groups");
  command.heading("Output");
  command.required_path("-o,--output-dir", arguments->output.path, "The folder for the parts");
  command.text("--suffix", arguments->suffix, "Added to each file's name, before the extension");
  command.flag("--no-manifest", arguments->no_manifest,
               "Do not list the parts in INPUT_manifest.csv");
  add_writing_options(command, arguments->output);
  add_reshape_options(command, *arguments);
  command.runs([arguments] { return run_split(*arguments); });
}

}  // namespace adata::cli
