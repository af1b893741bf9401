#include "smf/decoder/motif_evidence.hpp"

#include <algorithm>
#include <cmath>

namespace adata::smf {
namespace {

/// A factor is told from the edge of a nucleosome only if these bases beside its motif are free.
constexpr Index kFreeBeside = 6;

// About how often each holds of a stretch of 30 bases anywhere in chromatin. Dividing a posterior
// by these leaves a likelihood, which a site's own shares can then weigh.
constexpr double kUsuallyFree = 0.12;
constexpr double kUsuallyAtEdge = 0.12;
constexpr double kUsuallyInNucleosome = 0.8;
constexpr double kUsuallyBoundIfFree = 0.3;

/// No model is right about more than 9,999 molecules in 10,000.
double doubted(double posterior) { return std::clamp(posterior, 1e-4, 1 - 1e-4); }

}  // namespace

MotifEvidence evidence_at(Range motif, Range span, const Chances& chances,
                          const CallEvidence& evidence) {
  const Index calls = evidence.calls_within(motif);
  if (calls == 0) return {};
  const auto place_of = [&](Index base) {
    return std::clamp(base, span.begin, span.end - 1) - span.begin;
  };
  const auto nucleosome_at = [&](Index base) -> double {
    return 1 - chances.values[place_of(base)] -
           chances.short_protected[place_of(base) / numeric::kStepBases];
  };
  double accessible = 0;
  double nucleosome = 0;
  for (Index base = motif.begin; base < motif.end; ++base) {
    accessible += chances.values[place_of(base)] / static_cast<double>(motif.size());
    nucleosome += nucleosome_at(base) / static_cast<double>(motif.size());
  }
  double crowded = 0;
  for (Index base = motif.begin - kFreeBeside; base < motif.end + kFreeBeside; ++base)
    crowded = std::max(crowded, nucleosome_at(base));

  const double if_bound = std::exp(std::clamp(-evidence.within(motif), -20.0, 20.0));
  const double free =
      doubted(1 - crowded) / kUsuallyFree / std::lerp(1.0, if_bound, kUsuallyBoundIfFree);
  return {static_cast<std::int32_t>(calls),
          {free * if_bound, free, doubted(std::min(accessible, crowded)) / kUsuallyAtEdge,
           doubted(nucleosome) / kUsuallyInNucleosome}};
}

}  // namespace adata::smf
