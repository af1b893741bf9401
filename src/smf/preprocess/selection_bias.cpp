#include "smf/preprocess/selection_bias.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"

namespace adata::smf {
namespace {

constexpr double kLargestHarmlessShift = 0.04;
/// That a run without selection gets a warning.
constexpr double kChanceOfFalseAlarm = 0.001;

/// How the calls at one site divide between used and lost reads, summed over samples.
struct Split {
  numeric::Tally all;
  numeric::Tally used;
  /// The used calls that would be modified if each sample had lost its reads at random. Samples
  /// that differ, and lose different numbers of reads, thus show no shift.
  double expected = 0;

  void add_sample(numeric::Tally its_all, numeric::Tally its_used) {
    all += its_all;
    used += its_used;
    if (its_used.calls > 0) expected += its_used.calls * its_all.share();
  }

  /// Of the modified share; 0 without used calls.
  double shift() const { return used.calls > 0 ? used.share() - expected / used.calls : 0; }

  /// Of so large a shift in a random draw from each sample. The binomial with the draws' mean rate
  /// overstates it (Hoeffding 1956), the less the smaller they are, so the smaller side is drawn.
  double chance() const {
    const numeric::Tally lost = all - used;
    const bool draws_lost = lost.calls < used.calls;
    const numeric::Tally draw = draws_lost ? lost : used;
    const double rate = (draws_lost ? all.ones - expected : expected) / draw.calls;
    return 2 * std::min(numeric::chance_of_at_most(draw, rate),
                        numeric::chance_of_at_least(draw, rate));
  }
};

/// Each sample's reads, as positions in their group.
using Samples = std::map<std::string, std::vector<Index>>;

struct Shift {
  double size;
  std::string description;
};

/// The search of one group's sites.
struct SelectionCheck {
  const Experiment& experiment;
  const ReadGroup& group;
  const GroupCalls& calls;
  const std::vector<Filter>& filters;
  std::vector<Index> sites;
  Samples samples{};

  /// For each of `sites`, when the reads of `some` are put through `applied`.
  std::vector<Split> splits(const Samples& some, std::span<const Filter> applied) const {
    std::vector<Split> sums(sites.size());
    for (const auto& sample : some) {
      std::vector<Index> used = sample.second;
      for (const Filter& filter : applied)
        std::erase_if(used, [&](Index read) { return filter.passes[group.rows[read]] == 0; });
      const auto all = calls.calls.site_counts(sample.second);
      const auto left = used == sample.second ? all : calls.calls.site_counts(used);
      for (std::size_t i = 0; i < sites.size(); ++i) {
        sums[i].add_sample(numeric::Tally::of(all.modified[sites[i]], all.called[sites[i]]),
                           numeric::Tally::of(left.modified[sites[i]], left.called[sites[i]]));
      }
    }
    return sums;
  }

  /// Adds the largest shift in `some` that is less likely than `chance`, under the filter that
  /// alone moves its site furthest the same way. False if there is none.
  bool find(const Samples& some, double chance,
            std::map<const Filter*, std::vector<Shift>>& found) const {
    const std::vector<Split> all = splits(some, filters);
    double size = kLargestHarmlessShift;
    std::size_t at = all.size();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (std::abs(all[i].shift()) <= size || all[i].chance() >= chance) continue;
      size = std::abs(all[i].shift());
      at = i;
    }
    if (at == all.size()) return false;

    std::vector<double> own_shifts;
    own_shifts.reserve(filters.size());
    for (const Filter& filter : filters)
      own_shifts.push_back(splits(some, {&filter, 1})[at].shift() * all[at].shift());
    const std::string name = experiment.name_of_position(group, calls.offsets[sites[at]]);
    const double used = all[at].used.share();
    found[&filters[std::ranges::max_element(own_shifts) - own_shifts.begin()]].push_back(
        {size, fmt::format("in {} on {}, {} is modified in {:.0f}% of the used reads, but in "
                           "{:.0f}% of all with a "
                           "call there",
                           some.size() == 1 ? some.begin()->first
                                            : counted(std::ssize(some), "sample") + " together",
                           group.name, name, 100 * used, 100 * (used - all[at].shift()))});
    return true;
  }
};

}  // namespace

void warn_of_selection(const Experiment& experiment, const ReadCalls& calls, SiteFlags sites,
                       const std::vector<Filter>& filters, const RowFlags& copies,
                       Summary& summary) {
  std::vector<SelectionCheck> checks;
  std::size_t tests = 0;
  for (std::size_t i = 0; i < experiment.groups.size(); ++i) {
    SelectionCheck check{experiment, experiment.groups[i], calls.groups[i], filters,
                         calls.groups[i].valid_sites(sites)};
    for (const Index row : check.group.rows) {
      if (copies[row] == 0)
        check.samples[experiment.samples[row]].push_back(experiment.reads[row].number);
    }
    tests += check.sites.size() * (check.samples.size() > 1 ? check.samples.size() + 1 : 1);
    const auto loses_reads = [&](const Filter& filter) {
      return std::ranges::any_of(check.group.rows,
                                 [&](Index row) { return filter.passes[row] == 0; });
    };
    if (std::ranges::any_of(filters, loses_reads)) checks.push_back(std::move(check));
  }

  const double chance = kChanceOfFalseAlarm / static_cast<double>(std::max<std::size_t>(tests, 1));
  std::map<const Filter*, std::vector<Shift>> by_cause;
  for (const SelectionCheck& check : checks) {
    bool any = false;
    for (const auto& sample : check.samples) any |= check.find({sample}, chance, by_cause);
    // Small samples may each be shifted too little to tell.
    if (!any && check.samples.size() > 1) check.find(check.samples, chance, by_cause);
  }
  for (const auto& [filter, shifts] : by_cause) {
    const std::string others = shifts.size() > 1 ? fmt::format(" (the largest of {} such shifts)",
                                                               with_commas(std::ssize(shifts)))
                                                 : "";
    summary.warn(Code::Doubtful, filter->name,
                 fmt::format("this filter shifts occupancy: {}{}; see {}",
                             std::ranges::max(shifts, {}, &Shift::size).description, others,
                             filter->option));
  }
}

}  // namespace adata::smf
