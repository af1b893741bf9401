#include "smf/model/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "smf/layout/keys.hpp"
#include "smf/options/forms.hpp"

namespace adata::smf {
namespace {

void settle_control(const Experiment& experiment, std::string& control, const char* option,
                    Summary& summary) {
  if (control.empty() || !is_none(control)) return;
  std::set<std::string> names;
  for (const char* column : {layout::kSampleColumn, layout::kBarcodeColumn}) {
    for (std::string& name : experiment.texts(column)) names.insert(std::move(name));
  }
  if (names.contains(control)) return;
  if (const auto alike = std::ranges::find(names, lower_case(control), lower_case);
      alike != names.end()) {
    summary.warn(Code::Unmatched, option,
                 fmt::format("'{}' means no control; the sample is spelled '{}'", control, *alike));
  } else {
    summary.info(Code::Missing, option, "no sample is called " + control + ", so there is none");
  }
  control.clear();
}

}  // namespace

void settle_controls(const Experiment& experiment, ControlOptions& options, Summary& summary) {
  settle_control(experiment, options.positive_control, "[[positive_control]]", summary);
  settle_control(experiment, options.negative_control, "[[negative_control]]", summary);
}

std::vector<Index> control_rows(const Experiment& experiment, const std::string& name,
                                const std::string& option) {
  if (name.empty()) return {};
  const std::vector<std::string>& samples = experiment.samples;
  const std::vector<std::string> barcodes = experiment.texts(layout::kBarcodeColumn);
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(samples); ++row) {
    if (samples[row] == name || barcodes[row] == name) rows.push_back(row);
  }
  if (!rows.empty()) return rows;
  const std::set<std::string> known(samples.begin(), samples.end());
  throw Error(Code::Missing, {{}, "obs/Sample"}, "has no sample '" + name + "'",
              "Pass " + option + " one of: " + list_names({known.begin(), known.end()}));
}

}  // namespace adata::smf
