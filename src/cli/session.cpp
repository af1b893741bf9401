#include "adata/cli/session.hpp"

#include "adata/cli/signals.hpp"
#include "adata/store/staged_output.hpp"

namespace adata::cli {
namespace {

Resources tied_to_process(Resources resources, ProgressBar& bar, const Path& output) {
  // The system's temporary folder is often small, or memory, on the machines that need to spill.
  if (resources.scratch_folder.empty() && !output.empty())
    resources.scratch_folder = Destination{output}.folder();
  resources.on_progress = [&bar](const std::string& element, double done) {
    bar.show(element, done);
  };
  resources.stop = &stop_signal();
  return resources;
}

}  // namespace

Session::Session(Resources resources, bool quiet, const Path& output)
    : bar_(!quiet), context_(tied_to_process(std::move(resources), bar_, output)) {}

}  // namespace adata::cli
