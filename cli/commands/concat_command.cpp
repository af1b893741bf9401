#include <algorithm>
#include <charconv>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/commands/reshaping.hpp"
#include "core/text.hpp"
#include "io/file_name.hpp"
#include "ops/concat/concat.hpp"
#include "ops/layout.hpp"
#include "provenance/history.hpp"

namespace adata::cli {
namespace {

struct ConcatArguments : ReshapeArguments {
  std::vector<Path> inputs;
  std::vector<std::string> keys;
  ConcatOptions options;
};

/// The files' bare names, or their paths if those would not tell them apart.
std::vector<std::string> default_keys(const std::vector<Path>& files) {
  std::vector<std::string> keys;
  keys.reserve(files.size());
  for (const Path& file : files) keys.push_back(bare_name_of(file));
  if (std::set(keys.begin(), keys.end()).size() == keys.size()) return keys;
  std::ranges::transform(files, keys.begin(),
                         [](const Path& file) { return printable(file.string()); });
  return keys;
}

double parse_fill(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  if (const auto result = std::from_chars(text.data(), end, number);
      result.ec != std::errc() || result.ptr != end)
    throw UsageError("--fill-value is '" + text + "'", "Give a number, or nan");
  return number;
}

int run_concat(ConcatArguments arguments) {
  const std::vector<Path>& files = arguments.inputs;
  if (files.empty()) throw UsageError("no inputs were given", "See adata concat --help");
  check_keys(arguments.keys, files.size());
  const ConcatOptions& options = arguments.options;
  if (!arguments.keys.empty() && options.label.empty() && !options.index_unique)
    throw UsageError("--keys is only for use with --label or --index-unique", "Add one of them");
  if (options.fill && options.join != Join::Outer)
    throw UsageError("--fill-value is only for use with --join outer", "Add that, or leave it out");
  const std::vector<std::string> keys =
      arguments.keys.empty() ? default_keys(files) : arguments.keys;
  Session session(arguments.resources, arguments.style.quiet, arguments.output.path);
  Task& task = session.task();
  std::vector<Input> sources = inputs_at(files);
  settle_options(arguments.input.options, {addresses_of(sources), &arguments.output}, task);
  check_output(arguments.output, files);

  std::optional<Layout> layout;
  std::vector<ConcatInput> inputs;
  std::set<std::string> formats;
  SharedHistory history;
  for (std::size_t i = 0; i < files.size(); ++i) {
    task.check_cancelled();
    // The layout is that of the result.
    layout = std::exchange(sources[i].options.layout, std::nullopt);
    inputs.push_back({open(sources[i], task), files[i].string(), keys[i]});
    if (const std::string& layer = sources[i].options.loom.layer;
        !input_format(files[i], sources[i].format, task).has_choice_of_x && layer != "matrix" &&
        inputs.back().dataset.layers.contains(layer)) {
      throw UsageError(
          {files[i].string(), "layers/" + layer},
          "--layer chooses the X of looms alone, and would join theirs to this file's X",
          "Leave it out; the layer is joined under its own name");
    }
    formats.insert(inputs.back().dataset.source.format);
    within({files[i].string(), {}}, [&] { history.take_from(inputs.back().dataset); });
  }
  Dataset result = concatenated(inputs, options, task);
  history.give_to(result, task.summary());
  if (layout) set_layout(result, *layout, task);
  const Outcome read{.input_format = list_names({formats.begin(), formats.end()}),
                     .shape = inputs.front().dataset.shape(),
                     .further_inputs = std::ssize(files) - 1};
  return finish_reshape(std::move(result), read, "concat", files, arguments, session);
}

}  // namespace

void add_concat(Command& parent) {
  const auto arguments = std::make_shared<ConcatArguments>();
  Command command =
      parent.subcommand("concat", "Join files along their cells or their genes",
                        "adata concat a.h5ad b.loom --label sample --index-unique - -o all.h5ad");
  ConcatOptions& options = arguments->options;
  const std::vector<std::pair<std::string, Merge>> strategies{{"drop", Merge::Drop},
                                                              {"same", Merge::Same},
                                                              {"unique", Merge::Unique},
                                                              {"first", Merge::First},
                                                              {"only", Merge::Only}};
  command.paths("inputs", arguments->inputs, "Files or folders, in any formats");
  add_axis_option(command, options.axis, "The axis that grows (default: obs)");
  command.choice<Join, Join>(
      "-j,--join", options.join, {{"inner", Join::Inner}, {"outer", Join::Outer}},
      "Keep the other axis's names that all inputs have (the default), or that any has");
  command.text("--label", options.label, "A new column for each row's key");
  command.list("--keys", arguments->keys, "One for each input (default: the files' names)");
  command.value(
      "--index-unique", "SEP",
      [&options](const std::string& separator) { options.index_unique = separator; },
      "Append this and the key to each name");
  command.value(
      "--fill-value", "X", [&options](const std::string& text) { options.fill = parse_fill(text); },
      "For what an outer join adds (default: 0 if sparse, else NaN)");
  command.choice("--merge", options.merge, strategies,
                 "Which of the other axis's columns and matrices are kept (default: drop)");
  command.choice("--uns-merge", options.uns_merge, strategies, "The same for uns");
  add_output_options(command, arguments->output);
  add_layout_option(
      command, arguments->input.options.layout,
      "Of X and the layers (default: csr along obs, csc along var, dense if all are)");
  add_reshape_options(command, *arguments);
  command.runs([arguments] { return run_concat(*arguments); });
}

}  // namespace adata::cli
