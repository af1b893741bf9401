#pragma once

#include <deque>

#include "smf/model/chromatin.hpp"
#include "smf/stream/sample_models.hpp"

namespace adata::smf {

/// The molecules of one batch, from their records to their states.
class DecodedBatch {
 public:
  struct Member {
    MateRecords records;
    CalledMolecule molecule;
    std::size_t origin;
    OwnCalls calls;
    const Model* model;
    /// On its axis. The caller may set them before `decode`.
    std::vector<Range> motifs{};
    DecodedRead decoded{};

    /// The stretches of the axis that have a state.
    numeric::Intervals parts() const;
    Chromatin chromatin() const;
  };

  /// Finds the molecules' calls, and counts those that cannot be decoded.
  DecodedBatch(const std::vector<MateRecords>& molecules, const Source& source,
               const Contigs& contigs, const Origins& origins, const SampleModels& models);

  void decode();

  std::deque<Member> members;
  SkipCounts skipped;

 private:
  const Decoder& decoder_;
};

}  // namespace adata::smf
