#include "smf/layout/features.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"
#include "model/columns.hpp"
#include "ops/read_features.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf::layout {
namespace {

template <class T, class Get>
ArrayPtr feature_column(const std::shared_ptr<const FeatureStore>& features, DType dtype, Get get) {
  return computed(dtype, {features->size()}, {1}, [features, dtype, get](const Box& box) {
    // In parts, as a feature is many times the size of a value.
    constexpr Index kPart = 1 << 14;
    Values values(dtype, box.count[0]);
    auto out = values.as<T>().begin();
    for (Index at = box.start[0]; at < box.along(0).end; at += kPart) {
      for (const Feature& one : features->read({at, std::min(at + kPart, box.along(0).end)}))
        *out++ = static_cast<T>(get(one));
    }
    return values;
  });
}

/// A column that depends on the class alone. Classes that no model finds have no label.
template <class Label>
Categorical column_by_class(const HmmResults& results, Label label_of) {
  std::vector<std::string> labels;
  std::vector<std::int8_t> codes;
  for (const FeatureClass& one : results.classes) {
    codes.push_back(-1);
    if (one.sites.empty()) continue;
    const std::string label = std::invoke(label_of, one);
    codes.back() = static_cast<std::int8_t>(std::ranges::find(labels, label) - labels.begin());
    if (codes.back() == std::ssize(labels)) labels.push_back(label);
  }
  const auto code_of = [codes](const Feature& one) { return codes[one.size_class]; };
  return {feature_column<std::int8_t>(results.features, DType::Int8, code_of), text_list(labels)};
}

constexpr Index kAbsentName = -1;
constexpr Index kRepeatedName = -2;

std::vector<Index> positions_among(const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, Index> known;
  for (Index i = 0; i < std::ssize(names); ++i) {
    if (const auto [entry, is_new] = known.emplace(names[i], i); !is_new)
      entry->second = kRepeatedName;
  }
  std::vector<Index> positions;
  for (const std::string& name : wanted) {
    const auto found = known.find(name);
    positions.push_back(found == known.end() ? kAbsentName : found->second);
  }
  return positions;
}

}  // namespace

void write_features(Dataset& dataset, const std::shared_ptr<const Experiment>& experiment,
                    const HmmResults& results) {
  const auto position = [&](std::int32_t Feature::*offset) {
    return feature_column<Index>(
        results.features, DType::Int64, [experiment, offset](const Feature& one) {
          return experiment->group_of(one.row).first_position + one.*offset;
        });
  };
  const auto flag = [&](bool Feature::*member) {
    return feature_column<std::uint8_t>(results.features, DType::Bool, std::mem_fn(member));
  };
  const auto confidence = [&](float Confidence::*member) {
    return feature_column<float>(results.features, DType::Float32,
                                 [member](const Feature& one) { return one.confidence.*member; });
  };
  const auto group = [](const FeatureClass& one) { return name_of(one.group); };
  const ArrayPtr rows =
      feature_column<std::int32_t>(results.features, DType::Int32, std::mem_fn(&Feature::row));
  // An index of millions of numbers as text would take longer to write and read than all the rest.
  dataset.uns.set(
      kFeaturesKey,
      Table{.index = row_numbers(results.features->size()),
            .columns = {{kFeatureReadColumn, Categorical{rows, experiment->annotations.index}},
                        {"sites", column_by_class(results, &FeatureClass::sites)},
                        {"group", column_by_class(results, group)},
                        {"feature_class", column_by_class(results, &FeatureClass::name)},
                        {"merged", flag(&Feature::merged)},
                        {"start", position(&Feature::begin)},
                        {"end", position(&Feature::end)},
                        {"touches_end", flag(&Feature::touches_end)},
                        {"score", confidence(&Confidence::score)},
                        {"posterior", confidence(&Confidence::posterior)},
                        {"factor_posterior", confidence(&Confidence::factor_posterior)}}});
}

std::optional<StoredFeatures> StoredFeatures::find(const Dataset& dataset,
                                                   const Experiment& experiment, Summary& summary) {
  std::optional<StoredTable> table = table_in(dataset.uns, kFeaturesKey);
  if (!table) return std::nullopt;
  return StoredFeatures(std::move(*table), experiment, summary);
}

