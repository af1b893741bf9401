#pragma once

#include <functional>

#include "adata/smf_options.hpp"

// How the values of options are typed, and written back as text.
namespace adata::smf {

/// Empty, none or null, in any letter case.
bool is_none(const std::string& text);

/// "100,none". Empty if there is no bound.
std::string text_of(const Bounds& bounds);

/// One kind of value, with its limits.
template <class T>
struct Form {
  OptionInfo::Kind kind;
  /// What to give, as in "a number from 0 to 1".
  std::string wanted;
  /// Nothing if the text is no such value.
  std::function<std::optional<T>(const std::string&)> parse;
  std::function<std::string(const T&)> write;
  /// What "none" stands for, if it is a value.
  std::optional<T> none{};

  std::optional<T> read(const std::string& text) const {
    return none && is_none(text) ? none : parse(text);
  }
};

namespace forms {

Form<bool> truth();
Form<std::string> text();
/// A sample's name, which may be "none".
Form<std::string> sample_name();
Form<std::string> experiment_name();
Form<Path> path();
Form<std::string> regions();

Form<double> number(std::optional<double> none = {});
Form<double> share(std::optional<double> none = {});
Form<double> posterior();
Form<Index> whole(Index least, Index most, std::optional<Index> none = {});
Form<Bounds> bounds();

Form<std::vector<std::string>> names();
Form<std::vector<std::string>> tags();
Form<std::vector<std::string>> mod_codes();

Form<Modality> modality();
Form<AutocorrelationNorm> autocorrelation_norm();
Form<TransitionModel> transition_model();
Form<FitStrategy> fit_strategy();
Form<ColumnLayout> column_layout();
Form<TrackFeature> track_feature();
Form<std::vector<SiteType>> site_types();
Form<std::vector<ConversionType>> conversion_types();
Form<std::vector<PairStatistic>> pair_statistics();

Form<std::array<double, 2>> emissions();
Form<std::array<double, 2>> start_chances();
Form<std::array<double, 4>> transition_chances();
Form<std::map<FeatureGroup, Index>> merge_gaps();
/// It throws a UsageError that says what is wrong with them.
Form<std::vector<FeatureSet>> feature_sets();

}  // namespace forms
}  // namespace adata::smf
