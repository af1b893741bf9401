#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <unordered_map>

#include "core/text.hpp"
#include "formats/format.hpp"
#include "model/columns.hpp"
#include "ops/attach/cell_names.hpp"
#include "ops/attach/matching.hpp"
#include "ops/query.hpp"

namespace adata {
namespace {

constexpr const char* kSettleSamples =
    "Name each cell's sample with [[sample_column]], and if the files call the samples otherwise, "
    "give those names in the files' order with [[keys]]";

/// The cells on one side that have the same sample, as far as their names say.
struct CellGroup {
  std::string sample;
  bool is_numbered = false;
  std::string suffix;
  std::vector<std::int32_t> cells;
  /// Of a source's group.
  std::size_t source = 0;
};

struct Cells {
  std::vector<std::string> names;
  std::vector<std::string> barcodes;
  std::vector<std::size_t> group_of;
  std::vector<CellGroup> groups;

  /// `samples`, unless empty, overrides what the names say.
  void add(std::vector<std::string> added, const std::vector<std::string>& samples,
           std::size_t source, bool counterparts_are_numbered) {
    const auto numbered = counterparts_are_numbered && !are_numbered(added)
                              ? std::optional(NumberedCellNames(added))
                              : std::nullopt;
    std::unordered_map<std::string, std::size_t> known;
    std::size_t row = 0;
    for (std::string& name : added) {
      CellName parts = numbered ? numbered->parse(name) : parse_cell_name(name);
      if (!samples.empty()) parts = {parts.barcode, samples[row], false, "", samples[row]};
      const auto [entry, is_new] = known.try_emplace(parts.affixes, groups.size());
      if (is_new) groups.push_back({parts.sample, parts.is_numbered, parts.suffix, {}, source});
      groups[entry->second].cells.push_back(static_cast<std::int32_t>(names.size()));
      group_of.push_back(entry->second);
      names.push_back(std::move(name));
      barcodes.push_back(std::move(parts.barcode));
      ++row;
    }
  }
};

/// As tools rewrite the names of samples: in any case, and with any separator.
std::string plain_sample(std::string_view name) {
  std::string plain = lower_case(name);
  std::ranges::replace_if(
      plain, [](char c) { return c == '-' || c == '.' || c == ' '; }, '_');
  return plain;
}

class CellMatcher {
 public:
  CellMatcher(const Table& obs, const std::vector<AttachSource>& sources,
              const std::string& sample_column)
      : sources_(sources), match_(obs.length(), Selection::kGap) {
    const std::vector<std::string> samples =
        sample_column.empty() ? std::vector<std::string>()
                              : read_texts(column_named(obs, sample_column, "obs"));
    std::vector<std::string> names = read_texts(obs.index);
    const bool wanted_are_numbered = are_numbered(names);
    for (std::size_t i = 0; i < sources.size(); ++i)
      offered_.add(read_texts(sources[i].dataset.obs.index), {}, i, wanted_are_numbered);
    wanted_.add(std::move(names), samples, 0, are_numbered(offered_.names));
    for (std::int32_t cell = 0; cell < std::ssize(offered_.barcodes); ++cell)
      by_barcode_.emplace(offered_.barcodes[cell], cell);
    claimed_by_.resize(offered_.names.size(), Selection::kGap);
    is_settled_.resize(offered_.groups.size());
  }

  Selection match(Summary& summary) {
    const auto named = groups_by_name();
    std::vector<const CellGroup*> unnamed;
    for (const CellGroup& group : wanted_.groups) {
      auto found = named.find(plain_sample(group.sample));
      if (found == named.end() && !sources_.front().key.empty())
        found = named.find(plain_sample(group.suffix));
      if (found == named.end()) {
        unnamed.push_back(&group);
        continue;
      }
      for (const std::size_t own : found->second) is_settled_[own] = true;
      match_group(group, [&](std::size_t own) { return found->second.contains(own); });
      check_named(group, found->second);
    }
    const std::vector<std::int32_t> by_sample = match_;
    for (const CellGroup* group : unnamed)
      match_group(*group, [&](std::size_t own) { return !is_settled_[own]; });
    check_unnamed(unnamed);
    tell(by_sample, summary);
    return {std::move(match_), std::ssize(offered_.names)};
  }

