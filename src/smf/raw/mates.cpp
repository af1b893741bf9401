#include "smf/raw/mates.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace adata::smf {
namespace {

std::string pairing_key(const bam1_t& record) {
  return fmt::format("{} {}", molecule_name(record), text_tag(record, "RG"));
}

/// Among the waiting records of one name, the other end of `record`. Names may repeat, as they do
/// in merged files, so one at the mate's stated position is preferred.
template <class Iterator>
Iterator find_mate(Iterator first, Iterator last, const bam1_t& record) {
  constexpr int kEnds = BAM_FREAD1 | BAM_FREAD2;
  Iterator found = last;
  for (; first != last; ++first) {
    const bam1_core_t& other = first->second->core;
    if ((other.flag & record.core.flag & kEnds) != 0) continue;
    if (other.pos == record.core.mpos && other.mpos == record.core.pos) return first;
    if (found == last) found = first;
  }
  return found;
}

}  // namespace

bool is_aligned(const bam1_t& record) {
  return (record.core.flag & BAM_FUNMAP) == 0 && record.core.tid >= 0 && record.core.pos >= 0;
}

std::optional<SkipReason> reason_to_skip(const bam1_t& record) {
  const auto flag = record.core.flag;
  if (!is_aligned(record)) return "unmapped";
  if ((flag & BAM_FSECONDARY) != 0) return "secondary";
  if ((flag & BAM_FSUPPLEMENTARY) != 0) return "supplementary";
  if ((flag & BAM_FQCFAIL) != 0) return "failed_qc";
  if ((flag & BAM_FDUP) != 0) return "marked_duplicate";
  // dorado keeps the two reads that a duplex read was made from.
  if (const std::uint8_t* duplex = bam_aux_get(&record, "dx");
      duplex != nullptr && bam_aux2i(duplex) == -1)
    return "duplex_parent";
  if (record.core.l_qseq == 0 || record.core.n_cigar == 0) return "no_sequence";
  return std::nullopt;
}

bool expects_mate(const bam1_t& record) {
  return (record.core.flag & (BAM_FPAIRED | BAM_FMUNMAP)) == BAM_FPAIRED;
}

bool lies_near(const bam1_t& record, int contig, Index position) {
  constexpr Index kFarthest = 10'000;
  return record.core.tid == contig && std::abs(record.core.pos - position) <= kFarthest;
}

std::optional<MateRecords> WaitingMates::pair_up(const Record& record) {
  const std::string key = pairing_key(*record);
  const auto [first, last] = waiting_.equal_range(key);
  const auto waiting = find_mate(first, last, *record);
  if (waiting == last) {
    waiting_.emplace_hint(last, key, record);
    return std::nullopt;
  }
  MateRecords mates{waiting->second, record};
  waiting_.erase(waiting);
  if ((record->core.flag & BAM_FREAD1) != 0) std::swap(mates[0], mates[1]);
  return mates;
}

bool WaitingMates::release(const Record& record) {
  const auto [first, last] = waiting_.equal_range(pairing_key(*record));
  const auto found =
      std::find_if(first, last, [&](const auto& one) { return one.second == record; });
  if (found == last) return false;
  waiting_.erase(found);
  return true;
}

std::vector<Record> WaitingMates::release_all() {
  std::vector<Record> records;
  records.reserve(waiting_.size());
  for (auto& entry : waiting_) records.push_back(std::move(entry.second));
  waiting_.clear();
  return records;
}

}  // namespace adata::smf
