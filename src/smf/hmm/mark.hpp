#pragma once

#include "smf/decoder/length_decoder.hpp"
#include "smf/model/calls.hpp"
#include "smf/model/footprints.hpp"

// A mark is what one kind of model reads: the enzyme's work, or the cell's own CpG methylation.
namespace adata::smf {

class MarkCalls {
 public:
  /// `with_gcg` counts the sites in GCG as the first type's.
  MarkCalls(PreprocessedPtr experiment, std::vector<SiteType> types, Task& task,
            bool with_gcg = false);

  const Preprocessed& experiment() const { return *experiment_; }
  const std::vector<SiteType>& types() const { return types_; }

  /// The channel of a site with this context, if the mark reads such sites beyond the blocks.
  /// It never reads GCG there, where CpG may well be methylated.
  std::optional<std::uint8_t> channel_of(int context) const { return channels_[context]; }

  /// The site type, or "Combined".
  std::string label() const;

  CalledRead read(Index row) const;

  /// Those of the rows that are in a cohort and have a call.
  std::vector<Index> with_calls(std::vector<Index> rows) const;

  /// The calls of those, in the order that decoders like.
  std::vector<CalledRead> reads(std::vector<Index> rows) const;

  /// Offsets in a row's block, from its first call to its last. Empty unless it is in a cohort.
  Range span(Index row) const { return spans_[row]; }
  Index reads_with_calls() const;

  /// The parts of a row's span that were sequenced: one, or two for mates with a gap between them.
  std::vector<Range> parts(Index row) const;

 private:
  PreprocessedPtr experiment_;
  std::vector<SiteType> types_;
  ContextChannels channels_;
  /// For each group.
  std::vector<CalledSites> sites_;
  std::vector<numeric::BinaryCalls> calls_;
  std::vector<Range> spans_;
};

/// The model that one cohort is decoded with. It is not used unless it has states.
struct CohortModel : ModelOrigin {
  ModelPtr model;
};

struct MarkModels {
  DecoderPtr decoder;
  /// One for each cohort.
  std::vector<CohortModel> models;
};

/// The calls with their models, ready to be decoded.
class Mark : public MarkCalls, public MarkModels {
 public:
  Mark(MarkCalls calls, MarkModels fitted);

  /// Whether a row has a span, and a model with states.
  bool is_decoded(Index row) const { return model_of_row_[row] != nullptr; }

  struct Batch {
    std::vector<Index> rows;
    std::vector<ReadToDecode> reads;
  };

  /// The decoded rows among these.
  Batch batch(Range rows) const;

 private:
  std::vector<const Model*> model_of_row_;
};

using MarkPtr = std::shared_ptr<const Mark>;

}  // namespace adata::smf
