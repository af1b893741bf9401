#include <charconv>

#include "adata/combine.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/file_command.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {
namespace {

double parse_fill(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  if (const auto result = std::from_chars(text.data(), end, number);
      result.ec != std::errc() || result.ptr != end)
    throw UsageError("--fill-value is '" + text + "'", "Give a number, or nan");
  return number;
}

}  // namespace

void add_concat(Command& parent) {
  const auto arguments = std::make_shared<ArgumentsOf<ConcatRequest>>();
  Command command =
      parent.subcommand("concat", "Join files along their cells or their genes",
                        "adata concat a.h5ad b.loom --label sample --index-unique - -o all.h5ad");
  ConcatRequest& request = arguments->request;
  ConcatOptions& options = request.options;
  request.argv = command.all_words();
  const std::vector<std::pair<std::string, Merge>> strategies{{"drop", Merge::Drop},
                                                              {"same", Merge::Same},
                                                              {"unique", Merge::Unique},
                                                              {"first", Merge::First},
                                                              {"only", Merge::Only}};
  command.paths("inputs", request.inputs, "Files or folders, in any formats");
  add_axis_option(command, options.axis, "The axis that grows (default: obs)");
  command.choice<Join, Join>(
      "-j,--join", options.join, {{"inner", Join::Inner}, {"outer", Join::Outer}},
      "Keep the other axis's names that all inputs have (the default), or that any has");
  command.text("--label", options.label, "A new column for each row's key");
  command.list("--keys", request.keys, "One for each input (default: the files' names)");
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
  add_output_options(command, request.output);
  add_layout_option(
      command, request.reading.layout,
      "Of X and the layers (default: csr along obs, csc along var, dense if all are)");
  add_reading_options(command, request.reading);
  add_run_options(command, *arguments);
  command.runs([arguments, &request] {
    const Path first = request.inputs.empty() ? Path() : request.inputs.front();
    return run_saving(first, request.output, *arguments, std::bind_front(concat, request));
  });
}

}  // namespace adata::cli
