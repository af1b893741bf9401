#include "adata/convert.hpp"

#include "adata/error.hpp"
#include "formats/format.hpp"
#include "ops/layout.hpp"
#include "runtime/input_watch.hpp"

namespace adata {

Dataset open(const Input& input, Task& task) {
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

}  // namespace adata
