#pragma once

#include <array>
#include <span>
#include <vector>

// The shares of molecules in each state at a motif, where each molecule's state is in doubt.
namespace adata::numeric {

/// Where no nucleosome is near, a motif is bound or free. Beside one it is at its edge, and without
/// that state the molecules there would pass for bound.
enum MotifState { kBound, kFree, kAtEdge, kNucleosome };
/// A number for each state: shares, posteriors, or likelihoods up to a common factor.
using ByMotifState = std::array<double, 4>;

/// The likeliest shares, as if `prior_molecules` more were known to be in each state. That
/// must be above zero.
ByMotifState likeliest_shares(std::span<const ByMotifState> likelihoods, double prior_molecules);

ByMotifState posterior_of(const ByMotifState& likelihood, const ByMotifState& shares);

/// The likelihood of the share of molecules in one state, with the other states in their
/// likeliest ratios.
class ShareCurve {
 public:
  ShareCurve(std::span<const ByMotifState> likelihoods, const ByMotifState& shares,
             MotifState state);

  /// NaN without molecules.
  double likeliest() const { return likeliest_; }
  /// The shares that a test of the likelihood ratio keeps at the 5% level.
  std::array<double, 2> interval() const;

  /// The p-value of that test, for whether the molecules of both have one share.
  static double chance_of_difference(const ShareCurve& first, const ShareCurve& second);

 private:
  double log_likelihood(double share) const;
  void maximise();

  /// For each molecule, its likelihood in the state over the sum of that and of its likelihood in
  /// the others.
  std::vector<double> leanings_;
  double likeliest_ = 0;
};

}  // namespace adata::numeric
