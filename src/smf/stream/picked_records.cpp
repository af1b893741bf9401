#include "smf/stream/picked_records.hpp"

#include "smf/decoder/length_trainer.hpp"
#include "smf/raw/mates.hpp"

namespace adata::smf {

void PickedRecords::offer(std::size_t origin, const Record& record) {
  constexpr Index kMostBytes = 48 * kMiB;
  Picks& own = picks_[origin];
  const std::uint64_t hash = hash_of_name(molecule_name(*record));
  if (hash >= own.bar || most_bases_ == 0) return;
  own.records.emplace(hash, record);
  count(own, *record, 1);
  trim(own);
  while (bytes_ > kMostBytes && most_bases_ > 1) {
    most_bases_ -= ceil_div(most_bases_, 10);
    for (auto& entry : picks_) trim(entry.second);
  }
}

PickedRecords::ByHash PickedRecords::take(std::size_t origin) {
  return std::move(picks_[origin].records);
}

void PickedRecords::count(Picks& picks, const bam1_t& record, int sign) {
  picks.bases += sign * static_cast<Index>(record.core.l_qseq);
  picks.reads += expects_mate(record) ? sign : 2 * sign;
  bytes_ += sign * static_cast<Index>(record.l_data);
}

void PickedRecords::trim(Picks& picks) {
  while (!picks.records.empty()) {
    const auto last = std::prev(picks.records.end());
    if (picks.bases - last->second->core.l_qseq < most_bases_ && picks.reads <= 2 * most_reads_)
      return;
    picks.bar = last->first;
    count(picks, *last->second, -1);
    picks.records.erase(last);
  }
}

}  // namespace adata::smf
