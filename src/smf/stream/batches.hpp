#pragma once

#include "adata/ordered_queue.hpp"
#include "smf/raw/diagnosis.hpp"
#include "smf/raw/mates.hpp"
#include "smf/stream/source.hpp"

namespace adata::smf {

struct BatchPlan {
  /// Sees each record in turn, on the calling thread, and says whether it is to be in a batch.
  std::function<bool(const Record&)> takes;
  /// Runs on any thread.
  std::function<OrderedQueue::Finish(const std::vector<MateRecords>&)> work;
  bool joins_mates = true;
  /// A mate goes alone once this many bytes of other records have been read without the other.
  std::size_t longest_wait = std::numeric_limits<std::size_t>::max();
};

/// Hands the molecules of a pass to all threads. It counts as the progress of the current step.
void for_each_batch(Pass& pass, const BatchPlan& plan, Task& task);

/// For `BatchPlan::takes`: the records that stand for a molecule and meet the bounds on MAPQ.
std::function<bool(const Record&)> usable_records(const Options& options, SkipCounts& skipped);

}  // namespace adata::smf
