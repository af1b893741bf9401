#include "smf/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/algorithms/unique_names.hpp"
#include "model/columns.hpp"

namespace adata::smf {
namespace {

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
                "Give --group-by a column of the sample sheet, or a tag that the reads have and "
                "--tags names");
  }
  std::vector<std::string> values = texts_or(*column, "none");
  if (std::set(values.begin(), values.end()).size() > kMostValues) {
    throw Error(Code::Limit, {{}, join_path("obs", name)},
                "has more than the limit of 1,000 values to group by",
                "Give --group-by a column of labels");
  }
  return values;
}

}  // namespace

void record_grouping(const SampleOptions& options, Dataset& dataset) {
  if (!options.group_by) return;
  std::vector<std::string> columns = *options.group_by;
  std::erase(columns, "Sample");
  dataset.uns.take("group_by");
  if (!columns.empty())
    dataset.uns.set("group_by", text_scalar(fmt::to_string(fmt::join(columns, ","))));
}

void check_grouping(const Dataset& dataset) { cohort_labels(dataset); }

std::vector<std::string> cohort_labels(const Dataset& dataset) {
  std::vector<std::string> labels = texts_or(*dataset.obs.columns.find("Sample"), "unknown");
  const std::optional<std::string> columns = text_at(dataset.uns, {"group_by"});
  if (!columns) return labels;
  for (const std::string& column : split_trimmed(*columns, ",")) {
    const std::vector<std::string> values = grouping_values(dataset.obs, column);
    for (std::size_t row = 0; row < labels.size(); ++row)
      labels[row] += fmt::format(" {}={}", column, values[row]);
  }
  return labels;
}

void report_samples(const Table& obs, Summary& summary) {
  std::map<std::string, Index> reads;
  for (const std::string& sample : texts_or(*obs.columns.find("Sample"), "unknown"))
    ++reads[sample];
  std::vector<std::string> samples;
  samples.reserve(reads.size());
  for (const auto& [sample, count] : reads)
    samples.push_back(fmt::format("{} ({})", sample, with_commas(count)));
  summary.state("samples", list_names(samples));
}

void make_read_names_unique(Table& obs, Summary& summary) {
  const Index repeats = count_repeats(*obs.index);
  if (repeats == 0) return;
  obs.index = made_unique(obs.index);
  summary.warn(Code::RepeatedNames, "obs",
               counted(repeats, "repeated read name") +
                   " got a number, as in READ-1; check that no reads were given twice");
}

}  // namespace adata::smf
