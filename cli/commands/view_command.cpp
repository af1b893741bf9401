#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/outline_text.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

struct ViewArguments {
  ViewRequest request;
  bool tree = false;
  unsigned depth = 0;
  bool json = false;
};

/// A line for each member that is not empty: the names in it or, if it has none, what it is.
std::string overview(const Outline& outline) {
  std::vector<std::vector<std::string>> rows;
  for (const Outline& member : outline.members) {
    std::vector<std::string> names;
    for (const Outline& inner : member.members) names.push_back(inner.name);
    if (names.empty() && member.kind == "mapping") continue;
    rows.push_back(
        {"  " + member.name, names.empty() ? describe_outline(member) : list_names(names)});
  }
  return aligned(rows);
}

int run_view(ViewArguments arguments) {
  Session session({.threads = 1});
  const bool as_tree = arguments.tree || arguments.depth > 0;
  ViewRequest& request = arguments.request;
  if (!as_tree && !arguments.json && request.path.empty())
    request.input.options.detail = Detail::Overview;
  const auto [read, outline] = view(request, session.task());
  const unsigned depth = arguments.depth > 0 ? arguments.depth : kAnyDepth;
  if (arguments.json) {
    print_data(outline_json(outline, depth));
    return 0;
  }
  const std::string title = outline.name.empty()
                                ? fmt::format("{}: {}, {}", request.input.path.string(),
                                              outline.kind, in_nouns(read.shape, read))
                                : fmt::format("{}: {}", outline.name, describe_outline(outline));
  print_data(printable(title) + "\n" +
             (as_tree ? outline_tree(outline, depth, true) : overview(outline)));
  return 0;
}

}  // namespace

void add_view(Command& parent) {
  const auto arguments = std::make_shared<ViewArguments>();
  Command command = parent.subcommand("view", "Show what a file holds, as AnnData",
                                      "adata view atlas.h5ad obsm --tree");
  add_input(command, "input", arguments->request.input);
  command.text("path", arguments->request.path, "An element, such as obs or obsm/X_pca");
  command.flag("-t,--tree", arguments->tree, "Show every element with its type and shape");
  command.count("-d,--depth", arguments->depth, kAnyDepth, "The same, to this many levels");
  command.flag("--json", arguments->json, "Print the tree as JSON");
  command.runs([arguments] { return run_view(*arguments); });
}

}  // namespace adata::cli
