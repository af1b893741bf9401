#pragma once

#include "smf/decoder/decoder.hpp"

namespace adata::smf {

/// P(accessible) along a read, from its first call to its last.
struct Chances {
  enum class Form {
    /// At each base.
    Bases,
    /// At each site. A segment reaches from its first site to its last.
    Sites,
    /// At each site, and for the bases that are nearer to it than to another.
    AroundSites,
  };

  Form form;
  std::span<const float> values;
  /// Whether they are the 0s and 1s of one path, and no posteriors.
  bool is_path = false;
  /// For each step of the model of lengths, the chance of a run too short for a nucleosome.
  std::span<const float> short_protected{};
};

/// What each call of a read says for the accessible state, as the logarithm of a likelihood ratio.
class CallEvidence {
 public:
  explicit CallEvidence(Index calls) {
    positions_.reserve(calls);
    totals_.reserve(calls + 1);
  }

  /// In order of position.
  void add(Index position, double log_ratio) {
    positions_.push_back(position);
    totals_.push_back(totals_.back() + log_ratio);
  }

  double within(Range bases) const;
  Index calls_within(Range bases) const;

 private:
  Index calls_before(Index base) const;

  std::vector<Index> positions_;
  std::vector<double> totals_{0};
};

/// Sets NaN at the bases between its mates, in values that run from its first call to its last.
void blank_gap(const ReadToDecode& read, std::span<float> values);

/// Cuts a read into the runs whose state reaches `least_posterior`, which is at least a half.
DecodedRead segments_of(const ReadToDecode& read, const Chances& chances,
                        const CallEvidence& evidence, float least_posterior);

}  // namespace adata::smf
