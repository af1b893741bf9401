#pragma once

#include "adata/task.hpp"
#include "numeric/binary_calls.hpp"
#include "numeric/tally.hpp"

// A hidden Markov model of binary calls with two states: accessible, and protected.
namespace adata::numeric {

enum class Transitions {
  /// One step for each site, however far apart they are.
  Site,
  /// One step for each base. Reads begin in the chain's equilibrium.
  Distance,
};

struct HmmModel {
  /// P(call = 1) in each state.
  struct Emission {
    double accessible = 0.8;
    double covered = 0.2;
  };

  Transitions transitions = Transitions::Site;
  double start_accessible = 0.5;
  /// The chances of changing state in one step.
  double leave_accessible = 0.5;
  double leave_protected = 0.5;
  /// One for each channel, which is a type of site with emissions of its own.
  std::vector<Emission> emissions{Emission{}};

  /// The same model as fitting and decoding need it: nothing is impossible, and the accessible
  /// state is the one with more calls of 1.
  HmmModel normalised() const;

  /// The factor by which a gap of so many bases raises the chances of leaving.
  double reach(double gap) const;

  /// The chance in each state of one of HmmRead's symbols.
  Emission likelihood(int symbol) const;
};

struct HmmSites {
  /// Ascending.
  std::vector<Index> positions;
  /// For each site, its channel.
  std::vector<std::uint8_t> channels;
  /// For each site, its context, which only the model of lengths reads.
  std::vector<std::uint16_t> contexts;
};

/// One row of calls. It refers to the calls and the sites, which must outlive it.
class HmmRead {
 public:
  HmmRead(const BinaryCalls& calls, Index read, const HmmSites& sites);

  const HmmSites& sites() const { return *sites_; }

  /// From the first site with a call to the last; empty if there is none.
  Range called() const { return called_; }

  /// The same in bases.
  Range span() const;

  /// 2 * channel + call, or -1 for no call.
  int symbol(Index site) const {
    const int call = calls_->at(read_, site);
    return call == 0 ? -1 : 2 * sites_->channels[site] + (call + 1) / 2;
  }

  /// Gives `visit` each site that has a call, its channel, and the call as a tally of one.
  template <class Visit>
  void for_each_call(const Visit& visit) const {
    for (Index site = called_.begin; site < called_.end; ++site) {
      if (const int own = symbol(site); own >= 0)
        visit(site, own / 2, Tally{static_cast<double>(own % 2), 1});
    }
  }

 private:
  const BinaryCalls* calls_;
  Index read_;
  const HmmSites* sites_;
  Range called_;
};

struct HmmFitOptions {
  int iterations = 50;
  bool emissions_only = false;
};

struct HmmFit {
  HmmModel model;
  /// Before each update.
  std::vector<double> log_likelihoods;
};

/// Baum-Welch, on all threads. Every read must have a call. Reads that share their sites should
/// follow each other in order of their first call, as neighbours are processed together.
HmmFit fit_hmm(std::span<const HmmRead> reads, const HmmModel& start, const HmmFitOptions& options,
               Task& task);

/// A read with a call, and its normalised model.
struct HmmCase {
  HmmRead read;
  const HmmModel* model;
};

/// P(accessible) at each step from each read's first call to its last: at each site, or under the
/// distance model at each base. The models must have the same transitions and channels.
std::vector<std::vector<float>> hmm_posteriors(std::span<const HmmCase> cases);

/// The likeliest states, 1 for accessible, at each site from the first call to the last.
std::vector<float> hmm_viterbi(const HmmCase& one);

}  // namespace adata::numeric
