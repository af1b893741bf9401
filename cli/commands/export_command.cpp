#include <fmt/format.h>

#include "adata/export.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/shared_options.hpp"
#include "cli/frame/terminal.hpp"

namespace adata::cli {
namespace {

struct ExportArguments : FileArguments {
  ExportRequest request{.sink = print_data};
};

Command add_export_kind(Command& group, const std::shared_ptr<ExportArguments>& arguments,
                        const std::string& kind, const std::string& description,
                        const std::string& example, ExportForm form) {
  Command command =
      group.subcommand(kind, description, fmt::format("adata export {} in.h5ad {}", kind, example));
  ExportRequest& request = arguments->request;
  add_input(command, "input", request.input);
  command.required_text("element", request.element, "Its path, such as obs or obsm/X_pca");
  command.count("-n,--head", request.head, kMaxAxisLength, "Only the first rows");
  add_reading_options(command, request.input.options);
  add_file_options(command, *arguments, /*optional_output=*/true);
  command.runs([arguments, &request, form] {
    request.form = form;
    request.output = arguments->output;
    return run_file_command(request.input.path, *arguments,
                            std::bind_front(export_element, request));
  });
  return command;
}

}  // namespace

void add_export(Command& parent) {
  Command group = parent.subcommand("export", "Write one element as CSV, .npy or .mtx",
                                    "adata export dataframe in.h5ad obs -o cells.csv");
  const auto arguments = std::make_shared<ExportArguments>();
  Command csv = add_export_kind(group, arguments, "dataframe",
                                "As CSV: a dataframe, or a column or matrix with its names",
                                "obs -c leiden,n_counts -o cells.csv", ExportForm::Dataframe);
  csv.heading("CSV");
  csv.list("-c,--columns", arguments->request.columns, "Only these, in this order");
  csv.flag("--verbatim", arguments->request.verbatim,
           "Put no apostrophe before text that a spreadsheet would run");
  add_export_kind(group, arguments, "array", "As NumPy's .npy", "obsm/X_pca -o pca.npy",
                  ExportForm::Array);
  add_export_kind(group, arguments, "sparse", "As Matrix Market", "X -o counts.mtx.gz",
                  ExportForm::Sparse);
}

}  // namespace adata::cli
