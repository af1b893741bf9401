#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "adata/ordered_queue.hpp"
#include "numeric/hmm/hmm.hpp"
#include "numeric/hmm/kernel.hpp"

namespace adata::numeric {
namespace {

/// The expected fate of one state across one length of gap.
struct Crossing {
  double stayed = 0;
  double left = 0;
};

struct GapCounts {
  double bases = 0;
  /// From the accessible state, and from the protected one.
  std::array<Crossing, 2> from{};
};

struct Expectation {
  double log_likelihood = 0;
  double start_accessible = 0;
  std::vector<double> accessible;
  std::vector<GapCounts> gaps;

  void add(const lanes::Counts& counts) {
    const auto sum = [](const lanes::Numbers& all) {
      return std::accumulate(all.begin(), all.end(), 0.0);
    };
    log_likelihood += sum(counts.log_likelihood);
    start_accessible += sum(counts.start_accessible);
    for (std::size_t i = 0; i < accessible.size(); ++i) accessible[i] += sum(counts.accessible[i]);
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      for (std::size_t state = 0; state < 2; ++state) {
        gaps[i].from[state].stayed += sum(counts.crossings[i][2 * state]);
        gaps[i].from[state].left += sum(counts.crossings[i][2 * state + 1]);
      }
    }
  }
};

/// The reads, laid out once for all iterations. Those of a batch go along their sites in step, so
/// that they cross each gap together.
class TrainingSet {
 public:
  TrainingSet(std::span<const HmmRead> reads, const HmmModel& model)
      : by_distance_(model.transitions == Transitions::Distance),
        symbols_(2 * model.emissions.size()) {
    while (!reads.empty()) {
      Range sites = reads.front().called();
      std::size_t size = 1;
      for (; size < std::min(lanes::kWidth, reads.size()); ++size) {
        const Range own = reads[size].called();
        if (&reads[size].sites() != &reads.front().sites() || own.begin > sites.end) break;
        sites = {std::min(sites.begin, own.begin), std::max(sites.end, own.end)};
      }
      add_batch(reads.first(size), sites);
      reads = reads.subspan(size);
    }
  }

  /// How often each symbol occurs.
  const std::vector<double>& symbols() const { return symbols_; }

  Expectation expect(const HmmModel& model, Task& task) const {
    constexpr std::size_t kBatchesPerJob = 8;
    Expectation total{.accessible = std::vector<double>(symbols_.size()),
                      .gaps = std::vector<GapCounts>(gaps_.size())};
    lanes::Models models;
    for (std::size_t lane = 0; lane < lanes::kWidth; ++lane) models.set(lane, model);
    models.reach.resize(gaps_.size());
    for (const auto& [bases, number] : gaps_) {
      total.gaps[number].bases = static_cast<double>(bases);
      models.reach[number] = model.reach(static_cast<double>(bases));
    }
    OrderedQueue queue(task);
    for (std::size_t first = 0; first < batches_.size(); first += kBatchesPerJob) {
      queue.submit([&, first]() -> OrderedQueue::Finish {
        lanes::Counts counts;
        counts.accessible.resize(symbols_.size());
        counts.crossings.resize(gaps_.size());
        Buffer<lanes::Numbers> posterior;
        for (std::size_t i = first; i < std::min(first + kBatchesPerJob, batches_.size()); ++i)
          lanes::smooth(batches_[i], models, posterior, &counts);
        return [&total, counts = std::move(counts)] { total.add(counts); };
      });
    }
    queue.drain();
    return total;
  }

 private:
  void add_batch(std::span<const HmmRead> reads, Range sites) {
    std::vector<lanes::Column>& steps = batches_.emplace_back(sites.size());
    const std::vector<Index>& positions = reads.front().sites().positions;
    for (Index site = sites.begin + 1; by_distance_ && site < sites.end; ++site) {
      const auto next = static_cast<std::uint32_t>(gaps_.size());
      steps[site - sites.begin].gap =
          gaps_.try_emplace(positions[site] - positions[site - 1], next).first->second;
    }
    for (std::size_t lane = 0; lane < reads.size(); ++lane) {
      const HmmRead read = reads[lane];
      int before = -1;
      for (Index site = read.called().begin; site < read.called().end; ++site) {
        const int symbol = read.symbol(site);
        const bool linked = by_distance_ || (symbol >= 0 && before >= 0);
        const int role = site == read.called().begin ? lanes::kFirst : linked ? lanes::kLinked : 0;
        steps[site - sites.begin].codes[lane] = static_cast<std::uint8_t>(role | (symbol + 1));
        if (symbol >= 0) ++symbols_[symbol];
        before = symbol;
      }
    }
  }

