#include "cli/frame/session.hpp"

#include "adata/convert.hpp"
#include "cli/frame/signals.hpp"

namespace adata::cli {
Session::Session(Resources resources, bool quiet, const Path& output)
    : bar_(!quiet),
      task_(spilling_beside(output, std::move(resources)),
            {&stop_signal(),
             [this](const std::string& element, double done) { bar_.show(element, done); }}) {}

}  // namespace adata::cli
