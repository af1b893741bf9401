#include <fmt/format.h>

#include "api/option_rules.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/shared_options.hpp"
#include "cli/frame/terminal.hpp"
#include "core/text.hpp"
#include "ops/export/export.hpp"
#include "runtime/input_watch.hpp"

namespace adata::cli {
namespace {

struct ExportArguments : FileArguments {
  Input input;
  std::string element;
  CsvOptions csv;
  unsigned head = kMaxAxisLength;
};

using Exporter = void (*)(const Dataset&, const ExportArguments&, const ByteSink&, Task&);

void export_dataframe(const Dataset& dataset, const ExportArguments& arguments,
                      const ByteSink& sink, Task& task) {
  CsvOptions options = arguments.csv;
  options.most_rows = arguments.head;
  if (const std::string name = lower_case(arguments.output.path.string());
      name.ends_with(".tsv") || name.ends_with(".tsv.gz"))
    options.separator = '\t';
  write_csv(sheet_at(dataset, arguments.element, task), options, sink, task);
}

template <void (*Write)(const Element&, const std::string&, const ByteSink&, Task&)>
void export_head(const Dataset& dataset, const ExportArguments& arguments, const ByteSink& sink,
                 Task& task) {
  Write(head_of(element_at(dataset, arguments.element), arguments.head, task), arguments.element,
        sink, task);
}

int run_export(ExportArguments arguments, Exporter exporter) {
  arguments.output.inputs = {arguments.input.path};
  return run_file_command(arguments.input.path, arguments, [&](Task& task) {
    settle_options(arguments.input.options, {{&arguments.input}}, task);
    const bool to_file = !arguments.output.path.empty();
    if (to_file) arguments.output.check();
    // What reading leaves out elsewhere in the file is no loss to this export, so it has its own
    // report.
    const auto apart = task.apart();
    Task& reading = *apart;
    const Dataset dataset = open(arguments.input, reading);
    const auto write = [&](const ByteSink& sink) {
      reading.inputs().guard([&] {
        within({arguments.input.path.string(), arguments.element},
               [&] { exporter(dataset, arguments, sink, task); });
      });
    };
    to_file ? save_bytes(arguments.output, write, task) : write(print_data);
    pass_on_notes(reading.summary(), arguments.element, arguments.csv.columns, task.summary());
  });
}

Command add_export_kind(Command& group, const std::shared_ptr<ExportArguments>& arguments,
                        const std::string& kind, const std::string& description,
                        const std::string& example, Exporter exporter) {
  Command command =
      group.subcommand(kind, description, fmt::format("adata export {} in.h5ad {}", kind, example));
  add_input(command, "input", arguments->input);
  command.required_text("element", arguments->element, "Its path, such as obs or obsm/X_pca");
  command.count("-n,--head", arguments->head, kMaxAxisLength, "Only the first rows");
  add_reading_options(command, arguments->input.options);
  add_file_options(command, *arguments, /*optional_output=*/true);
  command.runs([arguments, exporter] { return run_export(*arguments, exporter); });
  return command;
}

}  // namespace

void add_export(Command& parent) {
  Command group = parent.subcommand("export", "Write one element as CSV, .npy or .mtx",
                                    "adata export dataframe in.h5ad obs -o cells.csv");
  const auto arguments = std::make_shared<ExportArguments>();
  Command csv = add_export_kind(group, arguments, "dataframe",
                                "As CSV: a dataframe, or a column or matrix with its names",
                                "obs -c leiden,n_counts -o cells.csv", export_dataframe);
  csv.heading("CSV");
  csv.list("-c,--columns", arguments->csv.columns, "Only these, in this order");
  csv.flag("--verbatim", arguments->csv.verbatim,
           "Put no apostrophe before text that a spreadsheet would run");
  add_export_kind(group, arguments, "array", "As NumPy's .npy", "obsm/X_pca -o pca.npy",
                  export_head<write_npy>);
  add_export_kind(group, arguments, "sparse", "As Matrix Market", "X -o counts.mtx.gz",
                  export_head<write_mtx>);
}

}  // namespace adata::cli
