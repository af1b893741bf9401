#include "smf/preprocess/binarise.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "adata/views.hpp"
#include "model/views/alike_rows.hpp"
#include "smf/layout/keys.hpp"
#include "smf/model/controls.hpp"

namespace adata::smf {
namespace {

enum class Control : std::uint8_t { None, Negative, Positive };

/// The named samples, or else the twentieth of each group with the most signal and with the least.
std::vector<Control> control_roles(const Experiment& experiment, const ControlOptions& options) {
  std::vector<Control> roles(experiment.reads.size(), Control::None);
  const std::vector<double> signal = experiment.numbers(layout::kSignalColumn);
  for (const ReadGroup& group : experiment.groups) {
    std::vector<Index> rows = group.rows;
    std::ranges::stable_sort(rows, {}, [&](Index row) { return signal[row]; });
    for (Index i = 0; i < ceil_div(std::ssize(rows), 20) && std::ssize(rows) > 1; ++i) {
      if (options.negative_control.empty()) roles[rows[i]] = Control::Negative;
      if (options.positive_control.empty()) roles[rows[rows.size() - 1 - i]] = Control::Positive;
    }
  }
  for (const Index row : control_rows(experiment, options.negative_control, "[[negative_control]]"))
    roles[row] = Control::Negative;
  for (const Index row : control_rows(experiment, options.positive_control, "[[positive_control]]"))
    roles[row] = Control::Positive;
  return roles;
}

/// The cut with the greatest true less false positive rate, halfway between the values on its two
/// sides. Nothing if no cut does better than chance.
std::optional<float> best_cut(std::vector<std::pair<float, Control>> calls) {
  std::ranges::sort(calls);
  const Index positives =
      std::ranges::count(calls, Control::Positive, &std::pair<float, Control>::second);
  const Index negatives = std::ssize(calls) - positives;
  std::optional<float> cut;
  Index best = 0;
  Index score = 0;  // That difference of rates, times both counts.
  for (std::size_t i = 0; i + 1 < calls.size(); ++i) {
    score += calls[i].second == Control::Positive ? -negatives : positives;
    if (score <= best || calls[i].first == calls[i + 1].first) continue;
    best = score;
    cut = std::midpoint(calls[i].first, calls[i + 1].first);
  }
  return cut;
}

void fit_group(const Experiment& experiment, const ReadGroup& group,
               const std::vector<Control>& roles, std::vector<float>& thresholds) {
  constexpr Index kMostControls = 2000;  // Of each kind; more would hardly move a cut.
  constexpr Index kColumnsAtOnce = 4096;
  std::vector<Index> rows;
  std::array<Index, 3> taken{};
  for (const Index row : group.rows) {
    if (roles[row] != Control::None &&
        ++taken.at(static_cast<std::size_t>(roles[row])) <= kMostControls)
      rows.push_back(row);
  }
  for (Index first = 0; first < group.columns.size(); first += kColumnsAtOnce) {
    const Index width = std::min(kColumnsAtOnce, group.columns.size() - first);
    std::vector<std::vector<std::pair<float, Control>>> calls(width);
    // Controls that lie close together are read together.
    for (auto next = rows.begin(); next != rows.end();) {
      const auto end =
          std::lower_bound(next, rows.end(), *next + std::max<Index>(experiment.x->grain()[0], 64));
      const Index top = *next;
      const Values values =
          experiment.x->read({{top, group.columns.begin + first}, {*(end - 1) - top + 1, width}});
      for (; next != end; ++next) {
        for (Index i = 0; i < width; ++i) {
          const float value = values.as<float>()[(*next - top) * width + i];
          if (!std::isnan(value)) calls[i].emplace_back(value, roles[*next]);
        }
      }
    }
    for (Index i = 0; i < width; ++i)
      thresholds[first + i] = best_cut(std::move(calls[i])).value_or(thresholds[first + i]);
  }
}

ArrayPtr threshold_column(const ReadGroup& group, const std::vector<float>& thresholds,
                          Index length) {
  const Box own{{group.columns.begin}, {group.columns.size()}};
  const auto read = [own, held = Values::of(DType::Float32, thresholds)](const Box& box) {
    Values values(DType::Float32, box.count[0]);
    std::ranges::fill(values.as<float>(), NAN);
    copy_overlap(held, own, values, box);
    return values;
  };
  return confined_to(computed(DType::Float32, {length}, {}, read), {own},
                     Values::of(DType::Float32, std::vector{NAN}));
}

}  // namespace

Thresholds choose_thresholds(const Experiment& experiment, Dataset& dataset,
                             const ThresholdOptions& options, const ControlOptions& controls,
                             Task& task) {
  const std::vector<Control> roles = control_roles(experiment, controls);
  const bool fitted = options.fit_thresholds || !controls.positive_control.empty() ||
                      !controls.negative_control.empty();
  const bool direct = experiment.modality == Modality::Direct;
  if (!direct && (options.fit_thresholds || options.threshold.given))
    task.summary().warn(Code::OptionUnused, "settings",
                        "thresholds are not used, as these calls are 0 or 1 already");

  Thresholds thresholds;
  const auto usual = static_cast<float>(direct ? *options.threshold : 0.5);
  for (const ReadGroup& group : experiment.groups)
    thresholds.emplace_back(group.columns.size(), usual);
  if (!direct || !fitted) return thresholds;

  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    task.check_cancelled();
    const ReadGroup& group = experiment.groups[i];
    fit_group(experiment, group, roles, thresholds[i]);
    dataset.var.columns.set(layout::threshold_column_of(group.name),
                            threshold_column(group, thresholds[i], dataset.var.length()));
  }
  return thresholds;
}

