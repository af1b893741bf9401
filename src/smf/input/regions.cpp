#include "smf/input/regions.hpp"

#include <fmt/format.h>
#include <htslib/hts.h>
#include <htslib/regidx.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/text_source.hpp"
#include "io/text_table.hpp"

namespace adata::smf {
namespace {

constexpr Index kLongestRegion = 1'000'000;
constexpr Index kMostPositions = 20'000'000;
constexpr const char* kChooseLoci =
    "Choose the loci with [[regions]], as a BED file or chr:start-end";

std::optional<Index> parse_position(std::string text) {
  for (std::size_t from_end = 4; from_end < text.size(); from_end += 3) {
    if (text[text.size() - from_end] == ',') text.erase(text.size() - from_end, 1);
  }
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  Index position = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, position);
  return result.ec == std::errc() && result.ptr == end && position >= 0 ? std::optional(position)
                                                                        : std::nullopt;
}

Region checked_region(const std::string& contig, Range span, const Named<Index>& lengths) {
  const Index* length = lengths.find(contig);
  if (length == nullptr) {
    std::vector<std::string> examples = lengths.names();
    examples.resize(std::min<std::size_t>(examples.size(), 5));
    throw Error(Code::Missing, fmt::format("the alignments have no contig '{}'", contig),
                "They have, for example: " + list_names(examples));
  }
  span.end = std::min(span.end, *length);
  if (span.begin < 0 || span.empty())
    throw Error(Code::NothingLeft, fmt::format("no position of {} lies in the region", contig),
                "Check its start and end");
  const bool whole = span.size() == *length;
  return {whole ? contig : fmt::format("{}:{}-{}", contig, span.begin + 1, span.end), contig, span};
}

/// Nothing unless its cells, less empty ones, begin with a name and two positions.
std::optional<Region> as_bed_row(TextRow row) {
  std::erase(row.cells, "");
  const auto begin = parse_position(row.cell(1));
  const auto end = parse_position(row.cell(2));
  return begin && end ? std::optional(Region{{}, row.cells[0], {*begin, *end}}) : std::nullopt;
}

std::vector<Region> read_bed(const Path& path, const Named<Index>& lengths, const Task& task) {
  const std::string separators = std::string(kSeparators) + ' ';
  const auto is_region = [](const TextRow& row) { return as_bed_row(row).has_value(); };
  std::vector<Region> regions;
  int number = 0;
  for (const std::string& line : split_trimmed(read_text(path, task), "\n")) {
    const Origin origin = row_origin(path, ++number);
    if (line.starts_with('#') || is_blank_line(line)) continue;
    if (const auto row = find_row(line, is_region, separators)) {
      const Region given = as_bed_row(*row).value();
      regions.push_back(
          within(origin, [&] { return checked_region(given.contig, given.span, lengths); }));
      continue;
    }
    // Headers, titles and track lines come first, and do not begin with a contig.
    const std::string first = split_trimmed(line, separators).front();
    if ((!regions.empty() && first != "track" && first != "browser") || lengths.contains(first)) {
      throw Error(Code::BadValue, origin, "is not a contig, a start and an end",
                  "Write the positions as whole numbers");
    }
  }
  if (regions.empty())
    throw Error(Code::NothingLeft, {path.string(), {}}, "has no regions",
                "Give lines of a contig, a start and an end");
  return regions;
}

/// htslib takes an end of 0 for no end, and 1.000, which some write for a thousand, for 1.
bool would_be_misread(const std::string& region) {
  const std::size_t colon = region.rfind(':');
  if (colon == std::string::npos) return false;
  const std::vector<std::string> ends = split_trimmed(region.substr(colon + 1), "-");
  return parse_position(ends.back()) == 0 || std::ranges::any_of(ends, [](const std::string& end) {
           return end.find('.') != std::string::npos && !parse_position(end);
         });
}

Region parse_region(const std::string& text, const Named<Index>& lengths) {
  if (const Index* length = lengths.find(text)) return checked_region(text, {0, *length}, lengths);
  // Any shorter name is taken for a contig, so that `checked_region` can say what is wrong with it.
  struct Names {
    const std::string& whole;
    std::string contig;
  } names{text, {}};
  const auto note_contig = [](void* state, const char* name) {
    auto& known = *static_cast<Names*>(state);
    known.contig = name;
    return known.contig == known.whole ? -1 : 0;
  };
  int found = 0;
  hts_pos_t begin = 0;
  hts_pos_t end = HTS_POS_MAX;
  const char* parsed = hts_parse_region(text.c_str(), &found, &begin, &end, note_contig, &names,
                                        HTS_PARSE_THOUSANDS_SEP);
  if ((parsed == nullptr && begin < end) || would_be_misread(text)) {
    throw UsageError("[[regions]] '" + text + "' is no file, contig or region",
                     "Give a BED file, or write chr1:1001-2000");
  }
  return within({"[[regions]]", {}}, [&] {
    return checked_region(names.contig, {std::max<Index>(begin, 0), end}, lengths);
  });
}

}  // namespace

