#include "smf/stages.hpp"

#include "api/operands.hpp"
#include "io/input_file.hpp"
#include "provenance/history.hpp"
#include "smf/options/record.hpp"
#include "validate/stage_check.hpp"

namespace adata::smf {
namespace {

Stages stage_named(std::string_view name) {
  return static_cast<Stages>(std::ranges::find(kStageNames, name) - kStageNames.begin());
}

void warn_of_later_stages(const Dataset& dataset, const std::string& making, Summary& summary) {
  const schema::Registry& registry = schema::builtin_registries().back();
  const auto reached = schema::recorded_stage(provenance_of(dataset), registry);
  const std::vector<std::string> order = registry.stages.names();
  if (reached && std::ranges::find(order, *reached) > std::ranges::find(order, making)) {
    summary.warn(Code::Stale, "uns",
                 "the results of the stages after " + making +
                     " are those of the earlier run; run them again");
  }
}

}  // namespace

void check_request(StageRequest& request, Task& task) {
  check(request.options);
  settle_options({}, {.output = &request.output}, task);
}

void check_stage_output(const Output& output, const std::vector<Path>& inputs) {
  if (output_format(output.path, output.format).name == "loom") {
    throw UsageError({output.path.string(), {}}, "a loom cannot hold a stage's history",
                     "Write h5ad or Zarr");
  }
  check_output(output, inputs);
}

Outcome advance_stage(const StageRequest& request, Advance advance, std::vector<Path> other_inputs,
                      Task& task, const std::function<void(Dataset&)>& work) {
  require(request.inputs.size() == 1, "one input for a stage after raw");
  const Path& input = request.inputs.front();
  std::vector<Path> inputs = std::move(other_inputs);
  inputs.insert(inputs.begin(), input);
  check_exists(input);
  check_stage_output(request.output, inputs);

  Dataset dataset = within({input.string(), {}}, [&] {
    Dataset stage = open({input}, task);
    layout::check_stage(stage, advance.from);
    if (stage.obs.length() == 0)
      throw NothingToAnalyse("has no reads",
                             std::string("Give a ") + advance.from + " stage that has some");
    warn_of_later_stages(stage, advance.to, task.summary());
    make_read_names_unique(stage.obs, task.summary());
    record_grouping(request.options.samples, stage);
    work(stage);
    check_grouping(stage);
    return stage;
  });
  Outcome outcome{dataset.source.format, dataset.shape(), "read", "position",
                  std::string(output_format(request.output.path, request.output.format).name)};
  save_with_provenance(std::move(dataset),
                       {advance.to, recorded_params(stage_named(advance.to), request.options),
                        inputs, request.options.config_files, request.argv},
                       request.output, task);
  return outcome;
}

}  // namespace adata::smf
