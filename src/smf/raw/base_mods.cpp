#include "smf/raw/base_mods.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "smf/model/sites.hpp"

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
  /// Whether a chosen code is m or a, the mark of a methyltransferase.
  bool has_methyl = false;

  char modified_base() const { return opposite ? complement(base) : base; }
};

/// The letter that the specification gives a ChEBI number, or else the code itself.
std::string_view as_letter(std::string_view code) {
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Names, 10> kLetters{{{"27551", "m"},
                                                   {"76792", "h"},
                                                   {"76794", "f"},
                                                   {"76793", "c"},
                                                   {"16964", "g"},
                                                   {"80961", "e"},
                                                   {"17477", "b"},
                                                   {"28871", "a"},
                                                   {"44605", "o"},
                                                   {"18107", "n"}}};
  const auto* found = std::ranges::find(kLetters, code, &Names::first);
  return found == kLetters.end() ? code : found->second;
}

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
    const std::string_view code = as_letter(codes.substr(0, step));
    group.chosen.push_back(std::ranges::count(chosen_codes, code, as_letter) > 0);
    group.has_methyl |= group.chosen.back() && (code == "m" || code == "a");
  }
  return group;
}

/// PacBio gives 5hmC for both strands, but 5mC for one. A strand that was not tested for the methyl
/// mark would read as unmethylated, so it gets no calls.
void drop_untested_strands(std::vector<ModGroup>& groups) {
  const auto is_tested = [&](char base, bool opposite) {
    return std::ranges::any_of(groups, [&](const ModGroup& group) {
      return group.has_methyl && group.modified_base() == base && group.opposite == opposite;
    });
  };
  for (ModGroup& group : groups) {
    const char base = group.modified_base();
    if (!is_tested(base, group.opposite) && is_tested(base, !group.opposite))
      group.chosen.assign(group.chosen.size(), false);
  }
}

std::optional<std::vector<ModGroup>> parse_groups(std::string_view mm,
                                                  const std::vector<std::string>& chosen_codes) {
  constexpr std::size_t kMostGroups = 256;  // Each takes a pass over the read.
  std::vector<ModGroup> groups;
  while (!mm.empty()) {
    const std::string_view text = mm.substr(0, mm.find(';'));
    mm.remove_prefix(std::min(text.size() + 1, mm.size()));
    std::optional<ModGroup> group = parse_group(text, chosen_codes);
    if (!group || groups.size() == kMostGroups) return std::nullopt;
    groups.push_back(std::move(*group));
  }
  drop_untested_strands(groups);
  return groups;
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
bool apply_group(const ModGroup& group, const std::vector<std::uint32_t>& positions, Scores& ml,
                 std::vector<Call>& calls) {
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
        (ml && ml->size() < group.chosen.size()))
      return false;
    for (std::size_t code = 0; code < group.chosen.size(); ++code) {
      if (group.chosen[code])
        add_probability(calls[positions[next]], ml ? 2U * (*ml)[code] + 1 : kCertain);
    }
    if (ml) ml = ml->subspan(group.chosen.size());
    at = parsed.ptr;
  }
  return true;
}

}  // namespace

std::optional<BaseMods> decode_base_mods(std::string_view mm, Scores ml, std::string_view sequence,
                                         bool reversed,
                                         const std::vector<std::string>& chosen_codes) {
  const std::optional<std::vector<ModGroup>> groups = parse_groups(mm, chosen_codes);
  if (!groups) return std::nullopt;
  BaseMods mods{std::vector<Call>(sequence.size(), kNoCall)};
  bool any_chosen = false;
  for (const ModGroup& group : *groups) {
    if (!apply_group(group, occurrences(group.base, sequence, reversed), ml, mods.calls))
      return std::nullopt;
    if (std::ranges::count(group.chosen, true) == 0) continue;
    any_chosen = true;
    const bool on_a = group.modified_base() == 'A';
    const bool on_c = group.modified_base() == 'C';
    mods.called |= {on_a, on_c, on_a && group.opposite, on_c && group.opposite};
  }
  if (ml && !ml->empty()) return std::nullopt;
  if (!any_chosen) mods.calls.clear();
  return mods;
}

Buffer<std::int32_t> called_offsets(std::span<const Call> calls) {
  // Without a branch, which the random order of sites would mispredict.
  Buffer<std::int32_t> called(calls.size() + 1);
  std::size_t count = 0;
  for (std::int32_t at = 0; at < std::ssize(calls); ++at) {
    called[count] = at;
    count += static_cast<std::size_t>(calls[at] != kNoCall);
  }
  called.resize(count);
  return called;
}

}  // namespace adata::smf
