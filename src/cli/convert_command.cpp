#include "adata/cli/commands.hpp"
#include "adata/cli/shared_options.hpp"
#include "adata/cli/signals.hpp"
#include "adata/cli/terminal.hpp"

namespace adata::cli {
namespace {

struct ConvertArguments {
  Conversion conversion;
  Resources resources;
  SummaryStyle style;
  bool dense = false;
};

void add_loom_options(Command& command, ReadOptions& read) {
  command.heading("Looms");
  command.text("--layer", read.layer,
               "The layer that becomes X or, in writing a loom, its main matrix");
  command.text("--obs-names-attr", read.obs_names_attribute,
               "The attribute that names cells (default: CellID or the like)");
  command.text("--var-names-attr", read.var_names_attribute,
               "The attribute that names genes (default: Accession, Gene or the like)");
  command.choice<std::optional<GeneNames>, GeneNames>(
      "--var-names", read.gene_names,
      {{"gene_ids", GeneNames::Ids}, {"gene_symbols", GeneNames::Symbols}},
      "Name genes by id (the default) or by symbol");
  command.exclusive("--var-names", "--var-names-attr");
}

void add_scope_options(Command& command, WriteOptions& write) {
  command.heading("SCope");
  command.flag("--scope", write.scope, "Write a loom for the SCope viewer");
  command.list("--clusterings", write.clusterings,
               "Categorical obs columns to write as clusterings");
  command.text("--default-embedding", write.default_embedding,
               "The obsm key shown first (default: as recorded, X_umap, X_tsne or the first)");
}

int run_convert(ConvertArguments arguments) {
  Conversion& conversion = arguments.conversion;
  Resources& resources = arguments.resources;
  if (arguments.dense) conversion.read.layout = Layout::Dense;
  // The system's temporary folder is often small, or memory, on the machines that need to spill.
  if (resources.scratch_folder.empty()) {
    resources.scratch_folder = Destination{conversion.output.path}.folder();
  }
  ProgressBar bar(!arguments.style.quiet);
  resources.on_progress = [&](const std::string& element, double done) { bar.show(element, done); };
  resources.stop = &stop_signal();

  Context context(resources);
  const Converted converted = convert(conversion, context);
  bar.erase();
  print_summary(conversion, converted, context.report(), arguments.style);
  return 0;
}

}  // namespace

void add_convert(Command& parent) {
  const auto arguments = std::make_shared<ConvertArguments>();
  Conversion& conversion = arguments->conversion;
  Command command = parent.subcommand("convert", "Convert between loom, h5ad and Zarr",
                                      "adata convert velocyto.loom -o velocyto.h5ad");
  command.required_path("input", conversion.input, "The file, folder or zip to read");
  add_input_format(command, conversion.input_format);
  add_output_options(command, conversion.output);
  command.choice<std::optional<Layout>, Layout>(
      "--layout", conversion.read.layout,
      {{"csr", Layout::Csr}, {"csc", Layout::Csc}, {"dense", Layout::Dense}},
      "Of X and the layers (default: csr from a loom, else as stored)");
  command.flag("--dense", arguments->dense, "The same as --layout dense");
  command.exclusive("--dense", "--layout");
  add_loom_options(command, conversion.read);
  add_scope_options(command, conversion.output.options);
  add_resource_options(command, arguments->resources);
  add_summary_options(command, arguments->style);
  command.runs([arguments] { return run_convert(*arguments); });
}

}  // namespace adata::cli
