#include "adata/cli/commands.hpp"
#include "adata/cli/reshaping.hpp"
#include "adata/ops/attach/attach.hpp"

namespace adata::cli {
namespace {

struct AttachArguments : ReshapeArguments {
  std::vector<Path> sources;
  std::vector<std::string> keys;
  AttachOptions options;
};

int run_attach(const AttachArguments& arguments) {
  if (arguments.sources.empty()) throw UsageError("no looms were given", "See adata attach --help");
  check_keys(arguments.keys, arguments.sources.size());
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  Context& context = session.context();
  std::vector<Path> inputs = arguments.sources;
  inputs.insert(inputs.begin(), arguments.input.path);
  check_output(arguments.output, inputs);

  Dataset target = open({arguments.input.path, arguments.input.format}, context);
  const Outcome read{target.source.format, target.shape()};
  std::vector<AttachSource> sources;
  for (const Path& file : arguments.sources) {
    context.check_cancelled();
    const std::string key = arguments.keys.empty() ? "" : arguments.keys[sources.size()];
    sources.push_back({open({file, "", arguments.input.options}, context), file, key});
  }
  Dataset result = within({arguments.input.path.string(), {}}, [&] {
    return attached(std::move(target), sources, arguments.options, context);
  });
  return finish_reshape(std::move(result), read, "attach", inputs, arguments, session);
}

}  // namespace

void add_attach(Command& parent) {
  const auto arguments = std::make_shared<AttachArguments>();
  Command command =
      parent.subcommand("attach", "Add the layers of each sample's loom to an analysed object",
                        "adata attach analysed.h5ad a.loom b.loom -o out.h5ad");
  AttachOptions& options = arguments->options;
  add_input(command, "input", arguments->input);
  command.paths("looms", arguments->sources, "Files with layers, in any formats");
  command.text("--sample-column", options.sample_column,
               "The obs column that names each cell's sample");
  command.list("--keys", arguments->keys, "Each loom's sample, as the input calls it");
  command.list("--layers", options.layers, "Default: all that every loom has");
  command.flag("--replace-layers", options.replace_layers,
               "Replace layers that the input already has");
  command.flag("--drop-unmatched", options.drop_unmatched,
               "Remove cells and genes without a match, instead of flagging them");
  add_output_options(command, arguments->output);
  add_reshape_options(command, *arguments);
  command.runs([arguments] { return run_attach(*arguments); });
}

}  // namespace adata::cli
