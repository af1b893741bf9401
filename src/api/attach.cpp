#include "adata/combine.hpp"
#include "api/operands.hpp"

namespace adata {

Outcome attach(AttachRequest request, Task& task) {
  if (request.sources.empty()) throw UsageError("no looms were given", "Name at least one");
  check_keys(request.keys, request.sources.size());
  request.keys.resize(request.sources.size());
  std::vector<Input> looms = inputs_at(request.sources);
  settle_options(request.input.options, {{&request.input}, &request.output, addresses_of(looms)},
                 task);
  std::vector<Path> inputs = request.sources;
  inputs.insert(inputs.begin(), request.input.path);
  check_output(request.output, inputs);

  Dataset target = open_settled(request.input, task);
  const Outcome read = outcome_of(target);
  std::vector<AttachSource> sources;
  for (std::size_t i = 0; i < looms.size(); ++i) {
    task.check_cancelled();
    // Apart, as `attached` passes on only those of a source's notes that bear on the result.
    sources.push_back({open_settled(looms[i], *task.apart()), looms[i].path, request.keys[i]});
  }
  Dataset result = within({request.input.path.string(), {}}, [&] {
    return attached(std::move(target), sources, request.options, task);
  });
  return save_reshaped(std::move(result), read,
                       {.name = "attach", .inputs = inputs, .argv = request.argv}, request.output,
                       task);
}

}  // namespace adata
