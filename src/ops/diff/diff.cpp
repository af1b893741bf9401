#include "ops/diff/diff.hpp"

#include <fmt/core.h>

#include "ops/diff/differ.hpp"
#include "ops/diff/loom_pairing.hpp"
#include "ops/diff/scope_pairing.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

/// One of the two files.
struct DiffSide {
  DiffSide(const char* name, Input given, Task& task)
      : which(name), input(std::move(given)), dataset(open(input, task)) {}

  bool is_loom() const { return is_from_loom(dataset); }

  void read_by_names_of(const DiffSide& other, Diff& result, Task& task) {
    if (auto options = options_for_names_of(other.dataset, dataset, input.options, result, task))
      dataset = open({input.path, input.format, std::move(*options)}, task);
  }

  void list_unread(Diff& result, const Summary& summary) const {
    for (const Note& note : summary.notes()) {
      if (note.kind == Note::Kind::LeftOut && note.file == input.path.string())
        result.not_compared.push_back(
            {note.element, fmt::format("not read from the {}: {}", which, note.message)});
    }
  }

  const char* which;
  Input input;

  Dataset dataset;
};

void pair_up(DiffSide& a, DiffSide& b, Tolerance tolerance, Diff& result, Task& task) {
  if (a.is_loom() || b.is_loom())
    b.is_loom() ? b.read_by_names_of(a, result, task) : a.read_by_names_of(b, result, task);
  const bool any_from_loom = a.dataset.uns.contains("loom") || b.dataset.uns.contains("loom");
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (any_from_loom) set_aside_repeated_names(own->dataset, other->dataset, result, task);
    if (own->is_loom()) pair_matrices(own->dataset, other->dataset, tolerance, result, task);
    move_globals_to_uns(own->dataset);
  }
  pair_scope_records(a.dataset, b.dataset, result, task);
}

}  // namespace

Diff diff(const Input& first, const Input& second, Tolerance tolerance, Task& task) {
  DiffSide a("first", first, task);
  DiffSide b("second", second, task);
  Diff result;
  const auto compare = [&] {
    pair_up(a, b, tolerance, result, task);
    task.progress().expect(work_in(elements_by_path(a.dataset)));
    Differ(result, tolerance, true, task).compare("", slots_of(a.dataset), slots_of(b.dataset));
  };
  task.inputs().guard(compare);
  a.list_unread(result, task.summary());
  b.list_unread(result, task.summary());
  return result;
}

bool same_content(const Element& first, const Element& second, Task& task) {
  Diff result;
  Differ(result, {}, false, task).compare("", first, second);
  return result.is_same();
}

}  // namespace adata
