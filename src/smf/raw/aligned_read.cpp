#include "smf/raw/aligned_read.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "adata/error.hpp"

namespace adata::smf {
namespace {

constexpr Index kLongestSpan = 50'000'000;

std::span<const std::uint32_t> cigar_of(const bam1_t& record) {
  return {bam_get_cigar(&record), record.core.n_cigar};
}

bool is_match(int operation) {
  return operation == BAM_CMATCH || operation == BAM_CEQUAL || operation == BAM_CDIFF;
}

/// MD as one character for each aligned or deleted base: '=' for a match, else the reference's
/// base.
std::optional<std::string> expand_md(std::string_view md, std::size_t most) {
  std::string expanded;
  for (const char *at = md.data(), *end = at + md.size(); at != end;) {
    std::size_t matches = 0;
    if (const auto parsed = std::from_chars(at, end, matches); parsed.ec == std::errc()) {
      if (matches > most - std::min(most, expanded.size())) return std::nullopt;
      expanded.append(matches, '=');
      at = parsed.ptr;
    } else if (const auto c = static_cast<unsigned char>(*at++); std::isalpha(c) != 0) {
      expanded += static_cast<char>(std::toupper(c));
    } else if (c != '^') {
      return std::nullopt;
    }
  }
  return expanded;
}

std::string sequence_of(const bam1_t& record) {
  static const auto kPairs = [] {
    std::array<std::array<char, 2>, 256> pairs{};
    for (std::size_t byte = 0; byte < pairs.size(); ++byte)
      pairs[byte] = {seq_nt16_str[byte >> 4], seq_nt16_str[byte & 15]};
    return pairs;
  }();
  std::string sequence(round_up(record.core.l_qseq, 2), 'N');
  char* out = sequence.data();
  for (const std::uint8_t byte : std::span(bam_get_seq(&record), sequence.size() / 2))
    out = std::ranges::copy(kPairs[byte], out).out;
  sequence.resize(record.core.l_qseq);
  return sequence;
}

Index lifted(const std::vector<AlignedRead::Match>& matches, Index border,
             Index AlignedRead::Match::*from, Index AlignedRead::Match::*to) {
  if (matches.empty()) return 0;
  const auto next = std::ranges::upper_bound(
      matches, border, {}, [&](const AlignedRead::Match& one) { return one.*from + one.length; });
  if (next == matches.end()) return matches.back().*to + matches.back().length;
  return (*next).*to + std::max<Index>(border - (*next).*from, 0);
}

}  // namespace

AlignedRead::AlignedRead(const bam1_t& source)
    : record(source), sequence(sequence_of(source)), span{source.core.pos, source.core.pos} {
  Index query = 0;
  sequenced.push_back(span);
  for (const std::uint32_t item : cigar_of(record)) {
    const int operation = bam_cigar_op(item);
    const Index length = bam_cigar_oplen(item);
    if (is_match(operation)) {
      matches.push_back({span.end, query, length});
      mapped_length += length;
    }
    if (operation == BAM_CINS) longest_insertion = std::max(longest_insertion, length);
    if (operation == BAM_CDEL) longest_deletion = std::max(longest_deletion, length);
    hard_clipped = hard_clipped || (operation == BAM_CHARD_CLIP && length > 0);
    query += (bam_cigar_type(operation) & 1) != 0 ? length : 0;
    span.end += (bam_cigar_type(operation) & 2) != 0 ? length : 0;
    if (operation == BAM_CREF_SKIP) sequenced.push_back({span.end, span.end});
    sequenced.back().end = span.end;
  }
  if (record.core.n_cigar > 0 && query != std::ssize(sequence))
    throw damaged("its CIGAR and its sequence differ in length");
  if (span.size() > kLongestSpan)
    throw Error(Code::Limit, "spans more than the limit of 50,000,000 bases", "Filter it out");
}

Index AlignedRead::reference_at(Index query) const {
  return lifted(matches, query, &Match::query, &Match::reference);
}

Index AlignedRead::query_at(Index reference) const {
  return lifted(matches, reference, &Match::reference, &Match::query);
}

std::vector<AlignedRead> aligned_reads(const std::vector<Record>& records) {
  std::vector<AlignedRead> reads;
  reads.reserve(records.size());
  for (const Record& record : records) reads.emplace_back(*record);
  return reads;
}

std::optional<std::string> AlignedRead::reference_from_md() const {
  const std::optional<std::string> expanded = expand_md(text_tag(record, "MD"), span.size());
  if (!expanded) return std::nullopt;
  std::string reference;
  std::size_t used = 0;
  for (const std::uint32_t item : cigar_of(record)) {
    const int operation = bam_cigar_op(item);
    const std::size_t length = bam_cigar_oplen(item);
    if (operation == BAM_CREF_SKIP) reference.append(length, 'N');
    if (!is_match(operation) && operation != BAM_CDEL) continue;
    if (used + length > expanded->size()) return std::nullopt;
    reference.append(*expanded, std::exchange(used, used + length), length);
  }
  if (used != expanded->size()) return std::nullopt;
  for (const Match& match : matches) {
    for (Index i = 0; i < match.length; ++i) {
      char& base = reference[match.reference - span.begin + i];
      if (base == '=') base = sequence[match.query + i];
    }
  }
  return reference.find('=') == std::string::npos ? std::optional(reference) : std::nullopt;
}

double median_quality(const std::vector<AlignedRead>& mates) {
  constexpr std::uint8_t kAbsent = 0xff;
  std::array<Index, 256> counts{};
  Index total = 0;
  for (const AlignedRead& mate : mates) {
    const std::span<const std::uint8_t> qualities(bam_get_qual(&mate.record), mate.sequence.size());
    if (qualities.empty() || qualities[0] == kAbsent) continue;
    for (const std::uint8_t quality : qualities) ++counts[quality];
    total += std::ssize(qualities);
  }
  const auto at_rank = [&](Index rank) {
    int quality = 0;
    while ((rank -= counts[quality]) >= 0) ++quality;
    return quality;
  };
  return total == 0 ? NAN : (at_rank((total - 1) / 2) + at_rank(total / 2)) / 2.0;
}

}  // namespace adata::smf
