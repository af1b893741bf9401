#pragma once

#include <cmath>

#include "core/file.hpp"
#include "numeric/lengths/length_model.hpp"
#include "runtime/scratch.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf {

/// A protected run of more bases than this is no factor's, but a nucleosome.
inline constexpr Index kLongestFootprint = numeric::kLongestShort * numeric::kStepBases;

/// How far the calls bear out a stretch of one state.
struct Confidence {
  /// The logarithm of how much likelier its own calls are in its state than in the other.
  float score = NAN;
  /// The mean posterior of its state. NaN on a likeliest path, which has none.
  float posterior = NAN;
  /// The posterior that its middle lies in a protected run too short for a nucleosome. NaN unless
  /// it is a whole footprint, and the model knows lengths.
  float factor_posterior = NAN;
};

/// A stretch of one read that is in one state.
struct Feature {
  Index row = 0;
  /// Offsets in its block, kept narrow as there are millions.
  std::int32_t begin = 0;
  std::int32_t end = 0;
  FeatureGroup group = FeatureGroup::Accessible;
  /// Its position among the classes that come with the features.
  std::int16_t size_class = 0;
  bool merged = false;
  /// Whether it reaches the read's first or last call, or the gap between its mates, and so may be
  /// longer than it seems.
  bool touches_end = false;
  Confidence confidence;

  Range offsets() const { return {begin, end}; }
  static Feature at(Index row, Range offsets) {
    return {row, static_cast<std::int32_t>(offsets.begin), static_cast<std::int32_t>(offsets.end)};
  }
};

/// The features of all rows in order, kept in scratch space. Once filled, any thread may read it.
class FeatureStore {
 public:
  /// Adds the features of all rows before `end_row` that were not added yet.
  void append(std::span<const Feature> features, Index end_row, Scratch& scratch);

  Index size() const { return row_starts_.back(); }
  std::vector<Feature> read(Range positions) const;
  std::vector<Feature> of_rows(Range rows) const {
    return read({row_starts_[rows.begin], row_starts_[rows.end]});
  }

 private:
  struct Piece {
    Range positions;
    Extent bytes;
  };

  std::vector<Index> row_starts_{0};
  std::vector<Piece> pieces_;
};

struct FeatureClass {
  std::string name;
  FeatureGroup group;
  /// The label of the model that finds it. Empty if none does.
  std::string sites;
};

/// A place where more reads of a group have one kind of feature than chance allows.
struct Peak {
  std::string layer;
  std::size_t group = 0;
  /// Empty, unless only this sample shows it and differs from the others there.
  std::string sample;
  Index summit = 0;
  Range offsets;
  double height = 0;
  double prominence = 0;
  /// The reads at the summit, and the share of them that would have the feature if it lay anywhere.
  Index depth = 0;
  double expected = 0;
  double score = 0;
};

/// Where a cohort's model comes from. Without two states to tell apart, it is fitted to Nothing.
enum class FittedTo { Sample, ReferenceStrand, AllReads, Stored, Nothing };

inline constexpr std::array<std::string_view, 5> kFittedToNames{"sample", "reference strand",
                                                                "all reads", "stored", "nothing"};

inline std::string name_of(FittedTo source) {
  return std::string(kFittedToNames.at(static_cast<std::size_t>(source)));
}

struct ModelOrigin {
  FittedTo fitted_to = FittedTo::Nothing;
  bool pooled = false;
  /// How many reads it was fitted to.
  Index reads = 0;
  /// Before each round of fitting.
  std::vector<double> log_likelihoods;

  bool has_states() const { return fitted_to != FittedTo::Nothing; }
};

struct ModelParameters {
  Named<double> numbers;
  /// Null for the other kinds of model. Cohorts that share a model share this.
  std::shared_ptr<const numeric::LengthModel> learned;
};

/// One cohort's model as plain values, whichever decoder it is for.
struct ModelRecord {
  /// The label, such as "Combined", and the site types behind it, such as "GpC,CpG".
  std::string sites;
  std::string site_types;
  CohortName cohort;
  TransitionModel decoder;
  ModelOrigin origin;
  ModelParameters parameters;
};

struct HmmResults {
  std::vector<ModelRecord> models;
  /// Int8, of X's shape: 1 accessible, 0 protected, -1 unknown.
  ArrayPtr states;
  /// Further matrices that were asked for.
  Mapping layers;
  std::vector<FeatureClass> classes;
  std::shared_ptr<const FeatureStore> features;
  std::vector<Peak> peaks;
  /// For each row, if the model has activities; NaN for a read that was not decoded.
  std::vector<float> activities;
};

}  // namespace adata::smf
