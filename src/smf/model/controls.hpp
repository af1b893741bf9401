#pragma once

#include "smf/model/experiment.hpp"

namespace adata::smf {

/// A control's "none" switches it off, unless a sample or barcode is called that.
void settle_controls(const Experiment& experiment, ControlOptions& options, Summary& summary);

/// The rows of the sample or barcode that `option` names, used or not. An unknown one is an Error.
std::vector<Index> control_rows(const Experiment& experiment, const std::string& name,
                                const std::string& option);

}  // namespace adata::smf
