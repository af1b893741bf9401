#include "ops/shared_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

Error unsound_regions(std::string problem) {
  return {Code::Damaged,
          {{}, join_path("uns", kRegionsKey)},
          std::move(problem),
          "Run `adata smf raw` again"};
}

const Element& region_column(const Table& table, const std::string& name) {
  if (const Element* column = table.columns.find(name)) return *column;
  throw unsound_regions("lacks the column " + name);
}

/// Nothing unless it is a column of integers without missing values.
std::optional<Values> integers_in(const Element* column) {
  const ArrayPtr values = column != nullptr ? as_plain_array(*column) : nullptr;
  if (!values || !is_integer(values->dtype())) return std::nullopt;
  return cast(values->read_all(), DType::Int64);
}

/// A reference that was rebuilt from MD tags is known only where that file's reads lie. False if
/// the two contradict each other.
bool complete_region(StoredRegion& known, const StoredRegion& other) {
  if (known.contig != other.contig || known.start != other.start ||
      known.length() != other.length())
    return false;
  for (std::size_t i = 0; char& base : known.flanked_sequence) {
    const char theirs = other.flanked_sequence[i++];
    if (base == 'N') base = theirs;
    if (base != theirs && theirs != 'N') return false;
  }
  return true;
}

}  // namespace

bool shares_columns(const Dataset& stage) {
  return stage.var.columns.contains(kOffsetColumn) && stage.uns.contains(kRegionsKey);
}

void write_regions(Dataset& stage, const StoredRegions& regions) {
  const auto texts = [&](auto get) {
    std::vector<std::string> cells;
    cells.reserve(regions.size());
    for (const auto& entry : regions) cells.push_back(get(entry.value));
    return text_list(std::move(cells));
  };
  const auto integers = [&](auto get) {
    std::vector<Index> cells;
    cells.reserve(regions.size());
    for (const auto& entry : regions) cells.push_back(get(entry.value));
    return in_memory(Values::of(DType::Int64, cells));
  };
  const auto flank = [](char base) { return std::string(base == 0 ? 0 : 1, base); };
  using Row = const StoredRegion&;
  stage.uns.set(
      kRegionsKey,
      Table{
          .index = text_list(regions.names()),
          .columns = {
              {"contig", texts([](Row one) { return one.contig; })},
              {"start", integers([](Row one) { return one.start; })},
              {"end", integers([](Row one) { return one.start + one.length(); })},
              {"sequence",
               texts([](Row one) { return one.flanked_sequence.substr(1, one.length()); })},
              {"base_before", texts([&](Row one) { return flank(one.flanked_sequence.front()); })},
              {"base_after", texts([&](Row one) { return flank(one.flanked_sequence.back()); })}}});
}

StoredRegions read_regions(const Dataset& stage) {
  const auto* table = find_as<Table>(stage.uns, kRegionsKey);
  if (table == nullptr) throw unsound_regions("is no dataframe");
  const auto texts = [&](const char* name) { return read_texts(region_column(*table, name)); };
  const std::vector<std::string> contigs = texts("contig");
  const std::vector<std::string> sequences = texts("sequence");
  const std::vector<std::string> before = texts("base_before");
  const std::vector<std::string> after = texts("base_after");
  const std::optional<Values> starts = integers_in(&region_column(*table, "start"));
  const std::optional<Values> ends = integers_in(&region_column(*table, "end"));
  if (!starts || !ends) throw unsound_regions("has no whole numbers in start or end");

  const auto flank = [](const std::string& base) { return base.empty() ? '\0' : base.front(); };
  StoredRegions regions;
  for (const std::string& name : read_texts(table->index)) {
    const std::size_t i = regions.size();
    const Index start = starts->as<Index>()[i];
    const Index end = ends->as<Index>()[i];
    if (regions.contains(name)) throw unsound_regions("has several rows for " + name);
    if (start < 0 || end < start || end - start != std::ssize(sequences[i]))
      throw unsound_regions("the sequence of " + name + " does not fit its start and end");
    regions.set(name, {contigs[i], start, flank(before[i]) + sequences[i] + flank(after[i])});
  }
  return regions;
}

Table offsets_table(Index width) {
  const ArrayPtr offsets = row_numbers(width);
  const ArrayPtr names = mapped(offsets, DType::String, [](const Values& numbers) {
    std::vector<std::string> texts;
    texts.reserve(numbers.size());
    for (const Index offset : numbers.as<Index>())
      texts.push_back(fmt::format("offset_{:06}", offset));
    return Values(std::move(texts));
  });
  return {.index = names, .columns = {{kOffsetColumn, offsets}}};
}

std::optional<SharedColumnsJoin> SharedColumnsJoin::take_from(std::vector<ConcatInput>& stages) {
  const auto shares = [](const ConcatInput& stage) { return shares_columns(stage.dataset); };
  const auto sharing = std::ranges::find_if(stages, shares);
  if (sharing == stages.end()) return std::nullopt;
  if (const auto other = std::ranges::find_if_not(stages, shares); other != stages.end()) {
    throw Error(
        Code::Mismatch, {other->file, "var"},
        "its columns are not offsets that the regions share, as those of " + sharing->file + " are",
        "Give `adata smf raw` the same [[columns]] for all inputs");
  }
  SharedColumnsJoin join;
  for (ConcatInput& stage : stages) within({stage.file, {}}, [&] { join.add(stage); });
  return join;
}

void SharedColumnsJoin::add(ConcatInput& stage) {
  Dataset& dataset = stage.dataset;
  for (const auto& [name, region] : read_regions(dataset)) {
    if (!regions_.contains(name)) regions_.set(name, region);
    if (!complete_region(*regions_.find(name), region))
      throw Error(Code::Mismatch, {{}, join_path("uns", kRegionsKey)},
                  name + " has another sequence than in an earlier input",
                  "Align all reads to one reference");
  }
  dataset.uns.take(kRegionsKey);

  const std::optional<Values> offsets = integers_in(dataset.var.columns.find(kOffsetColumn));
  for (Index i = 0; const std::string& name : read_texts(dataset.var.index)) {
    const Index offset = offsets ? offsets->as<Index>()[i++] : -1;
    if (offset < 0 || offsets_.emplace(name, offset).first->second != offset)
      throw Error(Code::Mismatch, {{}, join_path("var", kOffsetColumn)},
                  "does not give " + name + " one offset in all inputs",
                  "Restore the names and offsets");
  }
  dataset.var.columns.take(kOffsetColumn);

  fills_.set("layers/nan0_0minus1", 0);
  fills_.set("layers/hmm_state_calls", -1);
  const auto* painted = find_as<ArrayPtr>(dataset.uns, "hmm_layers");
  for (const std::string& name :
       painted != nullptr ? read_texts(*painted) : std::vector<std::string>()) {
    const auto* layer = find_as<ArrayPtr>(dataset.layers, name);
    if (layer != nullptr && is_integer((*layer)->dtype()))
      fills_.set(join_path("layers", name), -1);
  }
}

void SharedColumnsJoin::put_into(Dataset& joined) const {
  write_regions(joined, regions_);
  const std::vector<std::string> names = read_texts(joined.var.index);
  std::vector<Index> offsets(names.size());
  std::ranges::transform(names, offsets.begin(),
                         [&](const std::string& name) { return offsets_.at(name); });
  joined.var.columns.set(kOffsetColumn, in_memory(Values::of(DType::Int64, offsets)));
}

}  // namespace adata
