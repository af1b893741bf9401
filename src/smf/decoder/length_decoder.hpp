#pragma once

#include "numeric/lengths/fit_lengths.hpp"
#include "smf/decoder/two_state_decoder.hpp"

namespace adata::smf {

/// The position among `types` of the first that a site with this context has, on its own strand.
std::optional<std::size_t> type_of_context(int context, const std::vector<SiteType>& types);

/// For each context, the position of its type among those that a model reads, if it reads it.
using ContextChannels = std::array<std::optional<std::uint8_t>, numeric::kContexts>;

/// `with_gcg` counts the sites in GCG as the first type's.
ContextChannels channels_of(const std::vector<SiteType>& types, bool with_gcg);

/// GCG shows access only if so few CpG calls are modified that failed conversion explains them.
inline bool is_unmethylated(numeric::Tally cpg) { return cpg.ones <= 0.02 * cpg.calls; }

/// A read's calls in the form that numeric/lengths takes. Its sites must have contexts.
numeric::ContextCalls context_calls(const CalledRead& read);

/// The model that learns the lengths of both states, what the enzyme likes, and how hard it worked
/// on each read. The numbers among its parameters sum it up as a two-state model by distance.
class LengthDecoder : public Decoder {
 public:
  LengthDecoder(std::vector<SiteType> types, const HmmOptions& options);

  /// The same as a two-state model by distance, from which fitting can begin.
  numeric::LengthModel unshaped(const numeric::HmmModel& simple) const;

  ModelPtr model_of(const numeric::LengthFit& fit) const;

  TransitionModel kind() const override { return TransitionModel::Lengths; }
  ModelPtr restore(const ModelParameters& parameters) const override;
  std::vector<DecodedRead> decode(std::span<const ReadToDecode> reads) const override;
  std::vector<std::vector<float>> posteriors(std::span<const ReadToDecode> reads) const override;

 private:
  std::vector<SiteType> types_;
  TwoStateDecoder simple_;
  bool viterbi_;
  float least_posterior_;
  double least_score_;
};

}  // namespace adata::smf
