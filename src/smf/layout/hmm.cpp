#include "smf/layout/hmm.hpp"

#include <algorithm>
#include <cmath>

#include "model/columns.hpp"
#include "smf/layout/features.hpp"
#include "smf/layout/keys.hpp"
#include "smf/layout/learned_models.hpp"
#include "smf/layout/stored_table.hpp"

namespace adata::smf::layout {
namespace {

constexpr const char* kModelsKey = "hmm_models";
constexpr const char* kLikelihoodsKey = "hmm_log_likelihoods";
constexpr const char* kPeaksKey = "hmm_peaks";
constexpr const char* kLayersKey = "hmm_layers";

/// The other columns of numbers are parameters.
constexpr std::array<std::string_view, 5> kOriginColumns{"model", "pooled", "reads", "iterations",
                                                         "log_likelihood"};

Table model_table(const std::vector<ModelRecord>& models) {
  const auto cells = [&](auto get) { return column_of(models, get); };
  using Row = const ModelRecord&;
  Table table{
      .index = positions_as_names(std::ssize(models)),
      .columns = {
          {"sites", cells(&ModelRecord::sites)},
          {"site_types", cells(&ModelRecord::site_types)},
          {"sample", cells([](Row one) { return one.cohort.sample; })},
          {"reference_strand", cells([](Row one) { return one.cohort.reference_strand; })},
          {"transitions", cells([](Row one) { return name_of(one.decoder); })},
          {"fitted_to", cells([](Row one) { return name_of(one.origin.fitted_to); })},
          {"pooled", cells([](Row one) { return one.origin.pooled; })},
          {"reads", cells([](Row one) { return one.origin.reads; })},
          {"iterations", cells([](Row one) { return std::ssize(one.origin.log_likelihoods); })},
          {"log_likelihood", cells([](Row one) {
             return one.origin.log_likelihoods.empty() ? NAN : one.origin.log_likelihoods.back();
           })}}};
  for (const ModelRecord& model : models) {
    for (const std::string& name : model.parameters.numbers.names()) {
      if (table.columns.contains(name)) continue;
      table.columns.set(
          name, cells([&](Row one) {
            return one.parameters.numbers.contains(name) ? *one.parameters.numbers.find(name) : NAN;
          }));
    }
  }
  return table;
}

/// A model of lengths is stored once, however many rows refer to it.
void write_models(Mapping& uns, const std::vector<ModelRecord>& models) {
  Table table = model_table(models);
  LearnedModels learned;
  const ArrayPtr numbers = column_of(models, [&](const ModelRecord& one) -> Index {
    if (!one.parameters.learned) return -1;
    const Index number = std::ranges::find(learned, one.parameters.learned) - learned.begin();
    if (number == std::ssize(learned)) learned.push_back(one.parameters.learned);
    return number;
  });
  if (!learned.empty()) table.columns.set("model", numbers);
  uns.set(kModelsKey, std::move(table));
  write_learned_models(uns, learned);
}

void link_learned_models(const Mapping& uns, const StoredTable& table,
                         std::vector<ModelRecord>& models) {
  const LearnedModels learned = read_learned_models(uns);
  if (learned.empty()) return;
  const std::vector<double> numbers = table.numbers("model");
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (!(numbers[i] < static_cast<double>(learned.size())))
      throw table.unsound("has a value out of range in model");
    if (numbers[i] >= 0)
      models[i].parameters.learned = learned[static_cast<std::size_t>(numbers[i])];
  }
}

/// Models x rounds, padded with NaN.
ArrayPtr likelihood_matrix(const std::vector<ModelRecord>& models) {
  Index width = 1;
  for (const ModelRecord& one : models)
    width = std::max(width, std::ssize(one.origin.log_likelihoods));
  std::vector<double> values(models.size() * width, NAN);
  for (Index row = 0; row < std::ssize(models); ++row)
    std::ranges::copy(models[row].origin.log_likelihoods, values.begin() + row * width);
  return in_memory(Values::of(DType::Float64, values), {std::ssize(models), width});
}

template <class Enum>
std::vector<Enum> choices_in(const StoredTable& table, const std::string& column,
                             std::span<const std::string_view> names) {
  std::vector<Enum> choices;
  for (const std::string& text : table.texts(column)) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw table.unsound("has an unknown value in " + column);
    choices.push_back(static_cast<Enum>(found - names.begin()));
  }
  return choices;
}

