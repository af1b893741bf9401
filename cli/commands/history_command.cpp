#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "adata/inspect.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

/// Quoted where a shell would need it, since people paste these lines.
std::string shell_word(const std::string& word) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./:=,+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return word;
  std::string quoted = "'";
  for (const char c : word) c == '\'' ? quoted += "'\\''" : quoted += c;
  return quoted + "'";
}

std::string describe_entry(const History::Entry& entry, std::size_t number) {
  const std::string title =
      fmt::format("{}. {}, {}, {} {}", number, entry.step, entry.time, entry.tool, entry.version);
  std::vector<std::string> words = entry.argv;
  std::ranges::transform(words, words.begin(), shell_word);
  std::vector<std::vector<std::string>> rows;
  if (!words.empty()) rows.push_back({"   command", fmt::format("{}", fmt::join(words, " "))});
  for (const auto& [role, path, hash] : entry.inputs)
    rows.push_back(
        {"   " + role, path + (hash.empty() ? "" : " (sha256 " + hash.substr(0, 12) + ")")});
  for (const auto& [name, value] : entry.settings) rows.push_back({"   " + name, value});
  return printable(title) + "\n" + aligned(rows);
}

int run_history(const Input& input, bool json) {
  Session session({.threads = 1});
  const auto [entries, document] = history(input, session.task());
  if (json) {
    print_data(document);
    return 0;
  }
  if (entries.empty()) print_message(input.path.string() + " records no history.");
  for (std::size_t i = 0; i < entries.size(); ++i) print_data(describe_entry(entries[i], i + 1));
  return 0;
}

}  // namespace

void add_history(Command& parent) {
  Command command =
      parent.subcommand("history", "Show how a file was made", "adata history preprocess.h5ad");
  auto& input = command.keep<Input>();
  bool& json = command.keep(false);
  add_input(command, input);
  command.flag("--json", json, "Print all of its provenance as JSON");
  command.runs([&] { return run_history(input, json); });
}

}  // namespace adata::cli
