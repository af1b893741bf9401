#include "adata/smf/raw/base_mods.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "adata/smf/sites.hpp"

namespace adata::smf {
namespace {

/// One `;`-separated part of MM, such as "C+mh?,2,0".
struct ModGroup {
  char base;
  bool opposite;
  /// For each of its codes, whether it is a chosen one.
  std::vector<bool> chosen;
  /// Whether the bases that it does not list are unmodified, rather than unknown.
  bool implicit;
  std::string_view skips;
};

std::optional<ModGroup> parse_group(std::string_view text,
                                    const std::vector<std::string>& chosen_codes) {
  const std::string_view head = text.substr(0, text.find(','));
  if (head.size() < 3 || std::string_view("ACGTUN").find(head[0]) == std::string_view::npos ||
      (head[1] != '+' && head[1] != '-')) {
    return std::nullopt;
  }
  ModGroup group{head[0] == 'U' ? 'T' : head[0],
                 head[1] == '-',
                 {},
                 !head.ends_with('?'),
                 text.substr(head.size())};
  std::string_view codes = head.substr(2);
  if (codes.ends_with('?') || codes.ends_with('.')) codes.remove_suffix(1);
  const auto all_are = [&](int (*is_kind)(int)) {
    return std::ranges::all_of(codes, [&](unsigned char c) { return is_kind(c) != 0; });
  };
  const bool is_number = all_are(::isdigit);
  if (codes.empty() || (!is_number && !all_are(::isalpha))) return std::nullopt;
  for (const std::size_t step = is_number ? codes.size() : 1; !codes.empty();
       codes.remove_prefix(step)) {
    group.chosen.push_back(std::ranges::count(chosen_codes, codes.substr(0, step)) > 0);
  }
  return group;
}

/// The positions in SEQ of the group's base, in the order sequenced.
std::vector<std::uint32_t> occurrences(char base, std::string_view sequence, bool reversed) {
  const char stored = reversed ? complement(base) : base;
  std::vector<std::uint32_t> positions(sequence.size() + 1);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < sequence.size(); ++i) {
    positions[count] = i;
    count +=
        static_cast<std::size_t>(base == 'N') | static_cast<std::size_t>(sequence[i] == stored);
  }
  positions.resize(count);
  if (reversed) std::ranges::reverse(positions);
  return positions;
}

void add_probability(Call& call, unsigned more) {
  call = std::min<unsigned>((call == kNoCall ? 0 : call) + more, kCertain);
}

/// Takes the group's values off the front of `ml`. False if they or the skips do not fit.
bool apply_group(const ModGroup& group, const std::vector<std::uint32_t>& positions,
                 std::span<const std::uint8_t>& ml, std::vector<Call>& calls) {
  const bool any_chosen = std::ranges::count(group.chosen, true) > 0;
  if (any_chosen && group.implicit) {
    for (const std::uint32_t position : positions) add_probability(calls[position], 0);
  }
  const char* const end = group.skips.data() + group.skips.size();
  std::size_t next = 0;
  for (const char* at = group.skips.data(); at != end; ++next) {
    std::uint32_t skip = 0;
    const auto parsed = std::from_chars(at + 1, end, skip);
    next += skip;
    if (*at != ',' || parsed.ec != std::errc() || next >= positions.size() ||
        ml.size() < group.chosen.size())
      return false;
    for (std::size_t code = 0; code < group.chosen.size(); ++code) {
      if (group.chosen[code]) add_probability(calls[positions[next]], 2U * ml[code] + 1);
    }
    ml = ml.subspan(group.chosen.size());
    at = parsed.ptr;
  }
  return true;
}

}  // namespace

std::optional<BaseMods> decode_base_mods(std::string_view mm, std::span<const std::uint8_t> ml,
                                         std::string_view sequence, bool reversed,
                                         const std::vector<std::string>& chosen_codes) {
  constexpr int kMostGroups = 256;  // Each takes a pass over the read.
  BaseMods mods{std::vector<Call>(sequence.size(), kNoCall)};
  bool any_chosen = false;
  for (int groups = 1; !mm.empty(); ++groups) {
    const std::string_view text = mm.substr(0, mm.find(';'));
    mm.remove_prefix(std::min(text.size() + 1, mm.size()));
    const std::optional<ModGroup> group = parse_group(text, chosen_codes);
    if (!group || groups > kMostGroups ||
        !apply_group(*group, occurrences(group->base, sequence, reversed), ml, mods.calls)) {
      return std::nullopt;
    }
    if (std::ranges::count(group->chosen, true) == 0) continue;
    any_chosen = true;
    const char modified = group->opposite ? complement(group->base) : group->base;
    mods.on_a |= modified == 'A';
    mods.on_c |= modified == 'C';
    mods.on_opposite_a |= group->opposite && modified == 'A';
    mods.on_opposite_c |= group->opposite && modified == 'C';
  }
  if (!ml.empty()) return std::nullopt;
  if (!any_chosen) mods.calls.clear();
  return mods;
}

}  // namespace adata::smf
