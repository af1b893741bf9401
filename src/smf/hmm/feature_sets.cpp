#include "smf/hmm/feature_sets.hpp"

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "io/typed_text.hpp"

namespace adata::smf {
namespace {

std::vector<SizeClass> usual_classes(Modality modality) {
  using enum FeatureGroup;
  const Index small = modality == Modality::Deaminase ? 30 : 40;
  const Index medium = modality == Modality::Deaminase ? 80 : 100;
  return {{"small_bound_stretch", Footprint, {6, small}},
          {"medium_bound_stretch", Footprint, {small, medium}},
          {"putative_nucleosome", Footprint, {medium, 200}},
          {"large_bound_stretch", Footprint, {200, SizeClass::kUnbounded}},
          {"small_accessible_patch", Accessible, {3, 20}},
          {"mid_accessible_patch", Accessible, {20, 40}},
          {"large_accessible_patch", Accessible, {40, 110}},
          {"nucleosome_depleted_region", Accessible, {110, SizeClass::kUnbounded}},
          {"cpg_patch", CpG, {0, SizeClass::kUnbounded}}};
}

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

UsageError bad_feature_sets(const std::string& problem) {
  return UsageError(
      "--feature-sets " + problem,
      R"(Give classes by group, such as {"footprint": {"small": [6, 80], "large": [80, null]}})");
}

/// Python's quotes, tuples, None and inf are accepted too.
Json parse_literal(const std::string& text) {
  std::string json;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::max(std::find_if_not(at, text.end(), is_name_character), at + 1);
    const std::string word(at, end);
    at = end;
    if (word == "'") {
      json += '"';
    } else if (word == "(" || word == ")") {
      json += word == "(" ? '[' : ']';
    } else {
      json += word == "None" || word == "inf" ? "null" : word;
    }
  }
  if (std::ranges::count(json, '[') + std::ranges::count(json, '{') > 1000)
    throw bad_feature_sets("is too long");
  Json parsed = Json::parse(json, nullptr, false);
  if (!parsed.is_object()) throw bad_feature_sets("is no mapping in JSON or Python form");
  return parsed;
}

std::optional<FeatureGroup> feature_group_named(const std::string& word) {
  for (std::size_t i = 0; i < kFeatureGroupNames.size(); ++i) {
    const std::string name(kFeatureGroupNames[i]);
    if (lower_case(word) == name || lower_case(word) == "all_" + name + "_features")
      return static_cast<FeatureGroup>(i);
  }
  return std::nullopt;
}

Range lengths_of_class(const std::string& name, const Json& bounds) {
  const auto bound = [&](const Json& value, Index open) {
    if (value.is_null() || value == "null") return open;
    if (!value.is_number() || value < 0 || value > 1e15)
      throw bad_feature_sets("has a bound of " + name + " that is no length");
    return static_cast<Index>(std::ceil(value.get<double>()));
  };
  if (!bounds.is_array() || bounds.size() != 2)
    throw bad_feature_sets("needs two bounds for " + name);
  const Range lengths{bound(bounds[0], 0), bound(bounds[1], SizeClass::kUnbounded)};
  if (lengths.empty()) throw bad_feature_sets("leaves " + name + " no length");
  return lengths;
}

/// smftools nests them under "features", beside the state that the group stands for.
const Json& classes_in(const Json& entry, FeatureGroup group) {
  const Json& state = member_of(entry, "state");
  const char* own = group == FeatureGroup::Footprint ? "Non-Modified" : "Modified";
  if (!state.is_null() && state != own)
    throw bad_feature_sets("gives " + name_of(group) + " a state other than " + own);
  const Json& classes = entry.contains("features") ? entry["features"] : entry;
  if (!classes.is_object()) throw bad_feature_sets("has no classes for " + name_of(group));
  return classes;
}

}  // namespace

std::vector<std::string> flattened_items(std::string text) {
  constexpr std::string_view kPunctuation = "[](){}'\" \t:=;";
  std::ranges::replace_if(
      text, [&](char c) { return kPunctuation.find(c) != std::string_view::npos; }, ',');
  std::vector<std::string> items = parse_typed_list(text);
  std::erase(items, "");
  return items;
}

FeatureSets::FeatureSets(const Settings& settings, Modality modality)
    : classes_(usual_classes(modality)) {
  if (const std::string text = settings.text("hmm_feature_sets"); !text.empty()) read_classes(text);
  read_merges(settings.text("hmm_merge_layer_features"));
}

void FeatureSets::read_classes(const std::string& text) {
  constexpr std::size_t kMostClasses = 100;
  const Json sets = parse_literal(text);
  for (const auto& entry : sets.items()) {
    const auto group = feature_group_named(entry.key());
    if (!group)
      throw bad_feature_sets("names " + entry.key() + ", not footprint, accessible or cpg");
    std::erase_if(classes_, [&](const SizeClass& usual) { return usual.group == *group; });
    for (const auto& one : classes_in(entry.value(), *group).items())
      classes_.push_back({one.key(), *group, lengths_of_class(one.key(), one.value())});
  }
  if (classes_.size() > kMostClasses) throw bad_feature_sets("has more than 100 classes");
  // They become parts of layers' names.
  std::set<std::string> names;
  for (const SizeClass& one : classes_) {
    if (one.name.empty() || !std::ranges::all_of(one.name, is_name_character))
      throw bad_feature_sets("has '" + one.name + "', not a name of letters, digits and _");
    if (!names.insert(one.name).second || feature_group_named(one.name) ||
        one.name.ends_with("_merged") || one.name.ends_with("_lengths"))
      throw bad_feature_sets("has " + one.name + ", a name that is taken");
  }
}

void FeatureSets::read_merges(const std::string& text) {
  const std::vector<std::string> items = flattened_items(text);
  for (std::size_t i = 0; i < items.size(); i += 2) {
    // smftools takes None for its default layer.
    const auto group =
        items[i] == "None" ? FeatureGroup::Accessible : feature_group_named(items[i]);
    const double gap = i + 1 < items.size() ? parse_typed_number(items[i + 1]).value_or(-1) : -1;
    if (!group || !(gap >= 0 && gap <= 1e15)) {
      throw UsageError("--merge is '" + text + "'",
                       "Give groups and gaps, such as accessible=60,footprint=10, or none");
    }
    merge_gaps_.at(static_cast<std::size_t>(*group)) = static_cast<Index>(gap);
  }
}

std::optional<std::size_t> FeatureSets::classify(FeatureGroup group, Index length) const {
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const SizeClass& one = classes_[i];
    if (one.group == group && length >= one.lengths.begin && length < one.lengths.end) return i;
  }
  return std::nullopt;
}

}  // namespace adata::smf
