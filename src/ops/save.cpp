#include "adata/ops/save.hpp"

#include "adata/base/error.hpp"

namespace adata {
namespace {

Destination destination_of(const Output& output, const std::vector<Path>& inputs) {
  return {output.path,
          output.overwrite || output.in_place,
          output_format(output.path, output.format).writes_folder,
          {inputs.begin() + (output.in_place ? 1 : 0), inputs.end()}};
}

void refuse_losses(const Path& path, const Report& report) {
  for (const Note& note : report.notes()) {
    if (note.kind == Note::Kind::LeftOut)
      throw Error({path.string(), note.element}, "would be lost: " + note.message,
                  "Write a new file with -o");
  }
}

}  // namespace

void check_output(const Output& output, const std::vector<Path>& inputs) {
  destination_of(output, inputs).check();
}

void save(Dataset dataset, const Output& output, const std::vector<Path>& inputs,
          Context& context) {
  check_output(output, inputs);
  std::optional<StagedOutput> staged;
  context.inputs().guard([&] {
    const Plan plan = within({inputs.empty() ? "" : inputs.front().string(), {}}, [&] {
      return output_format(output.path, output.format)
          .plan(std::move(dataset), output.options, context);
    });
    if (output.in_place) refuse_losses(output.path, context.report());
    if (output.dry_run) return;
    staged.emplace(destination_of(output, inputs));
    within({output.path.string(), {}}, [&] { plan(staged->path()); });
    staged->sync();
  });
  if (!staged) return;
  context.check_cancelled();
  context.inputs().forget(output.path);
  staged->commit();
}

}  // namespace adata
