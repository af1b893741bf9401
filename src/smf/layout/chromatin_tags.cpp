#include "smf/layout/chromatin_tags.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace adata::smf::layout {
namespace {

struct TaggedKind {
  numeric::Intervals Chromatin::*ranges;
  /// Its name in Ma, and what follows that: no strand, and Q if it has scores.
  std::string_view name;
  std::string_view form;
  /// Null if it has no arrays.
  const char* starts;
  const char* lengths;
};

/// `tf` is FiberHMM's name, as fibertools calls no factors.
constexpr std::array kTaggedKinds{TaggedKind{&Chromatin::nucleosomes, "nuc", ".", "ns", "nl"},
                                  TaggedKind{&Chromatin::patches, "msp", ".", "as", "al"},
                                  TaggedKind{&Chromatin::footprints, "tf", ".Q", nullptr, nullptr}};

/// The scores and names among them would no longer fit new intervals.
constexpr std::array kChromatinTags{"ns", "nl", "nq", "as", "al", "aq", "Ma",
                                    "Aq", "An", "MA", "AQ", "AL", "AN"};

void check_added(int status) {
  if (status != 0) throw std::bad_alloc();
}

void add_array(bam1_t& record, const char* tag, const numeric::Intervals& ranges, auto number) {
  std::vector<std::uint32_t> values(ranges.size());
  std::ranges::transform(ranges, values.begin(), number);
  check_added(bam_aux_update_array(&record, tag, 'I', values.size(), values.data()));
}

/// Takes the number off the front of the text, and then any one of `ends`.
std::optional<Index> take_number(std::string_view& text, std::string_view ends) {
  std::uint32_t number = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  if (status != std::errc() || (!text.empty() && ends.find(text.front()) == ends.npos))
    return std::nullopt;
  text.remove_prefix(text.empty() ? 0 : 1);
  return number;
}

/// Such as "900;nuc.:58-147,250-150;msp.:205-45", whose starts count from 1.
std::optional<Chromatin> parse_annotations(std::string_view text, Index read_length) {
  if (take_number(text, ";") != read_length) return std::nullopt;
  Chromatin chromatin;
  while (!text.empty()) {
    std::string_view section = text.substr(0, text.find(';'));
    text.remove_prefix(std::min(section.size() + 1, text.size()));
    const auto* const kind = std::ranges::find(
        kTaggedKinds, section.substr(0, section.find_first_of("+-.")), &TaggedKind::name);
    if (kind == kTaggedKinds.end()) continue;
    for (section.remove_prefix(section.find(':') + 1); !section.empty();) {
      const std::optional<Index> start = take_number(section, "-");
      const std::optional<Index> length = take_number(section, ",");
      if (!start || !length) return std::nullopt;
      (chromatin.*kind->ranges).push_back({*start - 1, *start - 1 + *length});
    }
  }
  return chromatin;
}

std::optional<Chromatin> read_arrays(const bam1_t& record) {
  Chromatin chromatin;
  for (const TaggedKind& kind : kTaggedKinds) {
    const std::uint8_t* starts =
        kind.starts != nullptr ? bam_aux_get(&record, kind.starts) : nullptr;
    // dorado's ns is one integer, a count of samples in the signal.
    if (starts == nullptr || *starts != 'B') continue;
    const std::uint8_t* lengths = bam_aux_get(&record, kind.lengths);
    if (lengths == nullptr || bam_auxB_len(lengths) != bam_auxB_len(starts)) return std::nullopt;
    for (std::uint32_t i = 0; i < bam_auxB_len(starts); ++i)
      (chromatin.*kind.ranges)
          .push_back({bam_auxB2i(starts, i), bam_auxB2i(starts, i) + bam_auxB2i(lengths, i)});
  }
  return chromatin;
}

}  // namespace

std::string_view chromatin_tag_in(const bam1_t& record) {
  for (const char* tag : kChromatinTags) {
    if (bam_aux_get(&record, tag) != nullptr) return tag;
  }
  return {};
}

void remove_chromatin_tags(bam1_t& record) {
  for (const char* tag : kChromatinTags) {
    if (std::uint8_t* value = bam_aux_get(&record, tag)) bam_aux_del(&record, value);
  }
}

void write_chromatin_tags(const Chromatin& chromatin, bam1_t& record) {
  const Index length = record.core.l_qseq;
  const Chromatin sequenced = bam_is_rev(&record) ? chromatin.reversed(length) : chromatin;
  fmt::memory_buffer text;
  fmt::format_to(fmt::appender(text), "{}", length);
  for (const TaggedKind& kind : kTaggedKinds) {
    const numeric::Intervals& ranges = sequenced.*kind.ranges;
    if (ranges.empty()) continue;
    fmt::format_to(fmt::appender(text), ";{}{}", kind.name, kind.form);
    for (char before = ':'; const Range range : ranges)
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}{}-{}"), std::exchange(before, ','),
                     range.begin + 1, range.size());
    if (kind.starts == nullptr) continue;
    add_array(record, kind.starts, ranges, std::mem_fn(&Range::begin));
    add_array(record, kind.lengths, ranges, std::mem_fn(&Range::size));
  }
  check_added(bam_aux_update_str(&record, "Ma", static_cast<int>(text.size()), text.data()));
  std::vector<std::uint8_t> tenths(sequenced.scores.size());
  std::ranges::transform(sequenced.scores, tenths.begin(), [](float score) {
    return std::lround(std::clamp(10 * score, 0.0F, 255.0F));
  });
  if (!tenths.empty())
    check_added(bam_aux_update_array(&record, "Aq", 'C', tenths.size(), tenths.data()));
}

std::variant<Chromatin, SkipReason> read_chromatin_tags(const AlignedRead& read) {
  const bam1_t& record = read.record;
  const Index length = record.core.l_qseq;
  std::string_view text = text_tag(record, "MA");
  if (text.empty()) text = text_tag(record, "Ma");
  std::optional<Chromatin> chromatin =
      text.empty() ? read_arrays(record) : parse_annotations(text, length);
  if (!chromatin) return "stale_tags";
  for (const TaggedKind& kind : kTaggedKinds)
    (*chromatin).*kind.ranges = numeric::united(std::move((*chromatin).*kind.ranges));
  const Range span = chromatin->span();
  if (span.empty()) return "no_tags";
  // The arrays do not say how long the read was when they were written.
  if (span.begin < 0 || span.end > length || (text.empty() && read.hard_clipped))
    return "stale_tags";
  return bam_is_rev(&record) ? chromatin->reversed(length) : *std::move(chromatin);
}

}  // namespace adata::smf::layout
