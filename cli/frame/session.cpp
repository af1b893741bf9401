#include "cli/frame/session.hpp"

#include "cli/frame/signals.hpp"
#include "io/staged_output.hpp"

namespace adata::cli {
namespace {

Resources spilling_beside(const Path& output, Resources resources) {
  // The system's temporary folder is often small, or memory, on the machines that need to spill.
  if (resources.scratch_folder.empty() && !output.empty())
    resources.scratch_folder = Destination{output}.folder();
  return resources;
}

}  // namespace

Session::Session(Resources resources, bool quiet, const Path& output)
    : bar_(!quiet),
      task_(spilling_beside(output, std::move(resources)),
            {&stop_signal(),
             [this](const std::string& element, double done) { bar_.show(element, done); }}) {}

}  // namespace adata::cli
