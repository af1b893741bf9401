#include "smf/layout/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "smf/layout/keys.hpp"

namespace adata::smf::layout {
namespace {

constexpr const char* kGroupingKey = "group_by";

std::vector<std::string> texts_or(const Element& column, const std::string& if_missing) {
  std::vector<std::string> texts = read_texts(column);
  std::ranges::replace(texts, std::string(), if_missing);
  return texts;
}

std::vector<std::string> grouping_values(const Table& obs, const std::string& name) {
  constexpr std::size_t kMostValues = 1000;
  const Element* column = obs.columns.find(name);
  if (column == nullptr) {
    throw Error(Code::Missing, {{}, "obs"}, "has no column " + name + " to group by",
                "Give [[group_by]] a column of the sample sheet, or a tag that the reads have and "
                "[[tags]] names");
  }
  std::vector<std::string> values = texts_or(*column, "none");
  if (std::set(values.begin(), values.end()).size() > kMostValues) {
    throw Error(Code::Limit, {{}, join_path("obs", name)},
                "has more than the limit of 1,000 values to group by",
                "Give [[group_by]] a column of labels");
  }
  return values;
}

}  // namespace

void write_grouping(Dataset& dataset, std::vector<std::string> columns) {
  std::erase(columns, kSampleColumn);
  dataset.uns.take(kGroupingKey);
  if (!columns.empty())
    dataset.uns.set(kGroupingKey, text_scalar(fmt::to_string(fmt::join(columns, ","))));
}

std::vector<std::string> read_cohort_samples(const Dataset& dataset) {
  std::vector<std::string> labels = read_samples(dataset.obs);
  const std::optional<std::string> columns = text_at(dataset.uns, {kGroupingKey});
  if (!columns) return labels;
  for (const std::string& column : split_trimmed(*columns, ",")) {
    const std::vector<std::string> values = grouping_values(dataset.obs, column);
    for (std::size_t row = 0; row < labels.size(); ++row)
      labels[row] += fmt::format(" {}={}", column, values[row]);
  }
  return labels;
}

std::vector<std::string> read_haplotypes(const Dataset& dataset) {
  const std::string name = "HP";
  const Element* column = dataset.obs.columns.find(name);
  const std::string grouping = text_at(dataset.uns, {kGroupingKey}).value_or("");
  if (column == nullptr || std::ranges::count(split_trimmed(grouping, ","), name) > 0)
    return std::vector<std::string>(dataset.obs.length());
  return read_texts(*column);
}

std::vector<std::string> read_samples(const Table& obs) {
  return texts_or(*obs.columns.find(kSampleColumn), "unknown");
}

}  // namespace adata::smf::layout
