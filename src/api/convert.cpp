#include "api/operands.hpp"
#include "provenance/history.hpp"

namespace adata {
namespace {

bool is_footprinting(const Dataset& dataset) {
  try {
    return recorded_setting(dataset, provenance_of(dataset), "smf_modality").has_value();
  } catch (const Error&) {
    // A command that needs the provenance refuses it itself.
    return false;
  }
}

void note_saving(const Dataset& dataset, const Output& output, Outcome& outcome) {
  const Table& genes = raw_becomes_x(dataset, output) ? dataset.raw->var : dataset.var;
  outcome.written = Shape{dataset.obs.length(), genes.length()};
  outcome.output_format = output_format(output.path, output.format).name;
}

}  // namespace

Outcome outcome_of(const Dataset& input) {
  if (is_footprinting(input)) return {input.source.format, input.shape(), "read", "position"};
  return {input.source.format, input.shape()};
}

Outcome save_reshaped(Dataset result, Outcome read, StepRecord step, const Output& output,
                      Task& task) {
  note_saving(result, output, read);
  step.is_stage = false;
  save_with_provenance(std::move(result), step, output, task);
  return read;
}

Outcome convert(ConvertRequest request, Task& task) {
  auto& [input, output] = request;
  settle_options(input.options, {{&input}, &output}, task);
  check_output(output, {input.path});
  // Within one format, chunks in its own layout can be copied.
  if (const Format& to = output_format(output.path, output.format);
      input.format == to.name && to.stored_layout)
    input.options.layout = to.stored_layout;

  Dataset dataset = open_settled(input, task);
  Outcome outcome = outcome_of(dataset);
  note_saving(dataset, output, outcome);
  if (outcome.written == outcome.shape) outcome.written.reset();
  save(std::move(dataset), output, {input.path}, task);
  return outcome;
}

}  // namespace adata
