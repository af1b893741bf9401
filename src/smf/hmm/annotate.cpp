#include "adata/smf/hmm/annotate.hpp"

#include <algorithm>

#include "adata/base/ordered_queue.hpp"

namespace adata::smf {
namespace {

/// One read's P(accessible) at each site or base, as runs of bases.
class DecodedRead {
 public:
  DecodedRead(const numeric::HmmCase& one, std::span<const float> chances, bool viterbi)
      : chances_(chances),
        span_(one.read.span()),
        by_distance_(one.model->transitions == numeric::Transitions::Distance) {
    if (viterbi || !by_distance_)
      sites_ =
          std::span(one.read.sites().positions).subspan(one.read.called().begin, chances.size());
  }

  Range span() const { return span_; }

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

void add_features(Index row, const DecodedRead& read, FeatureGroup group, const FeatureSets& sets,
                  float threshold, std::vector<ReadInterval>& features) {
  const auto add = [&](Range bases, bool merged) {
    const auto size_class = sets.classify(group, bases.size());
    if (!size_class) return false;
    ReadInterval& feature = features.emplace_back(interval_of(row, bases));
    feature.size_class = static_cast<std::uint8_t>(*size_class);
    feature.merged = merged;
    feature.touches_end = bases.begin == read.span().begin || bases.end == read.span().end;
    return true;
  };
  const std::optional<Index> gap = sets.merge_gap(group);
  std::vector<Range> joined;
  for (const Range run : read.feature_runs(group, threshold)) {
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
    visit(found.rows[i], DecodedRead(found.cases[i], chances[i], viterbi));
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

void annotate(Annotation& annotation, Index rows, const DecodeOptions& options, Context& context) {
  const auto job = [&](Range part) -> OrderedQueue::Finish {
    std::vector<ReadInterval> features;
    std::vector<ReadInterval> accessible;
    decode_rows(*annotation.access, part, options.viterbi, [&](Index row, const DecodedRead& read) {
      for (const Range run : read.accessible_bases()) accessible.push_back(interval_of(row, run));
      for (const FeatureGroup group : {FeatureGroup::Footprint, FeatureGroup::Accessible})
        add_features(row, read, group, annotation.sets, options.threshold, features);
    });
    if (annotation.methylation) {
      decode_rows(*annotation.methylation, part, options.viterbi,
                  [&](Index row, const DecodedRead& read) {
                    add_features(row, read, FeatureGroup::CpG, annotation.sets, options.threshold,
                                 features);
                  });
      std::ranges::stable_sort(features, {}, &ReadInterval::row);
    }
    return [&, part, features = std::move(features), accessible = std::move(accessible)] {
      annotation.features.append(features, part.end, context.scratch());
      annotation.accessible.append(accessible, part.end, context.scratch());
      context.progress().step_reached(static_cast<double>(part.end) / static_cast<double>(rows));
    };
  };
  OrderedQueue queue(context);
  for (Range part; part.end < rows;) {
    part = next_rows(*annotation.access, part.end, rows);
    queue.submit([&job, part] { return job(part); });
  }
  queue.drain();
}

}  // namespace adata::smf
