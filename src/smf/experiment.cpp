#include "smf/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "io/text_table.hpp"
#include "model/columns.hpp"
#include "provenance/history.hpp"
#include "runtime/progress.hpp"
#include "smf/grouping.hpp"
#include "validate/stage_check.hpp"

namespace adata::smf {
namespace {

Error lacks(const std::string& what, const std::string& stage) {
  return Error(Code::Missing, fmt::format("is not a {} stage: it lacks {}", stage, what),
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
        throw Error(Code::Mismatch, {{}, "var"},
                    "the positions of " + names[code] + " are not together", "Restore their order");
    }
  });
  return blocks;
}

std::vector<SiteFlags> read_sites(const Table& var, const std::string& reference, Strand strand,
                                  Range columns) {
  std::vector<SiteFlags> flags(columns.size());
  for (const SiteType type : kSiteTypes) {
    const std::string name = site_column(reference, strand, type);
    const auto* mask = find_as<ArrayPtr>(var.columns, name);
    if (mask == nullptr || (*mask)->dtype() != DType::Bool) throw lacks("var/" + name, "raw");
    const Values sites = (*mask)->read_rows(columns);
    for (Index i = 0; i < columns.size(); ++i)
      flags[i] |= sites.as<std::uint8_t>()[i] != 0 ? flag_of(type) : 0;
  }
  return flags;
}

/// Offsets in a block stand for distances along the contig, so none of its columns may be missing.
void locate(ReadGroup& group, const Table& var) {
  const Index first = group.columns.begin;
  group.contig =
      to_text(as_plain_array(*var.columns.find("reference_id"))->read_rows({first, first + 1}))
          .strings()
          .front();
  const Values positions =
      cast(as_plain_array(*var.columns.find("reference_position"))->read_rows(group.columns),
           DType::Int64);
  const auto position = positions.as<std::int64_t>();
  group.first_position = position.front();
  if (group.first_position < 0 || std::ranges::adjacent_find(position, [](Index a, Index b) {
                                    return b <= a || b - a != 1;
                                  }) != position.end())
    throw Error(Code::Mismatch, {{}, "var"},
                "the positions of " + group.name + " are not consecutive",
                "Keep every position of a region, in order");
}

}  // namespace

SiteFlags flags_of(const std::vector<SiteType>& types) {
  SiteFlags flags = 0;
  for (const SiteType type : types) flags |= flag_of(type);
  return flags;
}

SiteFlags with_ambiguous(SiteFlags flags) {
  return (flags & (flag_of(SiteType::GpC) | flag_of(SiteType::CpG))) != 0
             ? flags | flag_of(SiteType::Ambiguous)
             : flags;
}

std::string uns_key(std::string_view name) {
  // Zarr keeps these beginnings for itself.
  const bool reserved = name.starts_with('.') || name.starts_with("__") || name == "zarr.json";
  std::string key;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '/' || c == '\\' || c == '%' || byte < ' ' || (reserved && key.empty())) {
      key += fmt::format("%{:02X}", byte);
    } else {
      key += c;
    }
  }
  return key;
}

NothingToAnalyse no_calls_at(const std::vector<std::string>& site_types, const std::string& flag) {
  return NothingToAnalyse("no read has a call at a site of type " + list_names(site_types),
                          "Choose others with " + flag);
}

