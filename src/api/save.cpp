#include "adata/convert.hpp"

#include "api/operands.hpp"
#include "formats/format.hpp"
#include "io/staged_output.hpp"
#include "ops/readings.hpp"
#include "provenance/history.hpp"
#include "provenance/input_record.hpp"
#include "provenance/record.hpp"
#include "provenance/sidecar.hpp"
#include "runtime/input_watch.hpp"
#include "validate/registry.hpp"

namespace adata {
namespace {

Destination destination_of(const Output& output, const std::vector<Path>& inputs) {
  require(!output.in_place || (!inputs.empty() && inputs.front() == output.path),
          "the first input as the output that is saved in place");
  return {output.path,
          output.overwrite || output.in_place,
          output_format(output.path, output.format).writes_folder,
          {inputs.begin() + (output.in_place ? 1 : 0), inputs.end()}};
}

void refuse_losses(const Path& path, const Summary& summary) {
  for (const Note& note : summary.notes()) {
    if (note.kind == Note::Kind::LeftOut)
      throw Error(Code::WouldLose, {path.string(), note.element}, "would be lost: " + note.message,
                  "Write a new file with [[output]]");
  }
}

}  // namespace

void check_output(const Output& output, const std::vector<Path>& inputs) {
  destination_of(output, inputs).check();
}

void save(Dataset dataset, Output output, const std::vector<Path>& inputs, Task& task) {
  settle_options({}, {.output = &output}, task);
  check_output(output, inputs);
  follow_readings(dataset, task);
  std::optional<StagedOutput> staged;
  task.inputs().guard([&] {
    const PlannedWrite plan = within({inputs.empty() ? "" : inputs.front().string(), {}}, [&] {
      return output_format(output.path, output.format)
          .plan(std::move(dataset), output.options, task);
    });
    if (output.in_place) refuse_losses(output.path, task.summary());
    if (output.dry_run) return;
    staged.emplace(destination_of(output, inputs));
    within({output.path.string(), {}}, [&] { plan(staged->path()); });
    staged->sync();
  });
  if (!staged) return;
  task.check_cancelled();
  task.inputs().forget(output.path);
  staged->commit();
}

void save_with_provenance(Dataset dataset, const StepRecord& step, const Output& output,
                          Task& task) {
  require(!step.name.empty(), "a name for a step of a history");
  std::vector<Path> inputs = step.inputs;
  inputs.insert(inputs.end(), step.config_files.begin(), step.config_files.end());
  if (!step.is_stage && provenance_of(dataset).is_null())
    return save(std::move(dataset), output, inputs, task);

  const std::string now = iso_time(std::time(nullptr));
  record_step(dataset, step, {output.path, now, schema::builtin_registries().back().version}, task);
  // The sidecar belongs to the output, so a stale one is replaced; a file that is no sidecar is
  // not.
  const Path sidecar = sidecar_path(output.path);
  const Destination destination{sidecar, output.overwrite || is_sidecar(sidecar), false, inputs};
  destination.check();
  if (output.dry_run) return save(std::move(dataset), output, inputs, task);

  // Staged first and committed last, so that a sidecar never describes a file that failed.
  const StagedOutput staged(destination);
  staged.write_text(sidecar_text(dataset, output.path, now));
  save(std::move(dataset), output, inputs, task);
  staged.commit();
}

Resources spilling_beside(const Path& output, Resources resources) {
  if (resources.scratch_folder.empty() && !output.empty())
    resources.scratch_folder = Destination{output}.folder();
  return resources;
}

}  // namespace adata
