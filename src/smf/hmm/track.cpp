#include "smf/hmm/track.hpp"

#include <algorithm>

#include "smf/unsequenced.hpp"

namespace adata::smf {

Track::Track(const Experiment& experiment, const std::vector<Cohort>& cohorts,
             std::vector<SiteType> types, std::vector<Range> gaps, Task& task)
    : types_(std::move(types)),
      places_(experiment.places),
      cohort_of_row_(places_.size()),
      spans_(places_.size()),
      gaps_(std::move(gaps)) {
  std::vector<std::vector<Index>> offsets;
  for (const ReadGroup& group : experiment.groups) {
    offsets.push_back(experiment.sites_of(group, flags_of(types_)));
    numeric::HmmSites& sites = sites_.emplace_back(numeric::HmmSites{offsets.back()});
    for (const Index offset : sites.positions) {
      const SiteFlags there = group.own_sites[offset] | group.opposite_sites[offset];
      const auto type =
          std::ranges::find_if(types_, [&](SiteType one) { return (there & flag_of(one)) != 0; });
      sites.channels.push_back(static_cast<std::uint8_t>(type - types_.begin()));
    }
  }
  calls_ = experiment.binary_calls(offsets, task);
  for (std::size_t cohort = 0; cohort < cohorts.size(); ++cohort) {
    for (const Index row : cohorts[cohort].rows) {
      cohort_of_row_[row] = cohort;
      spans_[row] = read(row).span();
    }
  }
}

std::string Track::label() const {
  return std::string(types_.size() == 1 ? name_of(types_.front()) : "Combined");
}

numeric::HmmRead Track::read(Index row) const {
  const auto [group, number] = places_[row];
  return {calls_[group], number, sites_[group]};
}

std::vector<numeric::HmmRead> Track::reads(std::vector<Index> rows) const {
  std::erase_if(rows, [&](Index row) { return spans_[row].empty(); });
  std::ranges::sort(
      rows, {}, [&](Index row) { return std::tuple(places_[row].first, spans_[row].begin, row); });
  std::vector<numeric::HmmRead> found;
  found.reserve(rows.size());
  for (const Index row : rows) found.push_back(read(row));
  return found;
}

Index Track::reads_with_calls() const {
  return std::ranges::count_if(spans_, [](Range span) { return !span.empty(); });
}

bool Track::is_decoded(Index row) const {
  return !spans_[row].empty() && models[cohort_of_row_[row]].has_states();
}

std::vector<Range> Track::parts(Index row) const {
  return sequenced_parts(spans_[row], gaps_[row]);
}

std::vector<Range> Track::decoded_parts(Index row) const {
  return is_decoded(row) ? parts(row) : std::vector<Range>();
}

Track::Cases Track::cases(Range rows) const {
  Cases found;
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (!is_decoded(row)) continue;
    found.rows.push_back(row);
    found.cases.push_back({read(row), &models[cohort_of_row_[row]].model});
  }
  return found;
}

}  // namespace adata::smf
