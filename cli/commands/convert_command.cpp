#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {
namespace {

struct ConvertArguments {
  Input input;
  Output output;
  Resources resources;
  SummaryStyle style;
  bool dense = false;
};

void add_scope_options(Command& command, WriteOptions& write) {
  command.heading("SCope");
  command.flag("--scope", write.scope.enabled, "Write a loom for the SCope viewer");
  command.list("--clusterings", write.scope.clusterings,
               "Categorical obs columns to write as clusterings");
  command.text("--default-embedding", write.scope.default_embedding,
               "The obsm key shown first (default: as recorded, X_umap, X_tsne or the first)");
}

int run_convert(ConvertArguments arguments) {
  if (arguments.dense) arguments.input.options.layout = Layout::Dense;
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  const Outcome outcome = convert(arguments.input, arguments.output, session.task());
  session.end_progress();
  print_summary(arguments.input.path, arguments.output, outcome, session.task().summary(),
                arguments.style);
  return 0;
}

}  // namespace

void add_convert(Command& parent) {
  const auto arguments = std::make_shared<ConvertArguments>();
  Command command =
      parent.subcommand("convert", "Convert between loom, h5ad and Zarr, and from 10x files",
                        "adata convert velocyto.loom -o velocyto.h5ad");
  add_input(command, "input", arguments->input);
  add_output_options(command, arguments->output);
  add_layout_option(command, arguments->input.options.layout,
                    "Of X and the layers (default: csr from a loom, else as stored)");
  command.flag("--dense", arguments->dense, "The same as --layout dense");
  command.exclusive("--dense", "--layout");
  add_reading_options(command, arguments->input.options);
  command.flag("--force", arguments->output.options.loom.force,
               "Write a loom of zeros if there is no X");
  add_scope_options(command, arguments->output.options);
  add_resource_options(command, arguments->resources);
  add_summary_options(command, arguments->style);
  command.runs([arguments] { return run_convert(*arguments); });
}

}  // namespace adata::cli
