#include "smf/input/regions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/typed_text.hpp"

namespace adata::smf {
namespace {

constexpr Index kLongestRegion = 1'000'000;
constexpr Index kMostPositions = 20'000'000;
constexpr const char* kChooseLoci =
    "Choose the loci with --regions, as a BED file or chr:start-end";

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

/// The first three fields, under whichever separator makes numbers of the second and third.
std::optional<std::pair<std::string, Range>> parse_bed_line(const std::string& line) {
  for (const std::string_view separators : {"\t", ";", "|", ",", " \t"}) {
    std::vector<std::string> fields = split_trimmed(line, separators);
    for (std::string& field : fields) std::erase(field, '"');
    std::erase(fields, "");
    if (fields.size() < 3) continue;
    const auto begin = parse_position(fields[1]);
    const auto end = parse_position(fields[2]);
    if (begin && end) return std::pair(fields[0], Range{*begin, *end});
  }
  return std::nullopt;
}

std::vector<Region> read_bed(const Path& path, const Named<Index>& lengths) {
  const std::string text = read_text_file(path);
  std::vector<Region> regions;
  int number = 0;
  for (const std::string& line : lines_of(text)) {
    const Origin origin = row_origin(path, ++number);
    if (line.starts_with('#') || is_blank_line(line)) continue;
    if (const auto fields = parse_bed_line(line)) {
      regions.push_back(
          within(origin, [&] { return checked_region(fields->first, fields->second, lengths); }));
      continue;
    }
    // Headers, titles and track lines come first, and do not begin with a contig.
    const std::string first = split_trimmed(line, "\t ,;|").front();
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

Region parse_region(const std::string& text, const Named<Index>& lengths) {
  if (const Index* length = lengths.find(text)) return checked_region(text, {0, *length}, lengths);
  const std::size_t colon = text.rfind(':');
  const std::vector<std::string> ends = split_trimmed(text.substr(colon + 1), "-");
  if (colon == std::string::npos || ends.size() != 2 || !parse_position(ends[0]) ||
      !parse_position(ends[1])) {
    throw UsageError("--regions '" + text + "' is no file, contig or region",
                     "Give a BED file, or write chr1:1001-2000");
  }
  const Range span{std::max<Index>(*parse_position(ends[0]) - 1, 0), *parse_position(ends[1])};
  return within({"--regions", {}},
                [&] { return checked_region(text.substr(0, colon), span, lengths); });
}

}  // namespace

bool names_a_file(const std::string& wanted) {
  std::error_code absent;
  return std::filesystem::is_regular_file(wanted, absent) || is_pipe(wanted);
}

std::vector<Region> choose_regions(const std::string& wanted, const Named<Index>& contig_lengths) {
  std::vector<Region> regions;
  if (wanted.empty()) {
    for (const auto& [contig, length] : contig_lengths)
      regions.push_back({contig, contig, {0, length}});
  } else if (names_a_file(wanted)) {
    regions = read_bed(wanted, contig_lengths);
  } else {
    for (const std::string& text : split_trimmed(wanted, " ;")) {
      if (!text.empty()) regions.push_back(parse_region(text, contig_lengths));
    }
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

}  // namespace adata::smf
