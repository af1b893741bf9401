#include "smf/hmm/feature_sets.hpp"

#include <algorithm>
#include "io/text_table.hpp"

namespace adata::smf {

std::vector<std::string> flattened_items(std::string text) {
  constexpr std::string_view kPunctuation = "[](){}'\" \t:=;";
  std::ranges::replace_if(
      text, [&](char c) { return kPunctuation.find(c) != std::string_view::npos; }, ',');
  std::vector<std::string> items = parse_typed_list(text);
  std::erase(items, "");
  return items;
}

FeatureSets::FeatureSets(const Settings& settings, Modality modality) {
  const HmmOptions& options = settings.options.hmm;
  for (const FeatureSet& set : with_usual_sets(options.feature_sets, modality)) {
    for (const auto& [name, least, below] : set.classes)
      classes_.push_back({name, set.group, {least, below}});
  }
  for (const auto& [group, gap] : options.merge)
    merge_gaps_.at(static_cast<std::size_t>(group)) = gap;
}

std::optional<std::size_t> FeatureSets::classify(FeatureGroup group, Index length) const {
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const SizeClass& one = classes_[i];
    if (one.group == group && length >= one.lengths.begin && length < one.lengths.end) return i;
  }
  return std::nullopt;
}

}  // namespace adata::smf
