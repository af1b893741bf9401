#pragma once

#include <memory>

#include "numeric/hmm/hmm.hpp"
#include "numeric/occupancy/mixture.hpp"
#include "smf/model/footprints.hpp"

// Calls in, segments with scores out. Nothing here knows of files, rows or samples, so reads may
// come from a stage or straight from a stream of alignments. All of it is thread-safe.
namespace adata::smf {

/// The positions of some sites, and for each the number of its type among a decoder's types.
using CalledSites = numeric::HmmSites;

/// One read's binary calls. It refers to them and to their sites, which reads need not share.
using CalledRead = numeric::HmmRead;

/// The calls of a read that shares its sites with no other.
struct OwnCalls {
  CalledSites sites;
  numeric::BinaryCalls calls;

  /// It is valid while these stay where they are.
  CalledRead read() const { return {calls, 0, sites}; }
};

/// What a decoder has learned. Only the kind of decoder that made a model can use it.
class Model {
 public:
  virtual ~Model() = default;

  /// All that `Decoder::restore` needs to make it again.
  virtual ModelParameters parameters() const = 0;
};

using ModelPtr = std::shared_ptr<const Model>;

struct FittedModel {
  ModelPtr model;
  /// Before each round of fitting.
  std::vector<double> log_likelihoods;
};

struct ReadToDecode {
  /// It has at least one call.
  CalledRead calls;
  const Model* model;
  /// The bases between its mates, which get no state.
  Range gap;
  /// The bases of any motifs that it is to be judged at.
  std::span<const Range> motifs{};
};

/// A run of bases that are confidently in one state, counted as the sites' positions are.
struct Segment {
  Range bases;
  /// Whether it is the state with more modified calls, and not the protected one.
  bool accessible = false;
  /// Whether it reaches the read's first or last call, or its gap.
  bool touches_end = false;
  Confidence confidence;
};

/// What one read says of one motif.
struct MotifEvidence {
  std::int32_t calls = 0;
  /// The likelihood of all the read's calls in each state, up to a common factor.
  numeric::ByMotifState likelihoods{};
};

struct DecodedRead {
  /// The bases that are more likely accessible than not, however doubtful.
  std::vector<Range> accessible;
  /// Those of each state are in order.
  std::vector<Segment> segments;
  /// How hard the enzyme worked on it, if the model says.
  float activity = NAN;
  /// For each of the read's motifs, if the model knows lengths.
  std::vector<MotifEvidence> motifs;
};

/// One family of models, for the calls at some types of site. Each is fitted in its own way. Every
/// read that it is given must have a call. It is fastest when given many at once, and when reads
/// that share their sites follow each other in order of their first call.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual TransitionModel kind() const = 0;

  /// Takes one model's parameters, or a weighted mean of several. Unsound ones are an Error.
  virtual ModelPtr restore(const ModelParameters& parameters) const = 0;

  /// A read's result does not depend on which others come with it.
  virtual std::vector<DecodedRead> decode(std::span<const ReadToDecode> reads) const = 0;

  /// For each read, P(accessible) at each base from its first call to its last. It is NaN in the
  /// gap, and between the sites if the model says nothing of those bases.
  virtual std::vector<std::vector<float>> posteriors(std::span<const ReadToDecode> reads) const = 0;
};

using DecoderPtr = std::shared_ptr<const Decoder>;

}  // namespace adata::smf
