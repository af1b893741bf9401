#include "ops/read_features.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "ops/concat/parts.hpp"

namespace adata {
namespace {

std::string features_path() { return join_path("uns", kFeaturesKey); }

/// If names repeat, it notes that the features are left out.
bool has_distinct_names(const Dataset& dataset, Task& task) {
  if (count_repeats(*dataset.obs.index) == 0) return true;
  task.summary().left_out(Code::RepeatedNames, features_path(),
                          "it finds its reads by name, and names repeat");
  return false;
}

/// For each name, its row of `index`, or -1.
std::vector<std::int64_t> rows_named(const ArrayPtr& names, const ArrayPtr& index) {
  std::unordered_map<std::string, Index> known;
  for (Index row = 0; std::string & name : read_texts(index)) known.emplace(std::move(name), row++);
  std::vector<std::int64_t> rows;
  for (const std::string& name : read_texts(names)) {
    const auto found = known.find(name);
    rows.push_back(found == known.end() ? -1 : found->second);
  }
  return rows;
}

}  // namespace

ReadFeatures::ReadFeatures(Table table, Index reads, std::vector<Run> runs)
    : table_(std::move(table)), reads_(reads), runs_(std::move(runs)) {}

std::optional<ReadFeatures> ReadFeatures::take_from(Dataset& dataset, Task& task) {
  const auto* table = find_as<Table>(dataset.uns, kFeaturesKey);
  const auto* names =
      table != nullptr ? find_as<Categorical>(table->columns, kFeatureReadColumn) : nullptr;
  if (names == nullptr) return std::nullopt;
  if (!has_distinct_names(dataset, task)) {
    dataset.uns.take(kFeaturesKey);
    return std::nullopt;
  }
  check_axes({table->length(), 1});

  const Index reads = dataset.obs.length();
  const ArrayPtr rows =
      recoded(names->codes, rows_named(names->categories, dataset.obs.index), reads);
  std::vector<Run> runs;
  Index strays = 0;
  for_each_block(*cast(rows, DType::Int64), [&](Range block, const Values& values) {
    task.check_cancelled();
    for (Index row = block.begin; const Index read : values.as<Index>()) {
      if (read < 0) {
        ++strays;
      } else if (!runs.empty() && runs.back().read == read && runs.back().rows.end == row) {
        ++runs.back().rows.end;
      } else {
        runs.push_back({read, {row, row + 1}});
      }
      ++row;
    }
  });
  if (strays > 0) {
    task.summary().left_out(
        Code::Unmatched, features_path(),
        "only " + counted(strays, "feature") + " of reads that obs does not name");
  }
  std::ranges::stable_sort(runs, {}, &Run::read);
  return ReadFeatures(std::get<Table>(*dataset.uns.take(kFeaturesKey)), reads, std::move(runs));
}

ReadFeatures ReadFeatures::of(const Selection& reads, Task& task) const {
  std::vector<std::int32_t> rows;
  std::vector<Run> runs;
  for (Index read = 0; read < reads.size(); ++read) {
    const Index first = std::ssize(rows);
    for (auto run = std::ranges::lower_bound(runs_, reads[read], {}, &Run::read);
         run != runs_.end() && run->read == reads[read]; ++run) {
      rows.resize(rows.size() + run->rows.size());
      std::iota(rows.end() - run->rows.size(), rows.end(), run->rows.begin);
    }
    if (std::ssize(rows) > first) runs.push_back({read, {first, std::ssize(rows)}});
  }
  return {selected(table_, Selection(std::move(rows), table_.length()), task), reads.size(),
          std::move(runs)};
}

ReadFeatures ReadFeatures::none(Index reads) { return {{.index = row_numbers(0)}, reads, {}}; }

ReadFeatures ReadFeatures::stacked(const std::vector<ReadFeatures>& parts, Task& task) {
  std::vector<Table> tables;
  std::vector<Run> runs;
  Index reads = 0;
  Index rows = 0;
  for (const ReadFeatures& part : parts) {
    const ReadFeatures own = part.of(Selection::of_range({0, part.reads_}, part.reads_), task);
    for (const Run& run : own.runs_)
      runs.push_back({reads + run.read, {rows + run.rows.begin, rows + run.rows.end}});
    reads += own.reads_;
    rows += own.table_.length();
    if (own.table_.columns.empty()) continue;
    // `put_into` fills this column, so any numbers will do. Stacking the names would be slow.
    tables.push_back(own.table_);
    tables.back().columns.set(std::string(kFeatureReadColumn), row_numbers(own.table_.length()));
  }
  std::vector<Share<Table>> shares;
  shares.reserve(tables.size());
  for (const Table& table : tables) shares.push_back({&table, table.length()});
  Table all = stack_tables(features_path(), shares, task);
  all.index = row_numbers(rows);
  return {std::move(all), reads, std::move(runs)};
}

ArrayPtr ReadFeatures::read_codes() const {
  return computed(DType::Int32, {table_.length()}, {1}, [runs = runs_](const Box& box) {
    Values codes(DType::Int32, box.count[0]);
    auto run = std::ranges::partition_point(
        runs, [&](const Run& one) { return one.rows.end <= box.start[0]; });
    for (Index row = box.start[0]; std::int32_t & code : codes.as<std::int32_t>()) {
      if (row++ == run->rows.end) ++run;
      code = static_cast<std::int32_t>(run->read);
    }
    return codes;
  });
}

void ReadFeatures::put_into(Dataset& dataset, Task& task) const {
  if (!has_distinct_names(dataset, task)) return;
  Table table = table_;
  table.index = row_numbers(table.length());
  table.columns.set(std::string(kFeatureReadColumn), Categorical{read_codes(), dataset.obs.index});
  dataset.uns.set(std::string(kFeaturesKey), std::move(table));
}

}  // namespace adata
