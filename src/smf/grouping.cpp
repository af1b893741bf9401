#include "smf/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "model/algorithms/unique_names.hpp"
#include "model/columns.hpp"
#include "smf/layout/grouping.hpp"

namespace adata::smf {

void record_grouping(const SampleOptions& options, Dataset& dataset) {
  if (options.group_by) layout::write_grouping(dataset, *options.group_by);
}

void check_grouping(const Dataset& dataset) { layout::read_cohort_samples(dataset); }

void state_samples(const Table& obs, Summary& summary) {
  std::map<std::string, Index> reads;
  for (const std::string& sample : layout::read_samples(obs)) ++reads[sample];
  std::vector<std::string> samples;
  samples.reserve(reads.size());
  for (const auto& [sample, count] : reads)
    samples.push_back(fmt::format("{} ({})", sample, with_commas(count)));
  summary.state("samples", list_names(samples));
}

void make_read_names_unique(Table& obs, Summary& summary) {
  const Index repeats = count_repeats(*obs.index);
  if (repeats == 0) return;
  obs.index = made_unique(obs.index);
  summary.warn(Code::RepeatedNames, "obs",
               counted(repeats, "repeated read name") +
                   " got a number, as in READ-1; check that no reads were given twice");
}

}  // namespace adata::smf
