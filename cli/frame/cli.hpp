#pragma once

namespace adata::cli {

/// Runs the command line and returns the exit status.
int run(int argc, const char* const* argv);

}  // namespace adata::cli