void read_likelihoods(const Mapping& uns, std::vector<ModelRecord>& models) {
  const auto* matrix = find_as<ArrayPtr>(uns, kLikelihoodsKey);
  if (matrix == nullptr || !is_real_matrix(*matrix) || (*matrix)->length() != std::ssize(models))
    return;
  const auto values = values_as<double>((*matrix)->read_all(), DType::Float64);
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (std::isfinite(values[i]))
      models[i / (*matrix)->shape()[1]].origin.log_likelihoods.push_back(values[i]);
  }
}

/// They are listed, so that a later run can take them away.
void replace_layers(Dataset& dataset, const Mapping& layers) {
  if (const auto earlier = dataset.uns.take(kLayersKey); earlier && earlier->as<ArrayPtr>()) {
    for (const std::string& name : read_texts(*earlier)) dataset.layers.take(name);
  }
  for (const auto& [name, layer] : layers) dataset.layers.set(name, layer);
  if (!layers.empty()) dataset.uns.set(kLayersKey, text_list(layers.names()));
}

void write_peaks(Dataset& dataset, const std::vector<ReadGroup>& groups,
                 const std::vector<Peak>& peaks) {
  const auto cells = [&](auto get) { return column_of(peaks, get); };
  const auto positions = [&](auto offset_of) {
    return cells(
        [&](const Peak& one) { return groups[one.group].first_position + offset_of(one); });
  };
  dataset.uns.set(
      kPeaksKey,
      Table{
          .index = positions_as_names(std::ssize(peaks)),
          .columns = {
              {"layer", cells(&Peak::layer)},
              {"reference_strand", cells([&](const Peak& one) { return groups[one.group].name; })},
              {"contig", cells([&](const Peak& one) { return groups[one.group].contig; })},
              {"centre", positions([](const Peak& one) { return one.summit; })},
              {"start", positions([](const Peak& one) { return one.offsets.begin; })},
              {"end", positions([](const Peak& one) { return one.offsets.end; })},
              {"height", cells(&Peak::height)},
              {"prominence", cells(&Peak::prominence)},
              {"depth", cells(&Peak::depth)},
              {"expected", cells(&Peak::expected)},
              {"score", cells(&Peak::score)},
              {"sample", cells(&Peak::sample)}}});
}

void flag_peak_columns(Dataset& dataset, const std::vector<ReadGroup>& groups,
                       const std::vector<Peak>& peaks) {
  std::vector<std::uint8_t> covered(dataset.var.length());
  for (const Peak& one : peaks)
    std::fill_n(&covered[groups[one.group].columns.begin + one.offsets.begin], one.offsets.size(),
                1);
  dataset.var.columns.set("is_in_any_peak", in_memory(Values::of(DType::Bool, covered)));
}

}  // namespace

void write_hmm(Dataset& dataset, const std::shared_ptr<const Experiment>& experiment,
               const HmmResults& results) {
  write_models(dataset.uns, results.models);
  dataset.obs.columns.take(kActivityColumn);
  if (!results.activities.empty())
    dataset.obs.columns.set(kActivityColumn,
                            in_memory(Values::of(DType::Float32, results.activities)));
  dataset.uns.set(kLikelihoodsKey, likelihood_matrix(results.models));
  replace_layers(dataset, results.layers);
  write_peaks(dataset, experiment->groups, results.peaks);
  // A shared column lies in a peak in some regions and not in others.
  if (!experiment->shares_columns) flag_peak_columns(dataset, experiment->groups, results.peaks);
  dataset.layers.set(kStatesLayer, results.states);
  write_features(dataset, experiment, results);
  dataset.uns.set("hmm_annotated", bool_scalar(true));
}

