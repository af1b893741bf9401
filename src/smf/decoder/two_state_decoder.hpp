#pragma once

#include <optional>

#include "smf/decoder/decoder.hpp"

namespace adata::smf {

/// The hidden Markov model whose states have geometric lengths, counted in sites or in bases. Its
/// fits also tell whether calls show two states at all.
class TwoStateDecoder : public Decoder {
 public:
  /// The options also say where fitting starts.
  TwoStateDecoder(TransitionModel kind, std::vector<SiteType> types, const HmmOptions& options);

  /// Where fitting to reads like these begins.
  ModelPtr starting_model(std::span<const CalledRead> reads) const;

  /// Nothing unless the calls show two states.
  std::optional<FittedModel> fit(std::span<const CalledRead> reads, const Model& start,
                                 Task& task) const;

  /// Like `fit`, but keeps the state lengths of `shared`, and fits only the chances of a modified
  /// call.
  std::optional<FittedModel> adapt(std::span<const CalledRead> reads, const Model& shared,
                                   Task& task) const;

  /// Whether one state explains the calls far better than `model`, which was fitted to other reads.
  static bool contradicts(std::span<const CalledRead> reads, const Model& model, Task& task);

  ModelPtr model_of(numeric::HmmModel hmm) const;
  static const numeric::HmmModel& hmm_of(const Model& model);

  TransitionModel kind() const override { return kind_; }
  ModelPtr restore(const ModelParameters& parameters) const override;
  std::vector<DecodedRead> decode(std::span<const ReadToDecode> reads) const override;
  std::vector<std::vector<float>> posteriors(std::span<const ReadToDecode> reads) const override;

 private:
  bool by_distance() const { return kind_ == TransitionModel::Distance; }

  std::optional<FittedModel> baum_welch(std::span<const CalledRead> reads, const Model& start,
                                        const numeric::HmmFitOptions& options, Task& task) const;

  TransitionModel kind_;
  std::vector<SiteType> types_;
  bool viterbi_;
  float least_posterior_;
  /// Its chances of leaving are for each site, whatever its transitions.
  numeric::HmmModel start_;
};

/// The kind of two-state model that goes with a kind of decoder.
inline TransitionModel two_state_kind(TransitionModel kind) {
  return kind == TransitionModel::Site ? kind : TransitionModel::Distance;
}

}  // namespace adata::smf
