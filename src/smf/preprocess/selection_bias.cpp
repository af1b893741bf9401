#include "smf/preprocess/selection_bias.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "numeric/binomial.hpp"

namespace adata::smf {
namespace {

constexpr double kLargestHarmlessShift = 0.04;
/// That a run without selection gets a warning.
constexpr double kChanceOfFalseAlarm = 0.001;

/// One sample's reads in one group, as positions in the group.
struct SampleReads {
  std::string sample;
  std::size_t group = 0;
  std::vector<Index> reads;
};

/// The modified share at one site, among all reads and among those that pass.
struct Shift {
  const SampleReads* of = nullptr;
  Index site = 0;
  double all = 0;
  double used = 0;

  double size() const { return std::abs(used - all); }
};

/// Of so extreme a count in a random draw from the reads. The binomial overstates it, the less the
/// smaller the draw is, so the smaller of the two sides is taken for the draw.
double chance_of_split(SiteTally all, SiteTally used) {
  const SiteTally lost{all.called - used.called, all.modified - used.modified};
  const SiteTally draw = lost.called < used.called ? lost : used;
  return 2 * std::min(numeric::chance_of_at_most(draw.modified, draw.called, all.share()),
                      numeric::chance_of_at_least(draw.modified, draw.called, all.share()));
}

class SelectionCheck {
 public:
  SelectionCheck(const Experiment& experiment, const ReadCalls& calls,
                 const std::vector<Filter>& filters)
      : experiment_(experiment), calls_(calls), filters_(filters) {}

  std::optional<Shift> largest_shift(const SampleReads& sample, const std::vector<Index>& sites,
                                     double chance) const {
    std::vector<Index> used = sample.reads;
    std::erase_if(used, [&](Index read) {
      return std::ranges::any_of(filters_,
                                 [&](const Filter& filter) { return fails(filter, sample, read); });
    });
    if (used.size() == sample.reads.size()) return std::nullopt;
    const numeric::BinaryCalls& calls = calls_.groups[sample.group].calls;
    const auto before = calls.site_counts(sample.reads);
    const auto after = calls.site_counts(used);
    std::optional<Shift> largest;
    for (const Index site : sites) {
      const SiteTally all{before.called[site], before.modified[site]};
      const SiteTally left{after.called[site], after.modified[site]};
      const Shift shift{&sample, site, all.share(), left.share()};
      if (shift.size() > (largest ? largest->size() : kLargestHarmlessShift) &&
          chance_of_split(all, left) < chance)
        largest = shift;
    }
    return largest;
  }

  /// The filter that alone moves the site furthest in the same direction.
  const Filter& cause_of(const Shift& shift) const {
    return *std::ranges::max_element(filters_, {}, [&](const Filter& filter) {
      SiteTally left;
      for (const Index read : shift.of->reads) {
        if (!fails(filter, *shift.of, read))
          left.add(calls_.groups[shift.of->group].calls.at(read, shift.site));
      }
      return (left.share() - shift.all) * (shift.used - shift.all);
    });
  }

  std::string describe(const Shift& shift) const {
    const ReadGroup& group = experiment_.groups[shift.of->group];
    const Index column = group.columns.begin + calls_.groups[shift.of->group].offsets[shift.site];
    const Values name = to_text(experiment_.column_names->read_rows({column, column + 1}));
    return fmt::format(
        "in {} on {}, {} is modified in {:.0f}% of the used reads, but in {:.0f}% of all with a "
        "call there",
        shift.of->sample, group.name, name.strings().front(), 100 * shift.used, 100 * shift.all);
  }

 private:
  bool fails(const Filter& filter, const SampleReads& sample, Index read) const {
    return filter.passes[experiment_.groups[sample.group].rows[read]] == 0;
  }

  const Experiment& experiment_;
  const ReadCalls& calls_;
  const std::vector<Filter>& filters_;
};

}  // namespace

void warn_of_selection(const Experiment& experiment, const ReadCalls& calls, SiteFlags sites,
                       const std::vector<Filter>& filters, const RowFlags& copies,
                       Summary& summary) {
  const std::vector<std::string>& names = experiment.samples;
  std::vector<SampleReads> samples;
  std::vector<std::vector<Index>> tested;
  Index tests = 0;
  for (std::size_t i = 0; i < experiment.groups.size(); ++i) {
    tested.push_back(calls.groups[i].valid_sites(sites));
    std::map<std::string, std::vector<Index>> by_sample;
    for (const Index row : experiment.groups[i].rows) {
      if (copies[row] == 0) by_sample[names[row]].push_back(experiment.reads[row].number);
    }
    for (auto& [name, reads] : by_sample) samples.push_back({name, i, std::move(reads)});
    tests += std::ssize(by_sample) * std::ssize(tested.back());
  }

  const SelectionCheck check(experiment, calls, filters);
  const double chance = kChanceOfFalseAlarm / static_cast<double>(std::max<Index>(tests, 1));
  std::map<const Filter*, std::vector<Shift>> by_cause;
  for (const SampleReads& sample : samples) {
    if (const auto shift = check.largest_shift(sample, tested[sample.group], chance))
      by_cause[&check.cause_of(*shift)].push_back(*shift);
  }
  for (const auto& [filter, shifts] : by_cause) {
    const std::string others = shifts.size() > 1 ? fmt::format(" (the largest of {} such shifts)",
                                                               with_commas(std::ssize(shifts)))
                                                 : "";
    summary.warn(Code::Doubtful, filter->name,
                 fmt::format("this filter shifts occupancy: {}{}; see {}",
                             check.describe(std::ranges::max(shifts, {}, &Shift::size)), others,
                             filter->option));
  }
}

}  // namespace adata::smf
