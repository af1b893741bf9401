#include "smf/options/size_classes.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "smf/options/forms.hpp"
#include "smf/options/literals.hpp"

namespace adata::smf {
namespace {

UsageError bad_feature_sets(const std::string& problem) {
  return UsageError(
      "[[feature_sets]] " + problem,
      R"(Give classes by group, such as {"footprint": {"small": [6, 80], "large": [80, null]}})");
}

LengthClass length_class(const std::string& name, const YAML::Node& bounds) {
  const auto bound = [&](const YAML::Node& value, Index open) {
    if (value.size() == 0 && (is_none(value.Scalar()) || value.Scalar() == "inf")) return open;
    const double length = parse_decimal(value.Scalar()).value_or(-1);
    if (length < 0 || length > 1e15)
      throw bad_feature_sets("has a bound of " + name + " that is no length");
    return static_cast<Index>(std::ceil(length));
  };
  if (!bounds.IsSequence() || bounds.size() != 2)
    throw bad_feature_sets("needs two bounds for " + name);
  LengthClass one{name, bound(bounds[0], 0), bound(bounds[1], LengthClass::kUnbounded)};
  if (one.below <= one.least) throw bad_feature_sets("leaves " + name + " no length");
  return one;
}

/// smftools nests the classes under "features", beside the state that the group stands for.
FeatureSet feature_set(FeatureGroup group, const YAML::Node& entry) {
  const YAML::Node classes = entry.IsMap() && entry["features"] ? entry["features"] : entry;
  if (!classes.IsMap()) throw bad_feature_sets("has no classes for " + name_of(group));
  const char* own = group == FeatureGroup::Footprint ? "Non-Modified" : "Modified";
  if (const YAML::Node state = entry["state"];
      state && !is_none(state.Scalar()) && state.Scalar() != own)
    throw bad_feature_sets("gives " + name_of(group) + " a state other than " + own);
  FeatureSet set{group};
  for (const auto& one : classes)
    set.classes.push_back(length_class(one.first.Scalar(), one.second));
  return set;
}

/// They become parts of layers' names.
void check_class_names(const std::vector<FeatureSet>& sets) {
  constexpr std::size_t kMostClasses = 100;
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::set<std::string> names;
  for (const FeatureSet& set : sets) {
    for (const LengthClass& one : set.classes) {
      if (one.name.empty() || !std::ranges::all_of(one.name, is_plain))
        throw bad_feature_sets("has '" + one.name + "', not a name of letters, digits and _");
      if (!names.insert(one.name).second || feature_group_named(one.name) ||
          one.name.ends_with("_merged") || one.name.ends_with("_lengths"))
        throw bad_feature_sets("has " + one.name + ", a name that is taken");
    }
  }
  if (names.size() > kMostClasses) throw bad_feature_sets("has more than 100 classes");
}

}  // namespace

std::optional<FeatureGroup> feature_group_named(const std::string& word) {
  for (std::size_t i = 0; i < kFeatureGroupNames.size(); ++i) {
    const std::string name(kFeatureGroupNames[i]);
    if (lower_case(word) == name || lower_case(word) == "all_" + name + "_features")
      return static_cast<FeatureGroup>(i);
  }
  return std::nullopt;
}

std::vector<FeatureSet> with_usual_sets(const std::vector<FeatureSet>& given, Modality modality) {
  const Index small = modality == Modality::Deaminase ? 30 : 40;
  const Index medium = modality == Modality::Deaminase ? 80 : 100;
  std::vector<FeatureSet> sets{{FeatureGroup::Footprint,
                                {{"small_bound_stretch", 6, small},
                                 {"medium_bound_stretch", small, medium},
                                 {"putative_nucleosome", medium, 200},
                                 {"large_bound_stretch", 200}}},
                               {FeatureGroup::Accessible,
                                {{"small_accessible_patch", 3, 20},
                                 {"mid_accessible_patch", 20, 40},
                                 {"large_accessible_patch", 40, 110},
                                 {"nucleosome_depleted_region", 110}}},
                               {FeatureGroup::CpG, {{"cpg_patch"}}}};
  for (const FeatureSet& set : given) {
    std::erase_if(sets, [&](const FeatureSet& earlier) { return earlier.group == set.group; });
    sets.push_back(set);
  }
  return sets;
}

std::vector<FeatureSet> parse_feature_sets(const std::string& text) {
  const std::optional<YAML::Node> literal = parse_literal(text);
  if (!literal || !literal->IsMap()) throw bad_feature_sets("is no mapping in JSON or Python form");
  std::vector<FeatureSet> sets;
  for (const auto& entry : *literal) {
    const auto group = feature_group_named(entry.first.Scalar());
    if (!group)
      throw bad_feature_sets("names " + entry.first.Scalar() +
                             ", not footprint, accessible or cpg");
    sets.push_back(feature_set(*group, entry.second));
  }
  // The usual names are the same in every modality.
  check_class_names(with_usual_sets(sets, Modality::Direct));
  return sets;
}

std::string feature_sets_as_text(const std::vector<FeatureSet>& sets) {
  Json groups;
  for (const FeatureSet& set : sets) {
    Json& classes = groups[name_of(set.group)] = Json::object();
    for (const auto& [name, least, below] : set.classes)
      classes[name] = {least, below == LengthClass::kUnbounded ? Json() : Json(below)};
  }
  return sets.empty() ? "" : json_text(groups);
}

void check_layer_words(const HmmOptions& options) {
  std::vector<std::string> kinds{"posterior_modified"};
  // The usual names are the same in every modality.
  for (const FeatureSet& set : with_usual_sets(options.feature_sets, Modality::Direct)) {
    kinds.push_back("all_" + name_of(set.group) + "_features");
    for (const LengthClass& one : set.classes) kinds.push_back(one.name);
  }
  for (const std::string& word : options.feature_layers) {
    const auto is_in_word = [&](const std::string& kind) { return word.find(kind) != word.npos; };
    if (word != "all" && std::ranges::none_of(kinds, is_in_word))
      throw UsageError("[[feature_layers]] names " + word + ", which this run does not make",
                       "Give all, or any of: " + list_names(kinds));
  }
}

}  // namespace adata::smf
