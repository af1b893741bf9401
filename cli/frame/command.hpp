#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/file.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace adata::cli {

struct OptionHelp {
  /// With their dashes, unless it is positional.
  std::vector<std::string> names;
  std::string placeholder;
  std::string help;
};

struct CommandHelp {
  /// "adata smf run".
  std::string words;
  std::string description;
  std::string example;
  std::vector<OptionHelp> options;
  std::vector<std::string> subcommands;
};

/// Declares one command's arguments. It keeps CLI11, which is slow to compile, in a single file.
/// Names are as CLI11 takes them: "-o,--output", or "input" for a positional argument.
class Command {
 public:
  /// What all commands share.
  struct Invocation {
    std::vector<std::string> words;
    std::function<int()> action;
  };

  Command(CLI::App& app, Invocation& invocation) : app_(app), invocation_(invocation) {}

  /// The whole command line.
  const std::vector<std::string>& all_words() const { return invocation_.words; }

  Command subcommand(const std::string& name, const std::string& description,
                     const std::string& example);

  /// Of this command and all below it, parents first.
  std::vector<CommandHelp> help() const;

  /// Later options are listed under this heading.
  void heading(std::string text) { heading_ = std::move(text); }

  void required_path(const std::string& name, Path& value, const std::string& help);
  void path(const std::string& name, Path& value, const std::string& help);
  void paths(const std::string& name, std::vector<Path>& values, const std::string& help);
  void required_text(const std::string& name, std::string& value, const std::string& help);
  void text(const std::string& name, std::string& value, const std::string& help);
  /// Separated by commas, or given more than once.
  void list(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void count(const std::string& name, unsigned& value, unsigned most, const std::string& help);
  /// Not negative.
  void number(const std::string& name, double& value, const std::string& help);
  void byte_size(const std::string& name, std::size_t& value, std::size_t least,
                 const std::string& help);

  /// These two hand over the text as typed. A truth is "true" unless written as --name=value.
  using Store = std::function<void(const std::string&)>;
  void value(const std::string& name, const std::string& placeholder, const Store& store,
             const std::string& help);
  void truth(const std::string& name, const Store& store, const std::string& help);

  /// One of a few words, in any letter case.
  template <class Target, class Meaning>
  void choice(const std::string& name, Target& value,
              const std::vector<std::pair<std::string, Meaning>>& choices,
              const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    choose_word(name, words, help, [&value, choices](std::size_t i) { value = choices[i].second; });
  }

  /// Two options that cannot be given together.
  void exclusive(const std::string& first, const std::string& second);

  /// Sets what the command does once its arguments are in. It returns the exit status.
  void runs(std::function<int()> action);

 private:
  void choose_word(const std::string& name, const std::vector<std::string>& words,
                   const std::string& help, const std::function<void(std::size_t)>& chosen);

  CLI::App& app_;
  Invocation& invocation_;
  std::string heading_ = "Options";
};

/// Lets `declare` add commands, then parses the arguments and returns the action that they choose.
/// For --help and --version that action prints. Throws UsageError.
std::function<int()> parse_command_line(int argc, const char* const* argv,
                                        const std::function<void(Command&)>& declare);

}  // namespace adata::cli