StoredFeatures::StoredFeatures(StoredTable table, const Experiment& experiment, Summary& summary)
    : table_(std::move(table)), experiment_(&experiment) {
  const auto labels = [&](const char* name) {
    const Categorical column = table_.categorical(name);
    columns_.set(name, column.codes);
    return read_texts(column.categories);
  };
  rows_ = positions_among(labels(kFeatureReadColumn), read_texts(experiment.annotations.index));
  group_names_ = labels("group");
  groups_ = positions_among(group_names_, {kFeatureGroupNames.begin(), kFeatureGroupNames.end()});
  class_names_ = labels("feature_class");
  if (!std::in_range<std::int16_t>(class_names_.size())) throw unsound("has too many classes");
  for (const char* name : {"merged", "start", "end", "touches_end"})
    columns_.set(name, table_.real(name));
  if (const Index repeated = std::ranges::count(rows_, kRepeatedName); repeated > 0) {
    summary.left_out(Code::Ambiguous, join_path("uns", kFeaturesKey),
                     "the features of " + counted(repeated, "read name") +
                         " that obs has more than once; run `adata smf hmm` again, which tells "
                         "such reads apart");
  }
}

std::vector<Feature> StoredFeatures::read(Range positions) const {
  const auto column = [&](const char* name) {
    return cast((*columns_.find(name))->read_rows(positions), DType::Int64);
  };
  const std::array values{column(kFeatureReadColumn), column("group"), column("feature_class"),
                          column("merged"),           column("start"), column("end"),
                          column("touches_end")};
  // Version 0.2.0 had neither.
  const auto confidence = [&](const char* name) {
    return table_.has(name)
               ? values_as<float>(table_.real(name)->read_rows(positions), DType::Float32)
               : std::vector<float>(positions.size(), NAN);
  };
  const std::vector<float> scores = confidence("score");
  const std::vector<float> posteriors = confidence("posterior");
  const auto is_code = [](Index code, const auto& labels) {
    return code >= 0 && code < std::ssize(labels);
  };
  std::vector<Feature> features;
  features.reserve(positions.size());
  for (Index i = 0; i < positions.size(); ++i) {
    const auto [name, group, size_class, merged, start, end, touches_end] = std::apply(
        [i](const auto&... cells) { return std::array{cells.template as<Index>()[i]...}; }, values);
    if (!is_code(name, rows_) || !is_code(group, groups_) || !is_code(size_class, class_names_))
      throw unsound("has rows without a read, a group or a class");
    const Index row = rows_[name];
    if (row < 0 || groups_[group] < 0) continue;
    const Index origin = experiment_->group_of(row).first_position;
    if (start < 0 || start >= end || !std::in_range<std::int32_t>(start - origin) ||
        !std::in_range<std::int32_t>(end - origin))
      throw unsound("has intervals that are empty or far from their reads");

    // Version 0.2.0 let features cross the gap between mates.
    const Range whole{start - origin, end - origin};
    const Range gap = experiment_->reads[row].gap;
    const bool meets_gap = !gap.empty() && whole.begin <= gap.end && whole.end >= gap.begin;
    for (const Range part : sequenced_parts(whole, gap)) {
      Feature& feature = features.emplace_back(Feature::at(row, part));
      feature.group = static_cast<FeatureGroup>(groups_[group]);
      feature.size_class = static_cast<std::int16_t>(size_class);
      feature.merged = merged != 0;
      feature.touches_end = touches_end != 0 || meets_gap;
      feature.confidence = {scores[i], posteriors[i]};
    }
  }
  return features;
}

void StoredFeatures::for_each(Task& task, const std::function<void(const Feature&)>& visit) const {
  constexpr Index kRowsPerJob = Index{1} << 16;
  const Index length = table_.length();
  const auto read_part = [&](std::size_t i) {
    const Index first = static_cast<Index>(i) * kRowsPerJob;
    return read({first, std::min(first + kRowsPerJob, length)});
  };
  in_parallel(ceil_div(length, kRowsPerJob), task, read_part,
              [&](const std::vector<Feature>& features) {
                std::ranges::for_each(features, std::cref(visit));
              });
}

}  // namespace adata::smf::layout
