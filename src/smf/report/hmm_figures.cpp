#include "smf/report/hmm_figures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "model/columns.hpp"
#include "runtime/progress.hpp"
#include "smf/report/numbers.hpp"

namespace adata::smf::figures {
namespace {

constexpr std::array<const char*, 2> kFeatureGroups{"footprint", "accessible"};

/// A column of integers, or a categorical read as the positions of its values among some names.
class IndexColumn {
 public:
  explicit IndexColumn(ArrayPtr integers) : values_(std::move(integers)) {}

  IndexColumn(const Categorical& column, const std::vector<std::string>& names)
      : values_(column.codes), meanings_(std::in_place) {
    std::unordered_map<std::string_view, Index> positions;
    for (Index i = 0; i < std::ssize(names); ++i) positions.emplace(names[i], i);
    for (const std::string& category : read_texts(column.categories)) {
      const auto found = positions.find(category);
      meanings_->push_back(found == positions.end() ? -1 : found->second);
    }
  }

  /// -1 stands for a value that is none of the names.
  std::vector<Index> read(Range rows) const {
    const Values values = cast(values_->read_rows(rows), DType::Int64);
    std::vector<Index> result(values.as<Index>().begin(), values.as<Index>().end());
    if (!meanings_) return result;
    for (Index& code : result)
      code = code >= 0 && code < std::ssize(*meanings_) ? (*meanings_)[code] : -1;
    return result;
  }

 private:
  ArrayPtr values_;
  std::optional<std::vector<Index>> meanings_;
};

struct Feature {
  Index row;
  /// Positions in kFeatureGroups and in kFootprintClasses.
  Index group;
  Index kind;
  Range span;
  bool touches_end;
};

std::vector<std::string> footprint_class_names() {
  std::vector<std::string> names(kFootprintClasses.size());
  std::ranges::transform(kFootprintClasses, names.begin(), &FootprintClass::name);
  return names;
}

class FeatureReader {
 public:
  FeatureReader(const StoredTable& table, const Table& obs)
      : row_(table.categorical("read"), read_texts(obs.index)),
        group_(table.categorical("group"), {kFeatureGroups.begin(), kFeatureGroups.end()}),
        kind_(table.categorical("feature_class"), footprint_class_names()),
        merged_(table.real("merged")),
        start_(table.real("start")),
        end_(table.real("end")),
        touches_end_(table.real("touches_end")) {}

  /// The unmerged footprints and accessible patches of reads that the file still has.
  std::vector<Feature> read(Range rows) const {
    const std::vector<Index> row = row_.read(rows);
    const std::vector<Index> group = group_.read(rows);
    const std::vector<Index> kind = kind_.read(rows);
    const std::vector<Index> merged = merged_.read(rows);
    const std::vector<Index> start = start_.read(rows);
    const std::vector<Index> end = end_.read(rows);
    const std::vector<Index> touches_end = touches_end_.read(rows);
    std::vector<Feature> features;
    for (Index i = 0; i < rows.size(); ++i) {
      if (row[i] >= 0 && group[i] >= 0 && merged[i] == 0 && 0 <= start[i] && start[i] < end[i])
        features.push_back({row[i], group[i], kind[i], {start[i], end[i]}, touches_end[i] != 0});
    }
    return features;
  }

 private:
  IndexColumn row_;
  IndexColumn group_;
  IndexColumn kind_;
  IndexColumn merged_;
  IndexColumn start_;
  IndexColumn end_;
  IndexColumn touches_end_;
};

void add_feature(const Plan& plan, const Feature& feature, std::vector<PanelFeatures>& panels) {
  const Plan::Read& read = plan.reads[feature.row];
  // The true length of a feature that reaches a read's end or gap is unknown, and so is its class.
  const bool meets_gap =
      !read.gap.empty() && feature.span.begin <= read.gap.end && feature.span.end >= read.gap.begin;
  if (read.panel < 0 || feature.touches_end || meets_gap) return;
  PanelFeatures& panel = panels[read.panel];
  ++panel.lengths[feature.group][std::min(feature.span.size(), PanelFeatures::kLongest)];
  if (read.line < 0 || feature.kind < 0) return;
  const Bins columns = plan.heatmap_columns(plan.panels[read.panel].cohort.group);
  const auto column_of = [&](Index at) {
    return (std::clamp(at, columns.span.begin, columns.span.end - 1) - columns.span.begin) /
           columns.step;
  };
  for (Index i = column_of(feature.span.begin); i <= column_of(feature.span.end - 1); ++i) {
    const Index middle = (columns[i].begin + columns[i].end) / 2;
    if (feature.span.begin <= middle && middle < feature.span.end)
      panel.classes[read.line * columns.count() + i] = 1 + feature.kind;
  }
}

}  // namespace

std::vector<PanelFeatures> read_features(const Plan& plan, Task& task) {
  std::vector<PanelFeatures> panels(plan.panels.size());
  const auto* table = find_as<Table>(plan.experiment.dataset.uns, "hmm_features");
  if (table == nullptr) return panels;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Panel& panel = plan.panels[i];
    panels[i].classes.resize(panel.shown.size() * plan.heatmap_columns(panel.cohort.group).count());
    panels[i].lengths.fill(std::vector<Index>(PanelFeatures::kLongest + 1));
  }

