#include <algorithm>

#include "io/input_file.hpp"
#include "smf/hmm/call_footprints.hpp"
#include "smf/layout/hmm.hpp"
#include "smf/stages.hpp"

namespace adata::smf {
namespace {

void warn_of_unused(const HmmOptions& options, Summary& summary) {
  const auto unused = [&](const auto& given, const char* option, const std::string& reason) {
    if (given) summary.warn(Code::OptionUnused, option, "is not used " + reason);
  };
  if (options.viterbi) unused(options.min_posterior.given, "[[min_posterior]]", "with [[viterbi]]");
  if (!options.models.empty()) {
    const std::string reason = "with [[models]]";
    unused(options.fit_strategy.given, "[[fit_strategy]]", reason);
    unused(options.min_fit_reads.given, "[[min_fit_reads]]", reason);
    unused(options.max_fit_reads.given, "[[max_fit_reads]]", reason);
    unused(options.init_emissions.given, "[[init_emissions]]", reason);
    unused(options.init_transitions, "[[init_transitions]]", reason);
    unused(options.init_start, "[[init_start]]", reason);
  } else if (*options.transitions == TransitionModel::Distance) {
    unused(options.init_start, "[[init_start]]",
           "by the distance model, which begins in equilibrium");
  }
}

}  // namespace

Outcome run_hmm(StageRequest request, Task& task) {
  check_request(request, task);
  HmmOptions& options = request.options.hmm;
  warn_of_unused(options, task.summary());
  std::vector<Path> models;
  if (!options.models.empty()) check_exists(models.emplace_back(options.models));
  return advance_stage(request, {"spatial", "hmm"}, models, task, [&](Dataset& dataset) {
    const PreprocessedPtr experiment = layout::read_preprocessed(dataset, task);
    if (options.hmm_sites.empty()) options.hmm_sites = experiment->access_types();
    // A site of two types then has the emission of the narrower.
    std::ranges::sort(options.hmm_sites);
    const HmmResults results = call_footprints(experiment, options, task);
    layout::write_hmm(dataset, experiment, results);
    // The history records the kind that was used, which stored models decide.
    options.transitions.fallback = results.models.front().decoder;
  });
}

}  // namespace adata::smf
