#include "smf/hmm/mark.hpp"

#include <algorithm>

namespace adata::smf {

MarkCalls::MarkCalls(PreprocessedPtr experiment, std::vector<SiteType> types, Task& task,
                     bool with_gcg)
    : experiment_(std::move(experiment)),
      types_(std::move(types)),
      channels_(channels_of(types_, /*with_gcg=*/false)),
      spans_(experiment_->reads.size()) {
  const SiteFlags wanted = flags_of(types_) | (with_gcg ? flag_of(SiteType::Ambiguous) : 0);
  const auto channel = [&](std::size_t type) {
    return static_cast<std::uint8_t>(type < types_.size() ? type : 0);
  };
  for (SiteCalls& own : calls_at(*experiment_, wanted, task)) {
    const ReadGroup& group = experiment_->groups[calls_.size()];
    calls_.push_back(std::move(own.calls));
    CalledSites& sites = sites_.emplace_back(CalledSites{std::move(own.offsets)});
    for (const Index offset : sites.positions) {
      const SiteFlags there = group.own_sites[offset] | group.opposite_sites[offset];
      const auto type =
          std::ranges::find_if(types_, [&](SiteType one) { return (there & flag_of(one)) != 0; });
      sites.channels.push_back(channel(type - types_.begin()));
      sites.contexts.push_back(numeric::context_at(group.sequence, offset));
    }
  }
  for (const Cohort& cohort : experiment_->cohorts) {
    for (const Index row : cohort.rows) spans_[row] = read(row).span();
  }
}

std::string MarkCalls::label() const {
  return std::string(types_.size() == 1 ? name_of(types_.front()) : "Combined");
}

CalledRead MarkCalls::read(Index row) const {
  const Read& own = experiment_->reads[row];
  return {calls_[own.group], own.number, sites_[own.group]};
}

std::vector<Index> MarkCalls::with_calls(std::vector<Index> rows) const {
  std::erase_if(rows, [&](Index row) { return spans_[row].empty(); });
  return rows;
}

std::vector<CalledRead> MarkCalls::reads(std::vector<Index> rows) const {
  rows = with_calls(std::move(rows));
  std::ranges::sort(rows, {}, [&](Index row) {
    return std::tuple(experiment_->reads[row].group, spans_[row].begin, row);
  });
  std::vector<CalledRead> found;
  found.reserve(rows.size());
  for (const Index row : rows) found.push_back(read(row));
  return found;
}

Index MarkCalls::reads_with_calls() const {
  return std::ranges::count_if(spans_, [](Range span) { return !span.empty(); });
}

std::vector<Range> MarkCalls::parts(Index row) const {
  return sequenced_parts(spans_[row], experiment_->reads[row].gap);
}

Mark::Mark(MarkCalls calls, MarkModels fitted)
    : MarkCalls(std::move(calls)),
      MarkModels(std::move(fitted)),
      model_of_row_(experiment().reads.size()) {
  for (std::size_t i = 0; i < models.size(); ++i) {
    for (const Index row : experiment().cohorts[i].rows) {
      if (models[i].has_states() && !span(row).empty()) model_of_row_[row] = models[i].model.get();
    }
  }
}

Mark::Batch Mark::batch(Range rows) const {
  Batch found;
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (!is_decoded(row)) continue;
    found.rows.push_back(row);
    found.reads.push_back({read(row), model_of_row_[row], experiment().reads[row].gap});
  }
  return found;
}

}  // namespace adata::smf