  constexpr Index kRowsPerJob = Index{1} << 17;
  const FeatureReader reader({*table, "uns/hmm_features"}, plan.experiment.dataset.obs);
  OrderedQueue queue(task);
  for (Index first = 0; first < table->length(); first += kRowsPerJob) {
    queue.submit([&, first]() -> OrderedQueue::Finish {
      return [&, block = reader.read({first, std::min(first + kRowsPerJob, table->length())})] {
        for (const Feature& feature : block) add_feature(plan, feature, panels);
      };
    });
    task.progress().step_reached(share_of(first, table->length()));
  }
  queue.drain();
  return panels;
}

Json describe_sizes(const PanelFeatures& features) {
  constexpr Index kStep = 5;
  Json figures = Json::array();
  for (std::size_t group = 0; group < kFeatureGroups.size() && !features.classes.empty(); ++group) {
    const std::vector<Index>& lengths = features.lengths[group];
    std::vector<Index> counts(PanelFeatures::kLongest / kStep);
    for (Index length = 0; length < PanelFeatures::kLongest; ++length)
      counts[length / kStep] += lengths[length];
    figures.push_back({{"group", kFeatureGroups[group]},
                       {"step", kStep},
                       {"counts", counts},
                       {"longer", lengths.back()}});
  }
  return figures;
}

std::vector<Json> describe_models(const Plan& plan) {
  std::vector<Json> panels(plan.panels.size(), Json::array());
  const Mapping& uns = plan.experiment.dataset.uns;
  const auto* stored = find_as<Table>(uns, "hmm_models");
  if (stored == nullptr) return panels;
  const StoredTable table(*stored, "uns/hmm_models");
  std::vector<Json> models(table.length());
  for (const char* name : {"sites", "site_types", "transitions", "fitted_to"}) {
    const std::vector<std::string> texts = table.texts(name);
    for (std::size_t i = 0; i < models.size(); ++i) models[i][name] = texts[i];
  }
  std::vector<std::string> wanted{
      "pooled",           "reads",          "emission_accessible", "emission_protected",
      "leave_accessible", "leave_protected"};
  // A model of several site types has emissions for each.
  for (const std::string& name : stored->columns.names()) {
    if (name.starts_with("emission_accessible_") || name.starts_with("emission_protected_"))
      wanted.push_back(name);
  }
  for (const std::string& name : wanted) {
    const std::vector<double> numbers = table.numbers(name);
    for (std::size_t i = 0; i < models.size(); ++i) models[i][name] = rounded(numbers[i], 8);
  }

  const Element* curves = uns.find("hmm_log_likelihoods");
  if (curves != nullptr && curves->as<ArrayPtr>() != nullptr && is_real_matrix(*curves) &&
      (*curves->as<ArrayPtr>())->length() == table.length()) {
    const Array& matrix = **curves->as<ArrayPtr>();
    const std::vector<double> values = as_doubles(matrix.read_all());
    for (Index i = 0; i < std::ssize(values); ++i) {
      if (std::isfinite(values[i]))
        models[i / matrix.shape()[1]]["log_likelihoods"].push_back(rounded(values[i], 1));
    }
  }

  const std::vector<std::string> samples = table.texts("sample");
  const std::vector<std::string> strands = table.texts("reference_strand");
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (const auto panel = plan.find_panel(samples[i], strands[i]))
      panels[*panel].push_back(std::move(models[i]));
  }
  return panels;
}

}  // namespace adata::smf::figures
