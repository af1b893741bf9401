#include <fmt/core.h>

#include "adata/cli/commands.hpp"
#include "adata/cli/session.hpp"
#include "adata/cli/shared_options.hpp"
#include "adata/ops/export/export_file.hpp"

namespace adata::cli {
namespace {

struct ExportArguments {
  Input input;
  std::string element;
  Destination output;
  CsvOptions csv;
  unsigned head = kMaxAxisLength;
  Resources resources;
  bool quiet = false;
};

using Exporter = void (*)(const Dataset&, const ExportArguments&, const ByteSink&, Context&);

void export_dataframe(const Dataset& dataset, const ExportArguments& arguments,
                      const ByteSink& sink, Context& context) {
  CsvOptions options = arguments.csv;
  options.most_rows = arguments.head;
  write_csv(sheet_at(dataset, arguments.element, context), options, sink, context);
}

template <void (*Write)(const Element&, const ByteSink&, Context&)>
void export_head(const Dataset& dataset, const ExportArguments& arguments, const ByteSink& sink,
                 Context& context) {
  Write(head_of(element_at(dataset, arguments.element), arguments.head, context), sink, context);
}

int run_export(ExportArguments arguments, Exporter exporter) {
  const Path& output = arguments.output.path;
  Session session(arguments.resources, arguments.quiet || output.empty(), output);
  Context& context = session.context();
  arguments.output.inputs = {arguments.input.path};
  if (!output.empty()) arguments.output.check();
  // What reading leaves out elsewhere in the file is no loss to this export.
  Context reading(session.resources());
  const Dataset dataset = open(arguments.input, reading);
  const auto write = [&](const ByteSink& sink) {
    within({arguments.input.path.string(), arguments.element},
           [&] { exporter(dataset, arguments, sink, context); });
  };
  output.empty() ? write(print_data) : save_bytes(arguments.output, write, context);
  session.end_progress();
  print_report(context.report(), arguments.quiet);
  if (!output.empty() && !arguments.quiet) print_message("Wrote " + output.string());
  return 0;
}

Command add_export_kind(Command& group, const std::shared_ptr<ExportArguments>& arguments,
                        const std::string& kind, const std::string& description,
                        const std::string& example, Exporter exporter) {
  Command command =
      group.subcommand(kind, description, fmt::format("adata export {} in.h5ad {}", kind, example));
  add_input(command, "input", arguments->input);
  command.required_text("element", arguments->element, "Its path, such as obs or obsm/X_pca");
  command.path("-o,--output", arguments->output.path,
               "Where to write, gzipped if it ends in .gz (default: standard output)");
  command.flag("--overwrite", arguments->output.overwrite, "Replace an existing output");
  command.count("-n,--head", arguments->head, kMaxAxisLength, "Only the first rows");
  command.flag("--quiet", arguments->quiet, "Print only warnings");
  add_reading_options(command, arguments->input.options);
  add_resource_options(command, arguments->resources);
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
