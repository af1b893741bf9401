#include <deque>

#include "cli/commands/commands.hpp"
#include "cli/commands/reshaping.hpp"
#include "ops/attach/attach.hpp"
#include "runtime/input_watch.hpp"

namespace adata::cli {
namespace {

struct AttachArguments : ReshapeArguments {
  std::vector<Path> sources;
  std::vector<std::string> keys;
  AttachOptions options;
  bool keep_unmatched = false;
  bool drop_unmatched = false;
};

/// Of what reading a source has to tell, passes on what bears on its layers. The rest, such as
/// which matrix is its X, would read as if it were said of the result.
void tell_of_source(const Path& file, const Summary& reading, Summary& summary) {
  for (const Note& note : reading.notes()) {
    const std::string element = file.string() + ": " + note.element;
    const bool is_layer = note.element.starts_with("layers") || note.element == "matrix";
    if (note.kind == Note::Kind::LeftOut && is_layer) {
      summary.left_out(note.code, element, note.message);
    } else if (note.kind == Note::Kind::Warning || (note.kind == Note::Kind::Renamed && is_layer)) {
      summary.warn(note.code, element, note.message);
    }
  }
}

int run_attach(AttachArguments arguments) {
  if (arguments.sources.empty()) throw UsageError("no looms were given", "See adata attach --help");
  check_keys(arguments.keys, arguments.sources.size());
  if (arguments.keep_unmatched) arguments.options.unmatched = Unmatched::Keep;
  if (arguments.drop_unmatched) arguments.options.unmatched = Unmatched::Drop;
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  Task& task = session.task();
  std::vector<Input> looms = inputs_at(arguments.sources);
  settle_options(arguments.input.options,
                 {{&arguments.input}, &arguments.output, addresses_of(looms)}, task);
  std::vector<Path> inputs = arguments.sources;
  inputs.insert(inputs.begin(), arguments.input.path);
  check_output(arguments.output, inputs);

  Dataset target = open(arguments.input, task);
  const Outcome read{target.source.format, target.shape()};
  std::vector<AttachSource> sources;
  for (const Input& loom : looms) {
    task.check_cancelled();
    const std::string key = arguments.keys.empty() ? "" : arguments.keys[sources.size()];
    task.inputs().add(loom.path);
    const auto reading = task.apart();
    sources.push_back({open(loom, *reading), loom.path, key});
    tell_of_source(loom.path, reading->summary(), task.summary());
  }
  Dataset result = within({arguments.input.path.string(), {}}, [&] {
    return attached(std::move(target), sources, arguments.options, task);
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
  command.flag("--drop-unmatched", arguments->drop_unmatched,
               "Remove cells and genes without a match");
  command.flag("--keep-unmatched", arguments->keep_unmatched,
               "Keep cells without a match, with zeros and obs/attached false");
  command.exclusive("--drop-unmatched", "--keep-unmatched");
  add_output_options(command, arguments->output);
  add_reshape_options(command, *arguments);
  command.runs([arguments] { return run_attach(*arguments); });
}

}  // namespace adata::cli
