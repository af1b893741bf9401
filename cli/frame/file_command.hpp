#pragma once

#include "cli/frame/command.hpp"
#include "cli/frame/summary.hpp"

// What the commands share that write a file.
namespace adata::cli {

/// What a command is told besides its request.
struct RunArguments {
  Resources resources;
  SummaryStyle style;
};

template <class Request>
struct ArgumentsOf : RunArguments {
  Request request;
};

void add_run_options(Command& command, RunArguments& arguments);

/// Runs a command that saves a Dataset, and prints its summary. Returns the exit status.
int run_saving(const Path& input, const Output& output, const RunArguments& arguments,
               const std::function<Outcome(Task&)>& call);

/// Of a command whose result is one plain file: a table, a FASTA, a page.
struct FileArguments : RunArguments {
  FileOutput output;
};

/// Adds -o, --overwrite and the run's options. With `optional_output`, the result may go to
/// standard output.
void add_file_options(Command& command, FileArguments& arguments, bool optional_output = false);

/// Runs `write` and prints the summary. Returns the exit status.
int run_file_command(const Path& input, const FileArguments& arguments,
                     const std::function<void(Task&)>& write);

}  // namespace adata::cli