bool names_a_file(const std::string& wanted) {
  std::error_code absent;
  return std::filesystem::is_regular_file(wanted, absent) || is_pipe(wanted);
}

std::vector<Region> choose_regions(const std::string& wanted, const Named<Index>& contig_lengths,
                                   const Task& task) {
  std::vector<Region> regions;
  if (wanted.empty()) {
    for (const auto& [contig, length] : contig_lengths)
      regions.push_back({contig, contig, {0, length}});
  } else if (names_a_file(wanted)) {
    regions = read_bed(wanted, contig_lengths, task);
  } else {
    for (const std::string& text : split_trimmed(wanted, " ;")) {
      if (!text.empty()) regions.push_back(parse_region(text, contig_lengths));
    }
    if (regions.empty()) throw UsageError("[[regions]] names no region", kChooseLoci);
  }
  std::set<std::string> seen;
  std::erase_if(regions, [&](const Region& region) { return !seen.insert(region.label).second; });

  for (const Region& region : regions) {
    if (region.span.size() <= kLongestRegion) continue;
    throw Error(Code::Limit,
                fmt::format("{} has {}, and a block of columns at most 1,000,000", region.label,
                            counted(region.span.size(), "position")),
                kChooseLoci);
  }
  return regions;
}

void check_total_length(const std::vector<Region>& regions) {
  Index positions = 0;
  for (const Region& region : regions) positions += region.span.size();
  if (positions > kMostPositions)
    throw Error(Code::Limit, "the references have more than 20,000,000 positions in all",
                kChooseLoci);
}

RegionIndex::RegionIndex(const std::vector<Region>& regions)
    : index_(regidx_init(nullptr, nullptr, nullptr, sizeof(std::size_t), nullptr), regidx_destroy) {
  for (std::size_t i = 0; i < regions.size(); ++i) {
    std::string contig = regions[i].contig;
    const Range span = regions[i].span;
    if (span.empty()) continue;
    if (!index_ || regidx_push(index_.get(), contig.data(), contig.data() + contig.size() - 1,
                               span.begin, span.end - 1, &i) != 0)
      throw std::bad_alloc();
  }
  // A contig's first search sorts its regions, which threads must not do at once.
  for (const Region& region : regions)
    regidx_overlap(index_.get(), region.contig.c_str(), 0, 0, nullptr);
}

std::vector<std::size_t> RegionIndex::touching(const std::string& contig, Range span) const {
  const std::unique_ptr<regitr_t, decltype(&regitr_destroy)> found(regitr_init(index_.get()),
                                                                   regitr_destroy);
  if (!found) throw std::bad_alloc();
  std::vector<std::size_t> positions;
  if (regidx_overlap(index_.get(), contig.c_str(), span.begin, span.end - 1, found.get()) > 0) {
    while (regitr_overlap(found.get()) != 0)
      positions.push_back(*static_cast<const std::size_t*>(found->payload));
  }
  return positions;
}

}  // namespace adata::smf
