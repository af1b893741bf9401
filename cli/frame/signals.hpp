#pragma once

#include <atomic>

namespace adata::cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that work unwinds and cleans up, and
/// SIGPIPE and SIGXFSZ into ordinary write errors.
void handle_signals();

/// The number of the signal that asked us to stop, or 0.
const std::atomic<int>& stop_signal();

}  // namespace adata::cli
