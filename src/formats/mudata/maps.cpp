#include "formats/mudata/maps.hpp"

#include <algorithm>
#include <unordered_set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/modalities.hpp"
#include "formats/names.hpp"
#include "model/columns.hpp"

namespace adata::mudata {
namespace {

/// The global row of each of the modality's own, if the stored map has each of those exactly once.
std::optional<Selection> rows_by_map(const StoredAxis& axis) {
  const Index length = axis.global_names->length();
  if (!axis.map || !is_real(axis.map->dtype()) || axis.map->shape() != Shape{length})
    return std::nullopt;
  std::vector<std::int32_t> rows(axis.own_names->length(), Selection::kGap);
  const Values map = cast(axis.map, DType::Float64)->read_all();
  for (std::int32_t i = 0; i < length; ++i) {
    const double entry = map.as<double>()[i];
    if (entry == 0) continue;
    const bool in_range = entry >= 1 && entry <= static_cast<double>(rows.size());
    if (!in_range) return std::nullopt;
    std::int32_t& row = rows[static_cast<std::size_t>(entry) - 1];
    if (std::exchange(row, i) != Selection::kGap) return std::nullopt;
  }
  if (std::ranges::count(rows, Selection::kGap) > 0) return std::nullopt;
  return Selection(std::move(rows), length);
}

bool names_agree(const StoredAxis& axis, const Selection& rows, Task& task) {
  return !rows.has_gaps() &&
         names::same_as_text(selected(axis.global_names, Axis::Rows, rows, task), axis.own_names,
                             task);
}

/// A name that the global table lacks is a gap. Nothing if a name could stand for several rows.
std::optional<Selection> rows_by_name(const StoredAxis& axis, Task& task) {
  const Index length = axis.global_names->length();
  for (const Index first : {axis.offset, Index{0}}) {
    Selection run = Selection::of_range({first, first + axis.own_names->length()}, length);
    if (names_agree(axis, run, task)) return run;
  }
  if (count_repeats(*axis.own_names) > 0) return std::nullopt;
  const names::Positions position_of(axis.global_names);
  std::vector<std::int32_t> rows;
  std::unordered_set<std::string> unmatched;
  for (const std::string& name : read_texts(axis.own_names)) {
    rows.push_back(position_of(name));
    if (rows.back() == Selection::kGap) unmatched.insert(name);
  }
  const auto is_unmatched = [&](const std::string& name) { return unmatched.contains(name); };
  if (!unmatched.empty() && std::ranges::any_of(read_texts(axis.global_names), is_unmatched))
    return std::nullopt;
  return Selection(std::move(rows), length);
}

}  // namespace

ArrayPtr sound_map(const StoredAxis& axis, Task& task) {
  const std::optional<Selection> stored = rows_by_map(axis);
  if (stored && names_agree(axis, *stored, task))
    return is_integer(axis.map->dtype()) ? axis.map : map_of(*stored);

  const std::optional<Selection> named = rows_by_name(axis, task);
  if (!named)
    throw Error(Code::Ambiguous, {{}, axis.path},
                std::string(axis.map ? "does not fit the names" : "is missing") +
                    ", and the names repeat, so the modality's rows cannot be placed",
                "Make the names unique, call update() in mudata, and save the file again");
  Summary& summary = task.summary();
  if (named->has_gaps()) {
    Index gaps = 0;
    for (Index i = 0; i < named->size(); ++i) gaps += (*named)[i] == Selection::kGap ? 1 : 0;
    summary.warn(Code::Unmatched, axis.path,
                 "the global table lacks " + counted(gaps, "name") +
                     " of the modality; such rows get no global values, and no subset keeps them");
  } else if (axis.map) {
    summary.warn(Code::Mismatch, axis.path, "does not fit the names, so rows are matched by name");
  }
  return map_of(*named);
}

}  // namespace adata::mudata
