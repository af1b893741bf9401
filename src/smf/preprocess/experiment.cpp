#include "adata/smf/preprocess/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"
#include "adata/schema/history.hpp"
#include "adata/schema/stage_check.hpp"

namespace adata::smf {
namespace {

Error lacks(const std::string& what, const std::string& stage) {
  return Error(fmt::format("is not a {} stage: it lacks {}", stage, what),
               fmt::format("Make one with `adata smf {}`", stage));
}

Named<Range> blocks_of(const Categorical& labels) {
  const std::vector<std::string> names = to_text(labels.categories->read_all()).strings();
  Named<Range> blocks;
  for_each_block(*cast(labels.codes, DType::Int64), [&](Range columns, const Values& codes) {
    for (Index column = columns.begin; column < columns.end; ++column) {
      const std::int64_t code = codes.as<std::int64_t>()[column - columns.begin];
      if (code < 0) continue;
      Range* block = blocks.find(names[code]);
      if (block == nullptr) block = &blocks.set(names[code], {column, column});
      if (block->end++ != column)
        throw Error({{}, "var"}, "the positions of " + names[code] + " are not together",
                    "Restore their order");
    }
  });
  return blocks;
}

std::vector<SiteFlags> read_sites(const Table& var, const std::string& reference, bool bottom,
                                  Range columns) {
  std::vector<SiteFlags> flags(columns.size());
  for (const SiteType type : kSiteTypes) {
    const std::string name = site_column(reference, bottom, type);
    const auto* mask = find_as<ArrayPtr>(var.columns, name);
    if (mask == nullptr || (*mask)->dtype() != DType::Bool) throw lacks("var/" + name, "raw");
    const Values sites = (*mask)->read_rows(columns);
    for (Index i = 0; i < columns.size(); ++i)
      flags[i] |= sites.as<std::uint8_t>()[i] != 0 ? flag_of(type) : 0;
  }
  return flags;
}

}  // namespace

Experiment::Experiment(Dataset source, const std::string& stage) : dataset(std::move(source)) {
  check_keys(stage);
  const auto recorded =
      schema::recorded_setting(dataset, schema::provenance_of(dataset), "smf_modality");
  if (!recorded) throw lacks("a history that records smf_modality", stage);
  modality = modality_named(*recorded);
  // A sparse matrix would have lost the difference between no call and an unmodified base.
  if (!dataset.x || dataset.x->as<ArrayPtr>() == nullptr || !is_float(dtype_of(*dataset.x).value()))
    throw lacks("a dense X of floats", stage);
  x = cast(*dataset.x->as<ArrayPtr>(), DType::Float32);
  find_groups();

  both_strands.resize(places.size());
  const std::vector<std::string> bases = dataset.obs.columns.contains("both_strands")
                                             ? texts("both_strands")
                                             : std::vector<std::string>();
  for (std::size_t row = 0; row < bases.size(); ++row) {
    if (bases[row].starts_with('A')) both_strands[row] |= flag_of(SiteType::A);
    if (bases[row].ends_with('C'))
      both_strands[row] |= static_cast<SiteFlags>(~flag_of(SiteType::A));
  }
}

void Experiment::check_keys(const std::string& stage) const {
  Report findings;
  schema::check_stage(dataset, schema::builtin_registries().back(), stage, findings);
  std::vector<std::string> missing;
  for (const Note& note : findings.notes()) {
    missing.push_back(note.message.starts_with("is missing")
                          ? note.element
                          : fmt::format("a sound {} (it {})", note.element, note.message));
  }
  for (const char* column : {"Reference", "Strand", "Sample"}) {
    if (!dataset.obs.columns.contains(column)) missing.push_back(join_path("obs", column));
  }
  if (find_as<Categorical>(dataset.var.columns, kBlockColumn) == nullptr)
    missing.push_back(join_path("var", kBlockColumn));
  if (!missing.empty()) throw lacks(list_names(missing), stage);
}

void Experiment::find_groups() {
  const Named<Range> blocks = blocks_of(*find_as<Categorical>(dataset.var.columns, kBlockColumn));
  const std::vector<std::string> references = texts("Reference");
  const std::vector<std::string> strands = texts("Strand");
  std::map<std::string, std::size_t> numbers;
  for (Index row = 0; row < std::ssize(references); ++row) {
    const std::string& reference = references[row];
    const bool bottom = strands[row] == "bottom";
    const auto [entry, is_new] =
        numbers.emplace(reference_strand(reference, bottom), groups.size());
    if (is_new) {
      const Range* columns = blocks.find(reference);
      if (columns == nullptr)
        throw Error({{}, "var"}, "has no positions for the reads of " + reference,
                    "Remove those reads");
      groups.push_back({entry->first,
                        {},
                        *columns,
                        read_sites(dataset.var, reference, bottom, *columns),
                        read_sites(dataset.var, reference, !bottom, *columns)});
    }
    places.emplace_back(entry->second, std::ssize(groups[entry->second].rows));
    groups[entry->second].rows.push_back(row);
  }
}

std::vector<double> Experiment::numbers(const std::string& column) const {
  const Values values =
      cast(as_plain_array(*dataset.obs.columns.find(column))->read_all(), DType::Float64);
  return {values.as<double>().begin(), values.as<double>().end()};
}

std::vector<std::string> Experiment::texts(const std::string& column) const {
  return read_texts(*dataset.obs.columns.find(column));
}

std::vector<Box> Experiment::occupied() const {
  std::vector<Box> boxes;
  for (Index row = 0; row < std::ssize(places); ++row) {
    const Range columns = groups[places[row].first].columns;
    if (boxes.empty() || boxes.back().start[1] != columns.begin)
      boxes.push_back({{row, columns.begin}, {0, columns.size()}});
    ++boxes.back().count[0];
  }
  return boxes;
}

void Experiment::for_each_read(
    Context& context, const std::function<void(Index, std::span<const float>)>& visit) const {
  constexpr Index kValuesPerJob = Index{1} << 19;
  OrderedQueue queue(context);
  for (const Box& run : occupied()) {
    const Index width = run.count[1];
    const Index affordable =
        std::max<Index>(static_cast<Index>(context.slab_bytes() / sizeof(float)) / width, 1);
    const Index step =
        std::min(round_up(std::max<Index>(kValuesPerJob / width, 1), x->grain()[0]), affordable);
    for_each_cell(run, {step, x->shape()[1]}, [&](const Box& cell) {
      queue.submit([&, width, box = intersect(cell, run)]() -> OrderedQueue::Finish {
        const Values values = x->read(box);
        for (Index i = 0; i < box.count[0]; ++i)
          visit(box.start[0] + i, values.as<float>().subspan(i * width, width));
        return nullptr;
      });
      context.progress().step_reached(static_cast<double>(cell.start[0]) /
                                      static_cast<double>(x->length()));
    });
  }
  queue.drain();
}

}  // namespace adata::smf
