#pragma once

#include "cli/frame/command.hpp"
#include "cli/frame/summary.hpp"

// What the commands share whose result is one plain file: a table, a FASTA, a page.
namespace adata::cli {

struct FileArguments {
  Destination output;
  Resources resources;
  SummaryStyle style;
};

/// Adds -o, --overwrite, and the options for resources and the summary. With `optional_output`, the
/// result may go to standard output.
void add_file_options(Command& command, FileArguments& arguments, bool optional_output = false);

/// Runs `write` and prints the summary. Returns the exit status.
int run_file_command(const Path& input, const FileArguments& arguments,
                     const std::function<void(Task&)>& write);

}  // namespace adata::cli
