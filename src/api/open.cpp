#include "api/operands.hpp"

#include "formats/format.hpp"
#include "ops/layout.hpp"
#include "runtime/input_watch.hpp"

namespace adata {

Dataset open_settled(const Input& input, Task& task) {
  const Format& format = input_format(input.path, input.format, task);
  const std::shared_ptr<Task> reading = task.apart(input.path.string());
  task.follow(*reading);
  return within({input.path.string(), {}}, [&] {
    Dataset dataset = reading->inputs().explaining(
        [&] { return format.read(input.path, input.options, *reading); });
    dataset.readings = {reading};
    if (input.options.layout) set_layout(dataset, *input.options.layout, *reading);
    return dataset;
  });
}

Dataset open(const Input& input, Task& task) {
  Input settled = input;
  settle_options(input.options, {{&settled}}, task);
  return open_settled(settled, task);
}

Dataset open_for(Input input, Output& output, Task& task) {
  settle_options(input.options, {{&input}, &output}, task);
  return open_settled(input, task);
}

}  // namespace adata
