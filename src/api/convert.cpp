#include "adata/convert.hpp"

#include "api/option_rules.hpp"
#include "formats/format.hpp"

namespace adata {

Shape saved_shape(const Dataset& dataset, const Output& output) {
  const Table& genes = raw_becomes_x(dataset, output) ? dataset.raw->var : dataset.var;
  return {dataset.obs.length(), genes.length()};
}

Outcome convert(Input input, Output output, Task& task) {
  settle_options(input.options, {{&input}, &output}, task);
  check_output(output, {input.path});
  // Within one format, chunks in its own layout can be copied.
  if (const Format& to = output_format(output.path, output.format);
      input.format == to.name && to.stored_layout)
    input.options.layout = to.stored_layout;

  Dataset dataset = open(input, task);
  Outcome outcome{dataset.source.format, dataset.shape()};
  if (const Shape saved = saved_shape(dataset, output); saved != outcome.shape)
    outcome.written = saved;
  save(std::move(dataset), output, {input.path}, task);
  return outcome;
}

}  // namespace adata