  bool by_distance_;
  std::vector<double> symbols_;
  /// The number of each length of gap.
  std::map<Index, std::uint32_t> gaps_{{1, 0}};
  std::vector<std::vector<lanes::Column>> batches_;
};

double share_of(double part, double rest) {
  constexpr double kPseudocount = 1e-8;
  // Rounding can leave an expected count a little under zero.
  const double own = std::max(part, 0.0) + kPseudocount;
  return own / (own + std::max(rest, 0.0) + kPseudocount);
}

double crossing_likelihood(const HmmModel& model, const std::vector<GapCounts>& gaps) {
  const std::array leave{model.leave_accessible, model.leave_protected};
  double sum = 0;
  for (const GapCounts& gap : gaps) {
    const double reach = model.reach(gap.bases);
    for (std::size_t state = 0; state < 2; ++state) {
      sum += gap.from[state].left * std::log(reach * leave[state]) +
             gap.from[state].stayed * std::log1p(-reach * leave[state]);
    }
  }
  return sum;
}

/// A step of Fisher scoring for the logarithms of the two chances of leaving.
std::array<double, 2> scoring_step(const HmmModel& model, const std::vector<GapCounts>& gaps) {
  const std::array leave{model.leave_accessible, model.leave_protected};
  const double mixing = leave[0] + leave[1];
  std::array<double, 2> score{};
  // The ridge keeps it invertible when the reads say nothing of one state.
  std::array<double, 2> information{1e-6, 1e-6};
  double shared = 0;
  for (const GapCounts& gap : gaps) {
    const double reach = model.reach(gap.bases);
    const double slope = (gap.bases * std::pow(1 - mixing, gap.bases - 1) - reach) / mixing;
    for (std::size_t state = 0; state < 2; ++state) {
      const double chance = reach * leave[state];
      const double trials = gap.from[state].stayed + gap.from[state].left;
      const double variance = chance * (1 - chance);
      std::array gradient{leave[state] * slope * leave[0], leave[state] * slope * leave[1]};
      gradient[state] += chance;
      for (std::size_t i = 0; i < 2; ++i) {
        score[i] += (gap.from[state].left - trials * chance) / variance * gradient[i];
        information[i] += trials / variance * gradient[i] * gradient[i];
      }
      shared += trials / variance * gradient[0] * gradient[1];
    }
  }
  const double determinant = information[0] * information[1] - shared * shared;
  if (!(determinant > 0)) return {};
  return {(information[1] * score[0] - shared * score[1]) / determinant,
          (information[0] * score[1] - shared * score[0]) / determinant};
}

/// Gaps of many lengths leave no closed form. Counting a transition at each base has one, but takes
/// many times the iterations, as most of those bases are never seen.
void fit_rates(HmmModel& model, const std::vector<GapCounts>& gaps) {
  constexpr int kTries = 8;
  double best = crossing_likelihood(model, gaps);
  double damping = 1;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const auto [first, second] = scoring_step(model, gaps);
    const double size = std::max(std::abs(first), std::abs(second));
    if (size < 1e-6) return;
    HmmModel next = model;
    next.leave_accessible *= std::exp(first * damping / std::max(size, 1.0));
    next.leave_protected *= std::exp(second * damping / std::max(size, 1.0));
    next = next.normalised();
    if (const double reached = crossing_likelihood(next, gaps); reached >= best) {
      best = reached;
      model = std::move(next);
    } else {
      damping /= 2;
    }
  }
}

void update_transitions(HmmModel& model, Expectation counts, double reads) {
  const double start_protected = reads - counts.start_accessible;
  if (model.transitions == Transitions::Distance) {
    // To begin in equilibrium is to have crossed an endless gap.
    constexpr double kEndless = 1e18;
    counts.gaps.push_back({kEndless, {Crossing{counts.start_accessible, start_protected}}});
    fit_rates(model, counts.gaps);
    return;
  }
  const auto& [open, covered] = counts.gaps.front().from;
  model.start_accessible = share_of(counts.start_accessible, start_protected);
  model.leave_accessible = share_of(open.left, open.stayed);
  model.leave_protected = share_of(covered.left, covered.stayed);
}

void update_emissions(HmmModel& model, const std::vector<double>& accessible,
                      const std::vector<double>& all) {
  for (std::size_t channel = 0; channel < model.emissions.size(); ++channel) {
    const std::size_t zero = 2 * channel;
    const std::size_t one = zero + 1;
    if (all[zero] + all[one] == 0) continue;
    model.emissions[channel] = {share_of(accessible[one], accessible[zero]),
                                share_of(all[one] - accessible[one], all[zero] - accessible[zero])};
  }
}

}  // namespace

HmmFit fit_hmm(std::span<const HmmRead> reads, const HmmModel& start, const HmmFitOptions& options,
               Task& task) {
  // Fitting stops once the log-likelihood changes by less than this share of itself.
  constexpr double kTolerance = 1e-5;
  HmmFit fit{start.normalised()};
  if (reads.empty()) return fit;
  const TrainingSet training(reads, fit.model);
  for (bool converged = false;
       !converged && std::ssize(fit.log_likelihoods) < options.iterations;) {
    task.check_cancelled();
    const Expectation counts = training.expect(fit.model, task);
    if (!options.emissions_only)
      update_transitions(fit.model, counts, static_cast<double>(reads.size()));
    update_emissions(fit.model, counts.accessible, training.symbols());
    fit.model = fit.model.normalised();

    const double now = counts.log_likelihood;
    converged = !fit.log_likelihoods.empty() && std::abs(now - fit.log_likelihoods.back()) <
                                                    kTolerance * std::max(std::abs(now), 1.0);
    fit.log_likelihoods.push_back(now);
  }
  return fit;
}

}  // namespace adata::numeric
