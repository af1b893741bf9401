#include <fmt/format.h>
#include <fmt/ranges.h>

#include "adata/runtime.hpp"
#include "cli/commands/commands.hpp"
#include "core/text.hpp"

// The man page and the shell's completion, both made from the commands' own declarations.
namespace adata::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text)
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

std::string man_page(const std::vector<CommandHelp>& commands) {
  std::string page = fmt::format(R"(.TH ADATA 1 "" "adata {}"
.SH NAME
adata \- {}
.SH SYNOPSIS
.B adata
.I command
.RI [ arguments ]
.SH COMMANDS
)",
                                 version(), roff(commands.front().description));
  for (const CommandHelp& command : commands) {
    if (!command.subcommands.empty()) continue;
    page += fmt::format(".SS {}\n{}\n.PP\n.EX\n{}\n.EE\n", command.words, roff(command.description),
                        roff(command.example));
    for (const OptionHelp& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                          roff(fmt::format("{}", fmt::join(option.names, ", "))),
                          roff(option.placeholder), roff(option.help));
    }
  }
  return page + R"(.SH EXIT STATUS
0 when done; 1 for a refusal or a failure; 2 for a mistake in the arguments;
128 and the signal's number when stopped.
.SH SEE ALSO
The manual is in share/doc/adata under the installation's prefix.
)";
}

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  std::string cases;
  std::vector<std::string> all_words;
  for (const CommandHelp& command : commands) {
    all_words.push_back(fmt::format("'{}'", command.words));
    std::vector<std::string> flags{"--help"};
    for (const OptionHelp& option : command.options) {
      for (const std::string& name : option.names) {
        if (!name.starts_with('-')) continue;
        flags.push_back(name);
        if (option.placeholder.find('|') != std::string::npos)
          cases += fmt::format("    '{}:{}') values='{}' ;;\n", command.words, name,
                               replace_all(option.placeholder, '|', ' '));
      }
    }
    cases += fmt::format("    '{}:'*) values='{}' flags='{}' ;;\n", command.words,
                         fmt::join(command.subcommands, " "), fmt::join(flags, " "));
  }
  return fmt::format(R"bash(_adata() {{
  local command=adata word values flags current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {}) command+=" $word" ;; esac
  done
  case "$command:${{COMP_WORDS[COMP_CWORD-1]}}" in
{}  esac
  [[ $current == -* ]] && values=$flags
  COMPREPLY=($(compgen -W "$values" -- "$current"))
}}
complete -o default -F _adata adata
)bash",
                     fmt::join(all_words, "|"), cases);
}

}  // namespace

void add_manual(Command& parent) {
  parent
      .subcommand("completion", "Print the completion script for bash",
                  "source <(adata completion)")
      .prints([&] { return bash_completion(parent.help()); });
  parent.subcommand("manual", "Print the man page", "adata manual | man -l -").prints([&] {
    return man_page(parent.help());
  });
}

}  // namespace adata::cli
