#include "smf/hmm/annotate.hpp"

#include <algorithm>

#include "adata/ordered_queue.hpp"
#include "runtime/progress.hpp"
#include "runtime/scratch.hpp"

namespace adata::smf {
namespace {

/// Classes a read's segments of the group's state, and again once the near ones are joined.
void add_features(Index row, const DecodedRead& read, Range gap, FeatureGroup group,
                  const FeatureSets& sets, std::vector<Feature>& features) {
  const auto add = [&](const Segment& segment, bool merged) {
    const auto size_class = sets.classify(group, segment.bases.size());
    if (!size_class) return false;
    Feature& feature = features.emplace_back(Feature::at(row, segment.bases));
    feature.group = group;
    feature.size_class = static_cast<std::int16_t>(*size_class);
    feature.merged = merged;
    feature.touches_end = segment.touches_end;
    return true;
  };
  const std::optional<Index> reach = sets.merge_gap(group);
  const auto are_near = [&](Range left, Range right) {
    const bool are_in_two_mates = !gap.empty() && left.end <= gap.begin && right.begin >= gap.end;
    return right.begin - left.end <= *reach && !are_in_two_mates;
  };
  std::vector<Segment> joined;
  for (const Segment& segment : read.segments) {
    if (segment.accessible == (group == FeatureGroup::Footprint) || !add(segment, false) || !reach)
      continue;
    if (joined.empty() || !are_near(joined.back().bases, segment.bases)) joined.push_back(segment);
    joined.back().bases.end = segment.bases.end;
    joined.back().touches_end |= segment.touches_end;
  }
  for (const Segment& segment : joined) add(segment, true);
}

template <class Visit>
void decode_rows(const Mark& mark, Range rows, const Visit& visit) {
  const Mark::Batch batch = mark.batch(rows);
  const std::vector<DecodedRead> decoded = mark.decoder->decode(batch.reads);
  for (std::size_t i = 0; i < decoded.size(); ++i)
    visit(batch.rows[i], decoded[i], batch.reads[i].gap);
}

/// The next rows that make one job: about a megabyte of posteriors, in whole batches.
Range next_rows(const Mark& mark, Index first, Index rows) {
  constexpr Index kBases = Index{1} << 18;
  constexpr Index kBatch = 16;
  Index end = first;
  for (Index bases = 0, reads = 0; end < rows && (bases < kBases || reads % kBatch != 0); ++end) {
    bases += mark.span(end).size();
    reads += mark.span(end).empty() ? 0 : 1;
  }
  return {first, end};
}

}  // namespace

void annotate(Annotation& annotation, Task& task) {
  const Index rows = std::ssize(annotation.experiment().reads);
  const auto job = [&](Range some) -> OrderedQueue::Finish {
    std::vector<Feature> features;
    std::vector<Feature> accessible;
    decode_rows(*annotation.access, some, [&](Index row, const DecodedRead& read, Range gap) {
      for (const Range run : read.accessible) accessible.push_back(Feature::at(row, run));
      for (const FeatureGroup group : {FeatureGroup::Footprint, FeatureGroup::Accessible})
        add_features(row, read, gap, group, annotation.sets, features);
    });
    if (annotation.methylation) {
      decode_rows(*annotation.methylation, some,
                  [&](Index row, const DecodedRead& read, Range gap) {
                    add_features(row, read, gap, FeatureGroup::CpG, annotation.sets, features);
                  });
      std::ranges::stable_sort(features, {}, &Feature::row);
    }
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
