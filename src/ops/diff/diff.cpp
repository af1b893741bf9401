#include "ops/diff/diff.hpp"

#include <fmt/format.h>

#include "formats/pairing.hpp"
#include "ops/diff/differ.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

Pairing::Side open_side(Input input, Task& task) {
  const Format& format = input_format(input.path, input.format, task);
  input.format = format.name;
  return {&format, input, open(input, task)};
}

void list_unread(const char* which, const Input& input, const Summary& summary, Diff& result) {
  for (const Note& note : summary.notes()) {
    if (note.kind == Note::Kind::LeftOut && note.file == input.path.string())
      result.not_compared.push_back(
          {note.element, fmt::format("not read from the {}: {}", which, note.message)});
  }
}

}  // namespace

Diff diff(const Input& first, const Input& second, Tolerance tolerance, Task& task) {
  Pairing pairing{
      open_side(first, task), open_side(second, task), tolerance, task, open, same_content};
  Diff result;
  task.inputs().guard([&] {
    for (const Format* format : all_formats()) {
      if (format->pair != nullptr) format->pair(pairing);
    }
    result.changes_of_form = pairing.changes_of_form;
    task.progress().expect(work_in(elements_by_path(pairing.first.dataset)));
    const DiffRules rules{tolerance, true, pairing.json_texts, pairing.equal_matrices};
    Differ(result, rules, task)
        .compare("", slots_of(pairing.first.dataset), slots_of(pairing.second.dataset));
  });
  list_unread("first", first, task.summary(), result);
  list_unread("second", second, task.summary(), result);
  return result;
}

bool same_content(const Element& first, const Element& second, Task& task) {
  Diff result;
  Differ(result, {}, task).compare("", first, second);
  return result.is_same();
}

}  // namespace adata
