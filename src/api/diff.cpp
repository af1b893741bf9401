#include <fmt/format.h>

#include "adata/inspect.hpp"
#include "api/operands.hpp"
#include "formats/modalities.hpp"
#include "formats/pairing.hpp"
#include "ops/differ.hpp"
#include "ops/shared.hpp"
#include "runtime/input_watch.hpp"

namespace adata {
namespace {

Pairing::Side open_side(const Input& input, Task& task) {
  return {&input_format(input.path, input.format, task), input, open_settled(input, task)};
}

void list_unread(const char* which, const Dataset& dataset, Diff& result) {
  for (const auto& reading : dataset.readings) {
    for (const Note& note : reading->summary().notes()) {
      if (note.kind == Note::Kind::LeftOut)
        result.not_compared.push_back({note.kind, note.element,
                                       fmt::format("not read from the {}: {}", which, note.message),
                                       note.code, note.file});
    }
  }
}

Diff compare_sides(Pairing::Side first, Pairing::Side second, const DiffOptions& options,
                   Task& task) {
  require(options.absolute >= 0 && options.relative >= 0, "tolerances of 0 or more");
  const Tolerance tolerance{options.absolute, options.relative};
  if (first.dataset.modalities.empty() != second.dataset.modalities.empty()) {
    for (Dataset* dataset : {&first.dataset, &second.dataset})
      *dataset = only_modality(std::move(*dataset), task);
  }
  Pairing pairing{std::move(first), std::move(second), tolerance, task, open_settled, same_content};
  Diff result;
  task.inputs().guard([&] {
    for (const Format* format : all_formats()) {
      if (format->pair != nullptr) format->pair(pairing);
    }
    result = compare_paired(pairing);
  });
  list_unread("first", pairing.first.dataset, result);
  list_unread("second", pairing.second.dataset, result);
  return result;
}

}  // namespace

Diff diff(const DiffRequest& request, Task& task) {
  const auto own = command_task(task);
  Input first{request.first};
  Input second{request.second};
  settle_options(request.reading, {{&first, &second}}, *own);
  Pairing::Side opened_first = open_side(first, *own);
  return compare_sides(std::move(opened_first), open_side(second, *own), request.options, *own);
}

Diff diff(Dataset first, Dataset second, const DiffOptions& options, Task& task) {
  const auto own = command_task(task);
  follow_readings(first, *own);
  follow_readings(second, *own);
  return compare_sides({&default_format(), {}, std::move(first)},
                       {&default_format(), {}, std::move(second)}, options, *own);
}

}  // namespace adata