 private:
  /// Each name of a sample, with the sources' groups that answer to it. Keys outrank what the cells
  /// say, and that outranks the files' names.
  std::map<std::string, std::set<std::size_t>> groups_by_name() const {
    std::array<std::map<std::string, std::set<std::size_t>>, 3> ranks;
    std::vector<int> groups_in(sources_.size());
    for (const CellGroup& group : offered_.groups) ++groups_in[group.source];
    for (std::size_t i = 0; i < offered_.groups.size(); ++i) {
      const CellGroup& group = offered_.groups[i];
      const AttachSource& source = sources_[group.source];
      ranks[0][plain_sample(source.key)].insert(i);
      if (!source.key.empty()) continue;
      if (!group.is_numbered || groups_in[group.source] > 1)
        ranks[1][plain_sample(group.sample)].insert(i);
      ranks[2][plain_sample(bare_name_of(source.file))].insert(i);
    }
    ranks[0].merge(ranks[1]);
    ranks[0].merge(ranks[2]);
    ranks[0].erase("");
    // The "-1" that every barcode of a single run has says nothing about a file called 1.loom.
    if (wanted_.groups.size() == 1 && wanted_.groups.front().is_numbered &&
        sources_.front().key.empty() && sources_.size() > 1)
      ranks[0].erase(wanted_.groups.front().sample);
    return ranks[0];
  }

  std::size_t source_of(std::int32_t offered) const {
    return offered_.groups[offered_.group_of[offered]].source;
  }

  std::string describe_offered(std::int32_t cell) const {
    return offered_.names[cell] + " in " + sources_[source_of(cell)].file.string();
  }

  void match_group(const CellGroup& group, const std::function<bool(std::size_t)>& is_eligible) {
    for (const std::int32_t cell : group.cells) {
      const std::string& name = wanted_.names[cell];
      std::vector<std::int32_t> candidates;
      for (auto [at, end] = by_barcode_.equal_range(wanted_.barcodes[cell]); at != end; ++at) {
        if (is_eligible(offered_.group_of[at->second])) candidates.push_back(at->second);
      }
      std::ranges::sort(candidates);
      // Within one file, a name that is the very same settles it.
      const auto is_same = [&](std::int32_t own) { return offered_.names[own] == name; };
      if (std::ranges::any_of(candidates, is_same) &&
          source_of(candidates.front()) == source_of(candidates.back()))
        std::erase_if(candidates, std::not_fn(is_same));
      if (candidates.empty()) continue;
      if (candidates.size() > 1) {
        throw Error(Code::Ambiguous, {{}, "obs"},
                    fmt::format("{} could be {} or {}", name, describe_offered(candidates[0]),
                                describe_offered(candidates[1])),
                    kSettleSamples);
      }
      if (const std::int32_t rival = std::exchange(claimed_by_[candidates[0]], cell);
          rival != Selection::kGap) {
        throw Error(Code::Ambiguous, {{}, "obs"},
                    fmt::format("{} could be {} or {}", describe_offered(candidates[0]),
                                wanted_.names[rival], name),
                    kSettleSamples);
      }
      match_[cell] = candidates[0];
    }
  }

  std::string describe_group(std::size_t offered) const {
    return "those like " + describe_offered(offered_.groups[offered].cells.front());
  }

  /// Samples draw their barcodes from one list, so some agree by chance.
  static bool is_chance(Index overlap, Index smaller_group) {
    constexpr Index kEnoughToJudge = 50;
    return overlap > 0 && smaller_group >= kEnoughToJudge && 10 * overlap < smaller_group;
  }

  Error slight_overlap(const CellGroup& group, Index overlap, std::size_t offered) const {
    return {Code::Unmatched,
            {{}, "obs"},
            fmt::format("the cells like {} share only {} with {}, as two different samples might",
                        wanted_.names[group.cells.front()], counted(overlap, "barcode"),
                        describe_group(offered)),
            kSettleSamples};
  }

  /// A name can be wrong too, as when keys are swapped or samples are counted from 0.
  void check_named(const CellGroup& group, const std::set<std::size_t>& partners) const {
    constexpr Index kEnoughToPrefer = 10;
    std::map<std::size_t, Index> others;
    Index overlap = 0;
    for (const std::int32_t cell : group.cells) {
      overlap += match_[cell] != Selection::kGap ? 1 : 0;
      for (auto [at, end] = by_barcode_.equal_range(wanted_.barcodes[cell]); at != end; ++at)
        ++others[offered_.group_of[at->second]];
    }
    Index offered = 0;
    for (const std::size_t partner : partners)
      offered += std::ssize(offered_.groups[partner].cells);
    const Index smaller = std::min(std::ssize(group.cells), offered);
    for (const auto& [other, shared] : others) {
      if (shared < kEnoughToPrefer || shared <= 2 * overlap || 2 * overlap >= smaller ||
          is_chance(shared, std::ssize(group.cells)))
        continue;
      throw Error(
          Code::Ambiguous, {{}, "obs"},
          fmt::format(
              "by name, the cells like {} are {}; but they share {} with those, and {} with {}",
              wanted_.names[group.cells.front()], describe_group(*partners.begin()),
              counted(overlap, "barcode"), with_commas(shared), describe_group(other)),
          kSettleSamples);
    }
    if (is_chance(overlap, smaller)) throw slight_overlap(group, overlap, *partners.begin());
  }

