#include "ops/save.hpp"

#include "adata/error.hpp"
#include "runtime/input_watch.hpp"

namespace adata {
namespace {

Destination destination_of(const Output& output, const std::vector<Path>& inputs) {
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

void save(Dataset dataset, const Output& output, const std::vector<Path>& inputs, Task& task) {
  check_output(output, inputs);
  for (const auto& reading : dataset.readings) task.follow(*reading);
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

}  // namespace adata
