#include "ops/convert.hpp"

#include "formats/loom/main_matrix.hpp"
#include "ops/option_rules.hpp"

namespace adata {

Shape saved_shape(const Dataset& dataset, const Output& output) {
  const Table& genes = loom::raw_is_main(dataset, output.options) ? dataset.raw->var : dataset.var;
  return {dataset.obs.length(), genes.length()};
}

Outcome convert(Input input, Output output, Task& task) {
  settle_options(input.options, {{&input}, &output}, task);
  check_output(output, {input.path});
  // From loom to loom, dense chunks can be copied.
  if (input.format == "loom" && output_format(output.path, output.format).name == "loom")
    input.options.layout = Layout::Dense;

  Dataset dataset = open(input, task);
  Outcome outcome{dataset.source.format, dataset.shape()};
  if (const Shape saved = saved_shape(dataset, output); saved != outcome.shape)
    outcome.written = saved;
  save(std::move(dataset), output, {input.path}, task);
  return outcome;
}

}  // namespace adata