  /// Whether its barcodes are numbers so close together that any other sample has them too.
  bool counts_its_cells(const CellGroup& offered) const {
    const auto is_small_number = [&](std::int32_t cell) {
      const std::string& barcode = offered_.barcodes[cell];
      std::size_t number = 0;
      const char* end = barcode.data() + barcode.size();
      const auto parsed = std::from_chars(barcode.data(), end, number);
      return parsed.ec == std::errc() && parsed.ptr == end && number <= 4 * offered.cells.size();
    };
    return std::ranges::all_of(offered.cells, is_small_number);
  }

  /// Where no name pairs two groups, the overlap must.
  void check_unnamed(const std::vector<const CellGroup*>& unnamed) const {
    std::map<std::size_t, const CellGroup*> partners;
    for (const CellGroup* group : unnamed) {
      std::map<std::size_t, Index> overlaps;
      for (const std::int32_t cell : group->cells) {
        if (match_[cell] != Selection::kGap) ++overlaps[offered_.group_of[match_[cell]]];
      }
      for (const auto& [own, overlap] : overlaps) {
        const CellGroup& other = offered_.groups[own];
        const std::string& ours = wanted_.names[group->cells.front()];
        if (const auto [partner, is_first] = partners.emplace(own, group); !is_first) {
          throw Error(
              Code::Ambiguous, {{}, "obs"},
              fmt::format("both the cells like {} and those like {} share barcodes with {}",
                          wanted_.names[partner->second->cells.front()], ours, describe_group(own)),
              kSettleSamples);
        }
        const Index smaller = std::min(std::ssize(group->cells), std::ssize(other.cells));
        const auto has_name = [](const CellGroup& side) {
          return !side.sample.empty() && !side.is_numbered;
        };
        const bool names_differ = has_name(*group) && has_name(other);
        if (is_chance(overlap, smaller) || (names_differ && 2 * overlap < smaller))
          throw slight_overlap(*group, overlap, own);
        if (names_differ && counts_its_cells(other)) {
          throw Error(Code::Ambiguous, {{}, "obs"},
                      fmt::format("the cells like {} share only their numbers with {}, as those of "
                                  "any two samples would",
                                  ours, describe_group(own)),
                      kSettleSamples);
        }
      }
    }
  }

  void tell(const std::vector<std::int32_t>& by_sample, Summary& summary) const {
    constexpr std::array kRules{"cells_by_name", "cells_by_sample_and_barcode", "cells_by_barcode"};
    std::array<Index, kRules.size()> counts{};
    std::vector<Index> per_source(sources_.size());
    for (std::size_t cell = 0; cell < match_.size(); ++cell) {
      if (match_[cell] == Selection::kGap) continue;
      ++counts.at(offered_.names[match_[cell]] == wanted_.names[cell] ? 0
                  : by_sample[cell] != Selection::kGap                ? 1
                                                                      : 2);
      ++per_source[source_of(match_[cell])];
    }
    summary.count("matched_cells", counts[0] + counts[1] + counts[2]);
    for (std::size_t rule = 0; rule < kRules.size(); ++rule) {
      if (counts.at(rule) > 0) summary.count(kRules.at(rule), counts.at(rule));
    }
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const std::string share = fmt::format("{} of its {} matched", with_commas(per_source[i]),
                                            counted(sources_[i].dataset.obs.length(), "cell"));
      per_source[i] > 0 ? summary.info(Code::Matched, sources_[i].file.string(), share)
                        : summary.warn(Code::Unmatched, sources_[i].file.string(), share);
    }
  }

  const std::vector<AttachSource>& sources_;
  Cells wanted_;
  Cells offered_;
  std::unordered_multimap<std::string_view, std::int32_t> by_barcode_;
  std::vector<std::int32_t> match_;
  std::vector<std::int32_t> claimed_by_;
  /// For each of the sources' groups, whether a name has paired it.
  std::vector<bool> is_settled_;
};

}  // namespace

Selection match_cells(const Table& obs, const std::vector<AttachSource>& sources,
                      const std::string& sample_column, Summary& summary) {
  Selection cells = CellMatcher(obs, sources, sample_column).match(summary);
  if (cells.sorted_then_ordered().first.size() > 0) return cells;
  throw Error(
      Code::Unmatched, {{}, "obs"},
      fmt::format("no cell matches. It has names such as {}; {} has {}", example_names(*obs.index),
                  sources.front().file.string(), example_names(*sources.front().dataset.obs.index)),
      "Check that the files are of the same samples");
}

}  // namespace adata