Experiment::Experiment(Dataset source, const std::string& stage, Positions positions)
    : dataset(std::move(source)) {
  check_keys(stage);
  const auto recorded = recorded_setting(dataset, provenance_of(dataset), "smf_modality");
  if (!recorded) throw lacks("a history that records smf_modality", stage);
  modality = modality_named(*recorded);
  // A sparse matrix would have lost the difference between no call and an unmodified base.
  if (!dataset.x || dataset.x->as<ArrayPtr>() == nullptr || !is_float(dtype_of(*dataset.x).value()))
    throw lacks("a dense X of floats", stage);
  x = cast(*dataset.x->as<ArrayPtr>(), DType::Float32);
  find_groups();
  if (positions == Positions::Consecutive) {
    for (ReadGroup& group : groups) locate(group, dataset.var);
  }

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
  Summary findings;
  schema::check_stage(dataset, schema::builtin_registries().back(), stage, findings);
  std::vector<std::string> missing;
  for (const Note& note : findings.notes()) {
    missing.push_back(note.code == Code::Missing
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
    const bool both = strands[row] == name_of(Strand::Both);
    const bool bottom = strands[row] == name_of(Strand::Bottom);
    const Strand own = both ? Strand::Both : strand_of(bottom);
    const Strand opposite = both ? Strand::Both : strand_of(!bottom);
    const auto [entry, is_new] = numbers.emplace(reference_strand(reference, own), groups.size());
    if (is_new) {
      const Range* columns = blocks.find(reference);
      if (columns == nullptr)
        throw Error(Code::Missing, {{}, "var"}, "has no positions for the reads of " + reference,
                    "Remove those reads");
      groups.push_back({entry->first,
                        {},
                        *columns,
                        read_sites(dataset.var, reference, own, *columns),
                        read_sites(dataset.var, reference, opposite, *columns)});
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

std::vector<std::uint8_t> Experiment::used_reads() const {
  if (!dataset.obs.columns.contains("passes_dedup")) throw lacks("obs/passes_dedup", "preprocess");
  std::vector<std::uint8_t> used;
  for (const double flag : numbers("passes_dedup")) used.push_back(flag == 1 ? 1 : 0);
  return used;
}

std::vector<Cohort> Experiment::cohorts() const {
  const std::vector<std::uint8_t> used = used_reads();
  const std::vector<std::string> samples = cohort_labels(dataset);
  std::map<std::pair<std::string, std::size_t>, std::vector<Index>> rows;
  for (Index row = 0; row < std::ssize(places); ++row) {
    if (used[row] == 1) rows[{samples[row], places[row].first}].push_back(row);
  }
  std::vector<Cohort> all;
  all.reserve(rows.size());
  for (auto& [key, members] : rows) all.push_back({key.first, key.second, std::move(members)});
  return all;
}

std::vector<Cohort> Experiment::cohorts_to_analyse() const {
  std::vector<Cohort> all = cohorts();
  if (!all.empty()) return all;
  throw NothingToAnalyse("no read has passes_dedup",
                         "Run `adata smf preprocess` with looser filters");
}

std::vector<SiteType> Experiment::access_types() const {
  std::vector<SiteType> types = targets();
  if (std::ranges::count(types, SiteType::GpC) > 0) std::erase(types, SiteType::CpG);
  return types;
}

std::vector<SiteType> Experiment::targets() const {
  const auto recorded = recorded_setting(dataset, provenance_of(dataset), "mod_target_bases");
  if (!recorded) throw lacks("a history that records mod_target_bases", "preprocess");
  return site_types_named(parse_typed_list(*recorded));
}

std::vector<std::string> Experiment::usual_sites() const {
  if (modality == Modality::Deaminase) return {"C"};
  const std::string called = text_at(dataset.uns, {"called_bases"}).value_or("");
  if (modality == Modality::Direct ? called != "C" : called == "A") return {"A"};
  return {"GpC", "CpG"};
}

std::vector<SiteFlags> Experiment::called_sites(const ReadGroup& group) const {
  SiteFlags both = 0;
  for (const Index row : group.rows) both |= both_strands[row];
  std::vector<SiteFlags> sites = group.own_sites;
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] |= group.opposite_sites[i] & both;
  return sites;
}

std::vector<Index> Experiment::sites_of(const ReadGroup& group, SiteFlags wanted) const {
  const std::vector<SiteFlags> sites = called_sites(group);
  std::vector<Index> offsets;
  for (Index i = 0; i < std::ssize(sites); ++i) {
    if ((sites[i] & wanted) != 0) offsets.push_back(i);
  }
  return offsets;
}

std::vector<numeric::BinaryCalls> Experiment::binary_calls(
    const std::vector<std::vector<Index>>& sites, Task& task) const {
  const auto* layer = find_as<ArrayPtr>(dataset.layers, "nan0_0minus1");
  if (layer == nullptr) throw lacks("a dense layers/nan0_0minus1", "preprocess");
  std::vector<numeric::BinaryCalls> calls;
  for (std::size_t i = 0; i < groups.size(); ++i)
    calls.emplace_back(std::ssize(groups[i].rows), std::ssize(sites[i]));
  for_each_read<std::int8_t>(*cast(*layer, DType::Int8), task,
                             [&](Index row, std::span<const std::int8_t> values) {
                               const auto [group, read] = places[row];
                               for (Index site = 0; site < std::ssize(sites[group]); ++site)
                                 calls[group].set(read, site, values[sites[group][site]]);
                             });
  return calls;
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

void Experiment::for_each_slab(const Array& matrix, Task& task,
                               const std::function<void(const Box&, const Values&)>& visit) const {
  constexpr Index kValuesPerJob = Index{1} << 19;
  OrderedQueue queue(task);
  for (const Box& run : occupied()) {
    const Index width = run.count[1];
    const Index affordable =
        std::max<Index>(static_cast<Index>(task.runtime().slab_bytes() / sizeof(float)) / width, 1);
    const Index step = std::min(
        round_up(std::max<Index>(kValuesPerJob / width, 1), matrix.grain()[0]), affordable);
    for_each_cell(run, {step, x->shape()[1]}, [&](const Box& cell) {
      queue.submit([&, box = intersect(cell, run)]() -> OrderedQueue::Finish {
        visit(box, matrix.read(box));
        return nullptr;
      });
      task.progress().step_reached(static_cast<double>(cell.start[0]) /
                                   static_cast<double>(x->length()));
    });
  }
  queue.drain();
}

}  // namespace adata::smf
