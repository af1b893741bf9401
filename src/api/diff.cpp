#include <fmt/format.h>

#include "adata/inspect.hpp"
#include "api/operands.hpp"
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

Diff diff(const DiffRequest& request, Task& caller) {
  const auto task = command_task(caller);
  Input first{request.first};
  Input second{request.second};
  settle_options(request.reading, {{&first, &second}}, *task);
  Pairing::Side opened_first = open_side(first, *task);
  return compare_sides(std::move(opened_first), open_side(second, *task), request.options, *task);
}

Diff diff(Dataset first, Dataset second, const DiffOptions& options, Task& caller) {
  const auto task = command_task(caller);
  follow_readings(first, *task);
  follow_readings(second, *task);
  return compare_sides({&default_format(), {}, std::move(first)},
                       {&default_format(), {}, std::move(second)}, options, *task);
}

}  // namespace adata
