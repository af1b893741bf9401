#include <fmt/format.h>

#include <algorithm>

#include "adata/reshape.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "formats/modalities.hpp"
#include "model/columns.hpp"
#include "ops/attach/matching.hpp"
#include "ops/concat/parts.hpp"
#include "ops/shared.hpp"
#include "runtime/input_watch.hpp"

namespace adata {
namespace {

constexpr const char* kAttachedColumn = "attached";

/// The reading of a source, with only those notes that bear on its layers. The rest, such as which
/// matrix is its X, would read as if they were said of the result.
std::shared_ptr<const Task> reading_of_layers(const AttachSource& source, const Task& task) {
  const std::shared_ptr<Task> layers = task.apart(source.file.string());
  for (const auto& reading : source.dataset.readings) {
    layers->inputs().include({reading, &reading->inputs()});
    for (const Note& note : reading->summary().notes()) {
      const std::string element = source.file.string() + ": " + note.element;
      const bool is_layer = note.element.starts_with("layers") || is_main_matrix(note.element);
      if (note.kind == Note::Kind::LeftOut && is_layer) {
        layers->summary().left_out(note.code, element, note.message);
      } else if (note.kind == Note::Kind::Warning ||
                 (note.kind == Note::Kind::Renamed && is_layer)) {
        layers->summary().warn(note.code, element, note.message);
      }
    }
  }
  return layers;
}

std::vector<std::string> layers_to_attach(const Dataset& target,
                                          const std::vector<AttachSource>& sources,
                                          const AttachOptions& options, Summary& summary) {
  std::vector<std::string> names = options.layers;
  for (const AttachSource& source : sources) {
    const Mapping& own = source.dataset.layers;
    if (own.empty())
      throw Error(Code::Missing, {source.file.string(), {}}, "has no layers",
                  "Give a file with layers, such as velocyto's loom");
    for (const std::string& name : options.layers) {
      if (!own.contains(name))
        throw Error(Code::Missing, {source.file.string(), "layers"}, "has no " + name,
                    "Choose from: " + list_names(own.names()));
    }
    for (const auto& layer : own) {
      if (options.layers.empty() && std::ranges::count(names, layer.name) == 0)
        names.push_back(layer.name);
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    const auto lacking = std::ranges::find_if(sources, [&](const AttachSource& source) {
      const Element* layer = source.dataset.layers.find(name);
      return layer == nullptr || !is_real_matrix(*layer);
    });
    if (lacking != sources.end())
      summary.left_out(Code::NoPlace, "layers/" + name,
                       lacking->file.string() + " has no such matrix of real numbers");
    return lacking != sources.end();
  });
  if (names.empty())
    throw Error(Code::Missing, {sources.front().file.string(), "layers"},
                "none is a matrix in every file", "Attach the files one by one");
  for (const std::string& name : names) {
    if (target.layers.contains(name) && !options.replace_layers)
      throw Error(Code::Exists, {{}, "layers/" + name}, "is already there",
                  "Pass [[replace_layers]], or choose others with [[layers]]");
  }
  return names;
}

/// Matches the genes of each source that gives any cell, and flags those that all of them have.
std::vector<Selection> match_all_genes(const Table& var, const std::vector<AttachSource>& sources,
                                       const Selection& cells, std::vector<std::uint8_t>& matched,
                                       Summary& summary) {
  const GeneNamesOf wanted(var);
  const Selection used = cells.sorted_then_ordered().first;
  std::vector<GeneRule> weakest(var.length(), GeneRule::Id);
  std::vector<Selection> selections;
  std::optional<std::pair<GeneNamesOf, GeneMatch>> last;
  Index next_used = 0;
  Index source_end = 0;
  for (const AttachSource& source : sources) {
    GeneNamesOf own(source.dataset.var);
    if (!last || last->first != own) last.emplace(own, match_genes(wanted, own));
    const GeneMatch& match = last->second;
    selections.push_back(match.positions);
    source_end += source.dataset.obs.length();
    const Index before = next_used;
    while (next_used < used.size() && used[next_used] < source_end) ++next_used;
    if (next_used == before) continue;
    if (std::ranges::max(match.rules) < GeneRule::Symbol) {
      throw Error(Code::Unmatched, {{}, "var"},
                  fmt::format("no gene matches. It has names such as {}; {} has {}",
                              example_names(*var.index), source.file.string(),
                              example_names(*source.dataset.var.index)),
                  "Check that both use one annotation, with the ids or the symbols in var");
    }
    std::ranges::transform(weakest, match.rules, weakest.begin(),
                           [](GeneRule a, GeneRule b) { return std::min(a, b); });
  }
  for (const GeneRule rule : weakest) matched.push_back(rule >= GeneRule::Symbol ? 1 : 0);
  summary.count("matched_genes", std::ranges::count(matched, 1));
  for (const auto& [key, rule] : {std::pair("genes_by_id", GeneRule::Id),
                                  {"genes_by_symbol", GeneRule::Symbol},
                                  {"ambiguous_genes", GeneRule::Ambiguous}}) {
    if (const Index count = std::ranges::count(weakest, rule); count > 0) summary.count(key, count);
  }
  return selections;
}

/// `flags` marks the cells that matched. scVelo cannot tell the others' zeros from measured ones,
/// and would give them velocities too.
void refuse_unmatched(const Table& obs, std::vector<std::uint8_t> flags, Task& task) {
  for (std::uint8_t& flag : flags) flag ^= 1;
  const Selection gaps = Selection::of_flags(flags);
  if (gaps.size() == 0) return;
  throw Error(Code::Unmatched, {{}, "obs"},
              fmt::format("no match for {} of its {} ({} matched), such as {}; zeros in the new "
                          "layers would pass for their counts",
                          with_commas(gaps.size()), counted(obs.length(), "cell"),
                          with_commas(obs.length() - gaps.size()),
                          example_names(*selected(obs.index, Axis::Rows, gaps, task))),
              "Add any missing loom, or pass [[drop_unmatched]] to remove these cells, or "
              "[[keep_unmatched]] to keep them with obs/attached false");
}

void flag_or_drop(Dataset& dataset, Axis axis, const std::vector<std::uint8_t>& matched,
                  const AttachOptions& options, Task& task) {
  const Index unmatched = std::ranges::count(matched, 0);
  const std::string side = side_of(axis);
  const std::string which =
      counted(unmatched, axis == Axis::Rows ? "cell" : "gene") + " without a match";
  if (options.unmatched == Unmatched::Drop) {
    if (unmatched == std::ssize(matched))
      throw Error(Code::NothingLeft, {{}, side}, "no gene is in every file",
                  "Leave out [[drop_unmatched]]");
    dataset = selected(std::move(dataset), axis, Selection::of_flags(matched), task);
    if (unmatched > 0) task.summary().left_out(Code::Excluded, side, which);
    if (options.replace_layers) table_of(dataset, axis).columns.take(kAttachedColumn);
    return;
  }
  Mapping& columns = table_of(dataset, axis).columns;
  const std::string name =
      options.replace_layers ? kAttachedColumn : columns.free_name(kAttachedColumn);
  if (name != kAttachedColumn)
    task.summary().renamed(join_path(side, kAttachedColumn), name,
                           "an earlier column has the name");
  columns.set(name, in_memory(Values::of(DType::Bool, matched)));
  if (unmatched > 0) {
    task.summary().warn(Code::Filled, side,
                        fmt::format("{}: the new layers' zeros there were not measured. {}/{} is "
                                    "false for them, and [[drop_unmatched]] removes them",
                                    which, side, name));
  }
}

}  // namespace

Dataset attached(Dataset target, std::vector<AttachSource> sources, const AttachOptions& options,
                 Task& task) {
  require(!sources.empty(), "at least one source of layers");
  target = only_modality(std::move(target), task);
  for (int number = 1; AttachSource & source : sources) {
    require(source.dataset.obs.index && source.dataset.var.index,
            "names for both axes of a Dataset");
    if (source.file.empty()) source.file = fmt::format("input {}", number);
    ++number;
    source.dataset = only_modality(std::move(source.dataset), task);
    target.readings.push_back(reading_of_layers(source, task));
  }
  follow_readings(target, task);
  Summary& summary = task.summary();
  const std::vector<std::string> names = layers_to_attach(target, sources, options, summary);
  summary.state("layers", list_names(names));
  const Selection cells = match_cells(target.obs, sources, options.sample_column, summary);
  std::vector<std::uint8_t> matched_genes;
  const std::vector<Selection> genes =
      match_all_genes(target.var, sources, cells, matched_genes, summary);
  std::vector<std::uint8_t> matched_cells(cells.size());
  for (Index i = 0; i < cells.size(); ++i) matched_cells[i] = cells[i] != Selection::kGap ? 1 : 0;
  if (options.unmatched == Unmatched::Refuse) refuse_unmatched(target.obs, matched_cells, task);

  std::map<std::vector<const void*>, SparsePtr> made;
  for (const std::string& name : names) {
    std::vector<Element> layers;
    std::vector<const void*> identities;
    for (const AttachSource& source : sources) {
      identities.push_back(identity_of(*source.dataset.layers.find(name)));
      layers.emplace_back(as_sparse(*source.dataset.layers.find(name), Axis::Rows));
    }
    std::vector<MatrixShare> shares;
    for (std::size_t i = 0; i < sources.size(); ++i)
      shares.push_back({{&layers[i], sources[i].dataset.obs.length()}, genes[i]});
    SparsePtr& layer = made[identities];
    if (!layer)
      layer = selected(
          std::get<SparsePtr>(stack_matrices("layers/" + name, shares, std::nullopt, task)),
          Axis::Rows, cells);
    target.layers.set(name, layer);
  }

  flag_or_drop(target, Axis::Rows, matched_cells, options, task);
  flag_or_drop(target, Axis::Columns, matched_genes, options, task);
  return target;
}

}  // namespace adata
