#include "smf/stream/batches.hpp"

#include <deque>

#include "runtime/progress.hpp"

namespace adata::smf {
namespace {

class Batcher {
 public:
  Batcher(Pass& pass, const BatchPlan& plan, Task& task)
      : pass_(pass),
        plan_(plan),
        task_(task),
        is_sorted_(pass.file().claims_order()),
        queue_(task) {}

  void run() {
    while (const Record record = pass_.next()) {
      bytes_read_ += sizeof(bam1_t) + record->l_data;
      release_forsaken(*record);
      if (plan_.takes(record)) take(record);
      if (batch_bases_ >= kBatchBases || bytes_read_ - bytes_submitted_ >= kBatchBytes) submit();
    }
    for (const Record& alone : waiting_.release_all()) {
      add({alone});
      if (batch_bases_ >= kBatchBases) submit();
    }
    submit();
    queue_.drain();
  }

 private:
  /// Enough long reads to fill the decoder's lanes several times.
  static constexpr Index kBatchBases = 1'000'000;
  static constexpr std::size_t kBatchBytes = 4 * kMiB;

  void take(const Record& record) {
    const bam1_core_t& core = record->core;
    const bool is_far = core.mtid >= 0 && !lies_near(*record, core.mtid, core.mpos);
    if (!plan_.joins_mates || !expects_mate(*record) || is_far || reason_to_skip(*record))
      return add({record});
    std::optional<MateRecords> pair = waiting_.pair_up(record);
    if (!pair) {
      arrivals_.push_back({record, bytes_read_});
    } else if (lie_together(*pair->front(), *pair->back())) {
      add(*std::move(pair));
    } else {
      for (const Record& mate : *pair) add({mate});
    }
  }

  /// Ends the wait of those whose mates were filtered out of the file, or take too long.
  void release_forsaken(const bam1_t& latest) {
    for (; !arrivals_.empty(); arrivals_.pop_front()) {
      const Record oldest = arrivals_.front().record.lock();
      if (!oldest) continue;
      const bool is_passed = is_sorted_ && !lie_together(*oldest, latest);
      if (!is_passed && bytes_read_ - arrivals_.front().bytes_read <= plan_.longest_wait) return;
      if (waiting_.release(oldest)) add({oldest});
    }
  }

  void add(MateRecords mates) {
    for (const Record& mate : mates) batch_bases_ += mate->core.l_qseq;
    batch_.push_back(std::move(mates));
  }

  void submit() {
    batch_bases_ = 0;
    bytes_submitted_ = bytes_read_;
    queue_.submit([this, molecules = std::exchange(batch_, {})] { return plan_.work(molecules); });
    task_.progress().step_reached(pass_.file().fraction_read());
  }

  struct Arrival {
    std::weak_ptr<bam1_t> record;
    std::size_t bytes_read;
  };

  Pass& pass_;
  const BatchPlan& plan_;
  Task& task_;
  bool is_sorted_;
  WaitingMates waiting_;
  std::deque<Arrival> arrivals_;
  std::vector<MateRecords> batch_;
  Index batch_bases_ = 0;
  std::size_t bytes_read_ = 0;
  std::size_t bytes_submitted_ = 0;
  OrderedQueue queue_;
};

}  // namespace

void for_each_batch(Pass& pass, const BatchPlan& plan, Task& task) {
  Batcher(pass, plan, task).run();
}

std::function<bool(const Record&)> usable_records(const Options& options, SkipCounts& skipped) {
  return [&skipped, quality = *options.preprocess.filters.mapping_quality](const Record& record) {
    std::optional<SkipReason> reason = reason_to_skip(*record);
    if (!reason && !quality.contains(record->core.qual)) reason = "mapping_quality";
    if (reason) ++skipped[*reason];
    return !reason;
  };
}

}  // namespace adata::smf