void add_binary_layers(const Experiment& experiment, Dataset& dataset, Thresholds thresholds) {
  std::vector<Range> blocks;
  for (const ReadGroup& group : experiment.groups) blocks.push_back(group.columns);
  const ArrayPtr x = experiment.x;
  const auto read = [x, blocks, reads = experiment.reads,
                     cuts = std::move(thresholds)](const Box& box) {
    const Values values = x->read(box);
    Values calls = Values::zeros(DType::Int8, values.size());
    for (Index i = 0; i < box.count[0]; ++i) {
      const std::size_t group = reads[box.start[0] + i].group;
      const Range part{std::max(blocks[group].begin, box.along(1).begin),
                       std::min(blocks[group].end, box.along(1).end)};
      if (part.empty()) continue;
      const Index at = i * box.count[1] + part.begin - box.start[1];
      const auto row = values.as<float>().subspan(at, part.size());
      std::transform(
          row.begin(), row.end(), cuts[group].begin() + (part.begin - blocks[group].begin),
          &calls.as<std::int8_t>()[at],
          [](float value, float cut) { return static_cast<std::int8_t>(binary_call(value, cut)); });
    }
    return calls;
  };
  const ArrayPtr signs = computed(DType::Int8, x->shape(), x->grain(), read);
  dataset.layers.set(
      layout::kSignsLayer,
      with_alike_rows(confined_to(signs, experiment.occupied(), Values::zeros(DType::Int8, 1))));
  if (experiment.modality != Modality::Direct) return;

  const ArrayPtr binary = mapped(signs, DType::Float32, [](const Values& calls) {
    static constexpr std::array<float, 3> kBySign{0, NAN, 1};
    Values values(DType::Float32, calls.size());
    std::ranges::transform(calls.as<std::int8_t>(), values.as<float>().begin(),
                           [](std::int8_t sign) { return kBySign[sign + 1]; });
    return values;
  });
  dataset.layers.set("binarized_methylation",
                     with_alike_rows(confined_to(binary, experiment.occupied(),
                                                 Values::of(DType::Float32, std::vector{NAN}))));
}

}  // namespace adata::smf
