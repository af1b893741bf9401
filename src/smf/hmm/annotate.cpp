#include "smf/hmm/annotate.hpp"

#include <algorithm>

#include "runtime/scratch.hpp"
#include "smf/model/in_parallel.hpp"
#include "smf/options/size_classes.hpp"

namespace adata::smf {
namespace {

/// The whole has the sum of its parts' scores, and the lesser of their posteriors.
void join(Segment& whole, const Segment& part) {
  whole.bases.end = part.bases.end;
  whole.touches_end |= part.touches_end;
  whole.confidence = {whole.confidence.score + part.confidence.score,
                      std::min(whole.confidence.posterior, part.confidence.posterior)};
}

/// Classes a read's segments of the group's state, and again once the near ones are joined.
void add_features(Index row, const DecodedRead& read, Range gap, FeatureGroup group,
                  const Annotation& annotation, std::vector<Feature>& features) {
  const auto add = [&](const Segment& segment, bool merged) {
    const Index length = segment.bases.size();
    const auto size_class = std::ranges::find_if(annotation.classes, [&](const SizeClass& one) {
      return one.group == group && length >= one.least && length < one.below;
    });
    if (size_class == annotation.classes.end()) return false;
    Feature& feature = features.emplace_back(Feature::at(row, segment.bases));
    feature.group = group;
    feature.size_class = static_cast<std::int16_t>(size_class - annotation.classes.begin());
    feature.merged = merged;
    feature.touches_end = segment.touches_end;
    feature.confidence = segment.confidence;
    return true;
  };
  const auto reach = annotation.merge_gaps.find(group);
  const auto are_near = [&](Range left, Range right) {
    const bool are_in_two_mates = !gap.empty() && left.end <= gap.begin && right.begin >= gap.end;
    return right.begin - left.end <= reach->second && !are_in_two_mates;
  };
  std::vector<Segment> joined;
  for (const Segment& segment : read.segments) {
    if (segment.accessible == (group == FeatureGroup::Footprint)) continue;
    if (!add(segment, false) || reach == annotation.merge_gaps.end()) continue;
    if (joined.empty() || !are_near(joined.back().bases, segment.bases)) {
      joined.push_back(segment);
    } else {
      join(joined.back(), segment);
    }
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

/// Cuts the rows into jobs of about a megabyte of posteriors, in whole batches.
std::vector<Range> decoding_jobs(const Mark& mark) {
  constexpr Index kBases = Index{1} << 18;
  constexpr Index kBatch = 16;
  const Index rows = std::ssize(mark.experiment().reads);
  std::vector<Range> jobs;
  for (Index end = 0; end < rows;) {
    const Index first = end;
    for (Index bases = 0, reads = 0; end < rows && (bases < kBases || reads % kBatch != 0); ++end) {
      bases += mark.span(end).size();
      reads += mark.span(end).empty() ? 0 : 1;
    }
    jobs.push_back({first, end});
  }
  return jobs;
}

struct DecodedRows {
  Range rows;
  std::vector<Feature> features;
  std::vector<Feature> accessible;
  std::vector<float> activities = std::vector<float>(rows.size(), NAN);
};

DecodedRows decode_job(const Annotation& annotation, Range rows) {
  DecodedRows found{rows};
  decode_rows(*annotation.access, rows, [&](Index row, const DecodedRead& read, Range gap) {
    found.activities[row - rows.begin] = read.activity;
    for (const Range run : read.accessible) found.accessible.push_back(Feature::at(row, run));
    for (const FeatureGroup group : {FeatureGroup::Footprint, FeatureGroup::Accessible})
      add_features(row, read, gap, group, annotation, found.features);
  });
  if (!annotation.methylation) return found;
  decode_rows(*annotation.methylation, rows, [&](Index row, const DecodedRead& read, Range gap) {
    add_features(row, read, gap, FeatureGroup::CpG, annotation, found.features);
  });
  std::ranges::stable_sort(found.features, {}, &Feature::row);
  return found;
}

}  // namespace

Annotation::Annotation(MarkPtr of_access, MarkPtr of_methylation, const HmmOptions& options)
    : access(std::move(of_access)),
      methylation(std::move(of_methylation)),
      merge_gaps(options.merge) {
  for (const FeatureSet& set : with_usual_sets(options.feature_sets, experiment().modality)) {
    for (const LengthClass& one : set.classes) classes.push_back({one, set.group});
  }
}

void annotate(Annotation& annotation, Task& task) {
  const std::vector<Range> jobs = decoding_jobs(*annotation.access);
  const auto keep = [&](const DecodedRows& found) {
    annotation.features.append(found.features, found.rows.end, task.runtime().scratch());
    annotation.accessible.append(found.accessible, found.rows.end, task.runtime().scratch());
    std::ranges::copy(found.activities, std::back_inserter(annotation.activities));
  };
  in_parallel(
      jobs.size(), task, [&](std::size_t i) { return decode_job(annotation, jobs[i]); }, keep);
}

}  // namespace adata::smf
