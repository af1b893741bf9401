#include "smf/hmm/annotate.hpp"

#include <algorithm>

#include "adata/ordered_queue.hpp"
#include "runtime/progress.hpp"
#include "runtime/scratch.hpp"

namespace adata::smf {
namespace {

/// P(accessible) at each site or base of one sequenced part of a read, as runs of bases.
class DecodedPart {
 public:
  /// `chances` are those of the whole read.
  DecodedPart(const numeric::HmmCase& one, std::span<const float> chances, Range part, bool viterbi)
      : span_(part), by_distance_(one.model->transitions == numeric::Transitions::Distance) {
    if (by_distance_ && !viterbi) {
      chances_ = chances.subspan(part.begin - one.read.span().begin, part.size());
      return;
    }
    const auto sites =
        std::span(one.read.sites().positions).subspan(one.read.called().begin, chances.size());
    sites_ = {std::ranges::lower_bound(sites, part.begin),
              std::ranges::lower_bound(sites, part.end)};
    chances_ = chances.subspan(sites_.data() - sites.data(), sites_.size());
  }

  /// Whether no site or base lies between a feature and an end of the part.
  bool touches_end(Range bases) const {
    const Range steps = sites_.empty() ? span_ : Range{sites_.front(), sites_.back() + 1};
    return bases.begin <= steps.begin || bases.end >= steps.end;
  }

  /// A base between two sites has the state of the nearer.
  std::vector<Range> accessible_bases() const {
    return runs([](float chance) { return chance >= 0.5F; }, true);
  }

  /// Under the site model, a feature reaches from its first site to its last.
  std::vector<Range> feature_runs(FeatureGroup group, float threshold) const {
    if (group != FeatureGroup::Footprint)
      return runs([=](float chance) { return chance >= threshold; }, by_distance_);
    const float most = std::min(1 - threshold, std::nextafter(0.5F, 0.0F));
    return runs([=](float chance) { return chance <= most; }, by_distance_);
  }

 private:
  template <class Test>
  std::vector<Range> runs(Test test, bool to_midpoints) const {
    std::vector<Range> found;
    for (auto at = std::ranges::find_if(chances_, test); at != chances_.end();) {
      const auto end = std::find_if_not(at, chances_.end(), test);
      const Range steps{at - chances_.begin(), end - chances_.begin()};
      found.push_back(sites_.empty() || to_midpoints
                          ? Range{border_before(steps.begin), border_before(steps.end)}
                          : Range{sites_[steps.begin], sites_[steps.end - 1] + 1});
      at = std::find_if(end, chances_.end(), test);
    }
    return found;
  }

  Index border_before(Index step) const {
    if (sites_.empty() || step == 0) return span_.begin + step;
    return step == std::ssize(sites_) ? span_.end : (sites_[step - 1] + sites_[step]) / 2 + 1;
  }

  std::span<const float> chances_;
  Range span_;
  bool by_distance_;
  /// Empty if the steps are bases.
  std::span<const Index> sites_;
};

ReadInterval interval_of(Index row, Range bases) {
  return {row, static_cast<std::int32_t>(bases.begin), static_cast<std::int32_t>(bases.end)};
}

void add_features(Index row, const DecodedPart& part, FeatureGroup group, const FeatureSets& sets,
                  float threshold, std::vector<ReadInterval>& features) {
  const auto add = [&](Range bases, bool merged) {
    const auto size_class = sets.classify(group, bases.size());
    if (!size_class) return false;
    ReadInterval& feature = features.emplace_back(interval_of(row, bases));
    feature.size_class = static_cast<std::uint8_t>(*size_class);
    feature.merged = merged;
    feature.touches_end = part.touches_end(bases);
    return true;
  };
  const std::optional<Index> gap = sets.merge_gap(group);
  std::vector<Range> joined;
  for (const Range run : part.feature_runs(group, threshold)) {
    if (!add(run, false) || !gap) continue;
    if (joined.empty() || run.begin - joined.back().end > *gap) joined.push_back(run);
    joined.back().end = run.end;
  }
  for (const Range run : joined) add(run, true);
}

template <class Visit>
void decode_rows(const Track& track, Range rows, bool viterbi, const Visit& visit) {
  const Track::Cases found = track.cases(rows);
  std::vector<std::vector<float>> chances;
  if (!viterbi) chances = numeric::hmm_posteriors(found.cases);
  for (std::size_t i = 0; i < found.rows.size(); ++i) {
    if (viterbi) chances.push_back(numeric::hmm_viterbi(found.cases[i]));
    for (const Range part : track.parts(found.rows[i]))
      visit(found.rows[i], DecodedPart(found.cases[i], chances[i], part, viterbi));
  }
}

/// The next rows that make one job: about a megabyte of posteriors, in whole batches.
Range next_rows(const Track& track, Index first, Index rows) {
  constexpr Index kBases = Index{1} << 18;
  constexpr Index kBatch = 16;
  Index end = first;
  for (Index bases = 0, reads = 0; end < rows && (bases < kBases || reads % kBatch != 0); ++end) {
    bases += track.span(end).size();
    reads += track.span(end).empty() ? 0 : 1;
  }
  return {first, end};
}

}  // namespace

void annotate(Annotation& annotation, Index rows, const DecodeOptions& options, Task& task) {
  const auto job = [&](Range some) -> OrderedQueue::Finish {
    std::vector<ReadInterval> features;
    std::vector<ReadInterval> accessible;
    decode_rows(*annotation.access, some, options.viterbi, [&](Index row, const DecodedPart& part) {
      for (const Range run : part.accessible_bases()) accessible.push_back(interval_of(row, run));
      for (const FeatureGroup group : {FeatureGroup::Footprint, FeatureGroup::Accessible})
        add_features(row, part, group, annotation.sets, options.threshold, features);
    });
    if (annotation.methylation) {
      decode_rows(*annotation.methylation, some, options.viterbi,
                  [&](Index row, const DecodedPart& part) {
                    add_features(row, part, FeatureGroup::CpG, annotation.sets, options.threshold,
                                 features);
                  });
    }
    std::ranges::stable_sort(features, {}, [&](const ReadInterval& one) {
      return std::tuple(one.row, annotation.sets.classes()[one.size_class].group, one.merged);
    });
    return [&, some, features = std::move(features), accessible = std::move(accessible)] {
      annotation.features.append(features, some.end, task.runtime().scratch());
      annotation.accessible.append(accessible, some.end, task.runtime().scratch());
      task.progress().step_reached(static_cast<double>(some.end) / static_cast<double>(rows));
    };
  };
  OrderedQueue queue(task);
  for (Range some; some.end < rows;) {
    some = next_rows(*annotation.access, some.end, rows);
    queue.submit([&job, some] { return job(some); });
  }
  queue.drain();
}

}  // namespace adata::smf
