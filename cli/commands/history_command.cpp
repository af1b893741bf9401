#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "adata/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "core/text.hpp"
#include "provenance/history.hpp"

namespace adata::cli {
namespace {

struct HistoryArguments {
  Input input;
  bool json = false;
};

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

std::string describe_step(const Json& step, std::size_t number) {
  const auto text = [](const Json& object, const char* key) {
    return plain_text(member_of(object, key));
  };
  const bool ours = step.contains("adata_version");
  const std::string title = fmt::format("{}. {}, {}, {} {}", number, text(step, "step"),
                                        text(step, "time"), ours ? "adata" : "smftools",
                                        text(step, ours ? "adata_version" : "smftools_version"));
  std::vector<std::string> words;
  for (const Json& word : member_of(step, "cli_argv"))
    words.push_back(shell_word(plain_text(word)));
  std::vector<std::vector<std::string>> rows;
  if (!words.empty()) rows.push_back({"   command", fmt::format("{}", fmt::join(words, " "))});
  for (const Json& input : member_of(step, "inputs")) {
    const std::string hash = text(input, "hash");
    rows.push_back(
        {"   " + text(input, "role"),
         text(input, "path") + (hash.empty() ? "" : " (sha256 " + hash.substr(0, 12) + ")")});
  }
  for (const auto& setting : member_of(step, "params").items())
    rows.push_back({"   " + setting.key(), plain_text(setting.value())});
  return printable(title) + "\n" + aligned(rows);
}

int run_history(HistoryArguments arguments) {
  Session session({.threads = 1});
  arguments.input.options.detail = Detail::Metadata;
  const Dataset dataset = open(arguments.input, session.task());
  const std::string file = arguments.input.path.string();
  const Json provenance = within({file, {}}, [&] { return provenance_of(dataset); });
  const std::vector<Json> steps = history_in(provenance);
  if (arguments.json) {
    print_data(json_text(provenance.is_null() ? Json{{"history", Json::array()}} : provenance, 2) +
               "\n");
  } else if (steps.empty()) {
    print_message(file + " records no history.");
  }
  for (std::size_t i = 0; !arguments.json && i < steps.size(); ++i)
    print_data(describe_step(steps[i], i + 1));
  return 0;
}

}  // namespace

void add_history(Command& parent) {
  const auto arguments = std::make_shared<HistoryArguments>();
  Command command =
      parent.subcommand("history", "Show how a file was made", "adata history preprocess.h5ad");
  add_input(command, "input", arguments->input);
  command.flag("--json", arguments->json, "Print all of its provenance as JSON");
  command.runs([arguments] { return run_history(*arguments); });
}

}  // namespace adata::cli
