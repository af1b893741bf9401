#include <fmt/format.h>

#include "adata/inspect.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

struct DiffArguments : RunArguments {
  DiffRequest request;
  bool strict = false;
};

Json facts_json(const std::vector<Fact>& facts) {
  Json list = Json::array();
  for (const Fact& fact : facts) list.push_back({{"element", fact.key}, {"message", fact.value}});
  return list;
}

std::string diff_line(const char* label, const std::string& element, const std::string& message) {
  return printable(fmt::format("{}: {}: {}", label, element, message)) + "\n";
}

std::string diff_text(const Diff& result, bool same) {
  std::string text;
  for (const Fact& fact : result.differences) text += diff_line("Differs", fact.key, fact.value);
  for (const Note& note : result.not_compared)
    text += diff_line("Not compared", note.element, with_flags(note.message));
  for (const Fact& fact : result.changes_of_form) text += diff_line("Form", fact.key, fact.value);
  if (same) return text + "The content is the same.\n";
  const bool only_unread = result.differences.empty() && !result.not_compared.empty();
  return text + (only_unread ? "No values differ, but not everything could be compared.\n"
                             : "The files differ.\n");
}

int run_diff(const DiffArguments& arguments) {
  Session session(arguments.resources, arguments.style.quiet);
  const Diff result = diff(arguments.request, session.task());
  session.end_progress();
  const bool same = result.is_same(arguments.strict);
  if (arguments.style.json) {
    // What was not compared is in both lists, as it stands in the way of calling the files the
    // same.
    Json differences = facts_json(result.differences);
    Json not_compared = Json::array();
    for (const Note& note : result.not_compared) not_compared.push_back(note_as_json(note));
    differences.insert(differences.end(), not_compared.begin(), not_compared.end());
    print_json({{"same", same},
                {"differences", std::move(differences)},
                {"not_compared", not_compared},
                {"changes_of_form", facts_json(result.changes_of_form)}});
  } else if (!arguments.style.quiet) {
    print_data(diff_text(result, same));
  }
  return same ? 0 : 1;
}

}  // namespace

void add_diff(Command& parent) {
  Command command = parent.subcommand("diff", "Compare the content of two files, in any formats",
                                      "adata diff velocyto.loom velocyto.h5ad");
  auto& arguments = command.keep<DiffArguments>();
  command.required_path("first", arguments.request.first, "A file, folder or zip");
  command.required_path("second", arguments.request.second, "Another");
  command.number("--atol,--tolerance", arguments.request.options.absolute,
                 "Numbers this close agree (default: 0)");
  command.number("--rtol", arguments.request.options.relative,
                 "The same, as a share of the second number");
  command.flag("--strict", arguments.strict,
               "Count another dtype, index name or column order as a difference");
  command.flag("--json", arguments.style.json, "Print the result as JSON");
  command.flag("--quiet", arguments.style.quiet, "Print nothing: only the exit status tells");
  add_reading_options(command, arguments.request.reading);
  add_resource_options(command, arguments.resources);
  command.runs([&] { return run_diff(arguments); });
}

}  // namespace adata::cli
