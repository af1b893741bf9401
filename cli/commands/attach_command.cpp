#include "adata/combine.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {

void add_attach(Command& parent) {
  struct Arguments : ArgumentsOf<AttachRequest> {
    bool keep_unmatched = false;
    bool drop_unmatched = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      parent.subcommand("attach", "Add the layers of each sample's loom to an analysed object",
                        "adata attach analysed.h5ad a.loom b.loom -o out.h5ad");
  AttachRequest& request = arguments->request;
  AttachOptions& options = request.options;
  request.argv = command.all_words();
  add_input(command, "input", request.input);
  command.paths("looms", request.sources, "Files with layers, in any formats");
  command.text("--sample-column", options.sample_column,
               "The obs column that names each cell's sample");
  command.list("--keys", request.keys, "Each loom's sample, as the input calls it");
  command.list("--layers", options.layers, "Default: all that every loom has");
  command.flag("--replace-layers", options.replace_layers,
               "Replace layers that the input already has");
  command.flag("--drop-unmatched", arguments->drop_unmatched,
               "Remove cells and genes without a match");
  command.flag("--keep-unmatched", arguments->keep_unmatched,
               "Keep cells without a match, with zeros and obs/attached false");
  command.exclusive("--drop-unmatched", "--keep-unmatched");
  add_output_options(command, request.output);
  add_reading_options(command, request.input.options);
  add_run_options(command, *arguments);
  command.runs([arguments, &request] {
    if (arguments->keep_unmatched) request.options.unmatched = Unmatched::Keep;
    if (arguments->drop_unmatched) request.options.unmatched = Unmatched::Drop;
    return run_saving(request.input.path, request.output, *arguments,
                      std::bind_front(attach, request));
  });
}

}  // namespace adata::cli