std::vector<ModelRecord> read_models(const Dataset& dataset) {
  const std::optional<StoredTable> table = table_in(dataset.uns, kModelsKey);
  if (!table) return {};
  const std::vector<std::string> sites = table->texts("sites");
  const std::vector<std::string> types = table->texts("site_types");
  const std::vector<std::string> samples = table->texts("sample");
  const std::vector<std::string> strands = table->texts("reference_strand");
  const auto decoders = choices_in<TransitionModel>(*table, "transitions", kTransitionModelNames);
  const auto fitted_to = choices_in<FittedTo>(*table, "fitted_to", kFittedToNames);
  const std::vector<double> pooled = table->numbers("pooled");
  const std::vector<double> reads = table->numbers("reads");
  std::vector<ModelRecord> models(table->length());
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (!(reads[i] >= 0 && reads[i] <= 1e12))
      throw table->unsound("has a value out of range in reads");
    const ModelOrigin origin{fitted_to[i], pooled[i] != 0, static_cast<Index>(reads[i])};
    models[i] = {sites[i], types[i], {samples[i], strands[i]}, decoders[i], origin};
  }
  for (const std::string& name : table->real_columns()) {
    if (std::ranges::count(kOriginColumns, name) > 0) continue;
    const std::vector<double> values = table->numbers(name);
    for (std::size_t i = 0; i < models.size(); ++i)
      models[i].parameters.numbers.set(name, values[i]);
  }
  link_learned_models(dataset.uns, *table, models);
  read_likelihoods(dataset.uns, models);
  return models;
}

std::vector<Peak> read_peaks(const Dataset& dataset, const std::vector<ReadGroup>& groups) {
  const std::optional<StoredTable> table = table_in(dataset.uns, kPeaksKey);
  if (!table || table->length() == 0) return {};
  Named<std::size_t> numbers;
  for (std::size_t i = 0; i < groups.size(); ++i) numbers.set(groups[i].name, i);
  const std::vector<std::string> layers = table->texts("layer");
  const std::vector<std::string> strands = table->texts("reference_strand");
  const auto samples =
      table->has("sample") ? table->texts("sample") : std::vector<std::string>(layers.size());
  const auto scores =
      table->has("score") ? table->numbers("score") : std::vector<double>(layers.size(), NAN);
  const std::array positions{table->numbers("centre"), table->numbers("start"),
                             table->numbers("end")};
  std::vector<Peak> peaks;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::size_t* group = numbers.find(strands[i]);
    if (group == nullptr) continue;
    const auto offset = [&](std::size_t column) {
      if (!(std::abs(positions[column][i]) < 1e15))
        throw table->unsound("has a position out of range");
      return static_cast<Index>(positions[column][i]) - groups[*group].first_position;
    };
    peaks.push_back({layers[i], *group, samples[i], offset(0), {offset(1), offset(2)}});
    peaks.back().score = scores[i];
  }
  return peaks;
}

ArrayPtr find_posteriors(const Dataset& dataset) {
  const std::optional<StoredTable> models = table_in(dataset.uns, kModelsKey);
  if (!models || models->length() == 0) return nullptr;
  const auto* layer =
      find_as<ArrayPtr>(dataset.layers, models->texts("sites").front() + "_posterior_modified");
  return layer != nullptr && is_real((*layer)->dtype()) ? cast(*layer, DType::Float32) : nullptr;
}

bool has_states(const Dataset& dataset) {
  const auto* layer = find_as<ArrayPtr>(dataset.layers, kStatesLayer);
  return layer != nullptr && is_real((*layer)->dtype());
}

void for_each_read_state(
    const Dataset& dataset, const Experiment& experiment, Task& task,
    const std::function<void(Index row, std::span<const std::int8_t>)>& visit) {
  const ArrayPtr layer = cast(*find_as<ArrayPtr>(dataset.layers, kStatesLayer), DType::Int8);
  experiment.for_each_read<std::int8_t>(
      *layer, task, [&](Index row, std::span<const std::int8_t> stored) {
        // Version 0.2.0 gave states to the gap between mates.
        std::vector<std::int8_t> states(stored.begin(), stored.end());
        const Range gap = experiment.reads[row].gap;
        std::fill_n(states.begin() + gap.begin, gap.size(), -1);
        visit(row, states);
      });
}

}  // namespace adata::smf::layout
