#include <algorithm>
#include <set>

#include "adata/convert.hpp"
#include "adata/error.hpp"
#include "adata/validate.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "provenance/history.hpp"
#include "provenance/sidecar.hpp"
#include "provenance/snapshot.hpp"
#include "runtime/input_watch.hpp"
#include "validate/data_check.hpp"
#include "validate/registry.hpp"
#include "validate/stage_check.hpp"

namespace adata {
namespace {

using schema::Registry;

/// The version that the file records if we have it; else the newest, and an error.
const Registry& builtin_for(const Json& provenance, Summary& summary) {
  const std::vector<Registry>& known = schema::builtin_registries();
  const std::string version = plain_text(member_of(provenance, "schema_registry_version"));
  const auto found = std::ranges::find(known, version, &Registry::version);
  if (found == known.end() && !version.empty()) {
    summary.error(
        Code::Unsupported, "uns/smftools/schema_registry_version",
        "version " + version + " is not known to this adata; upgrade it, or pass [[registry]]");
  }
  return found != known.end() ? *found : known.back();
}

void check_recorded_keys(const Dataset& dataset, const ValidateRequest& request,
                         const std::optional<Registry>& own, Validated& result, Summary& summary) {
  const Json provenance = provenance_of(dataset);
  const Registry& registry = own ? *own : builtin_for(provenance, summary);
  compare_with_snapshot(dataset, member_of(provenance, "schema"), summary);

  result.stage = !request.stage.empty() ? request.stage
                                        : schema::recorded_stage(provenance, registry).value_or("");
  if (result.stage.empty() && own) {
    if (registry.stages.size() > 1) {
      throw UsageError("the file records no stage of this registry",
                       "Pass [[stage]] one of: " + list_names(registry.stages.names()));
    }
    result.stage = registry.stages.begin()->name;
  }
  if (result.stage.empty()) return;
  result.registry_version = registry.version;
  schema::check_stage(dataset, registry, result.stage, summary);
}

/// The note on a partial loss names the part, and any other gives a reason.
std::string as_loss(const Note& note) {
  const bool is_partial = note.code == Code::PartlyKept || note.code == Code::UnreadAttributes;
  return (is_partial ? "a conversion would leave out " : "a conversion would leave it out: ") +
         note.message;
}

/// What a reader would leave out or warn of is a warning here, unless an error already covers it.
Validated with_findings(Validated result, const Summary& summary) {
  std::set<std::string> in_error;
  for (Note& note : summary.notes()) {
    if (note.kind == Note::Kind::Error) {
      in_error.insert(note.element);
      result.errors.push_back(std::move(note));
    } else if (note.kind == Note::Kind::Warning) {
      result.warnings.push_back(std::move(note));
    } else if (note.kind == Note::Kind::LeftOut) {
      result.warnings.push_back(
          {Note::Kind::Warning, note.element, as_loss(note), note.code, note.file});
    }
  }
  std::erase_if(result.warnings, [&](const Note& note) { return in_error.contains(note.element); });
  return result;
}

Validated collect_findings(const ValidateRequest& request, Task& task) {
  std::optional<Registry> own;
  if (!request.registry.empty()) own = schema::load_registry(request.registry);
  if (!request.stage.empty())
    own.value_or(schema::builtin_registries().back()).stages_up_to(request.stage);

  Summary& summary = task.summary();
  summary.collect_errors();
  Validated result;
  const Origin file{request.input.path.string(), {}};
  const Format* format = nullptr;
  if (!summary.attempt(
          file, [&] { format = &input_format(request.input.path, request.input.format, task); })) {
    return with_findings({.format = "unknown"}, summary);
  }
  result.format = format->name;
  Input input = request.input;
  if (format->stored_layout) input.options.layout = format->stored_layout;

  std::optional<Dataset> dataset;
  summary.attempt(file, [&] { dataset = open(input, task); });
  if (dataset) result.format = dataset->source.format;
  if (format->check != nullptr)
    summary.attempt(file, [&] { format->check(input.path, dataset ? &*dataset : nullptr, task); });
  if (dataset) {
    if (dataset->source.old_layout)
      summary.warn(Code::Encoding, "/",
                   "has a layout from before anndata 0.8; adata convert updates it");
    schema::check_data(*dataset, task);
    summary.attempt(file, [&] { check_recorded_keys(*dataset, request, own, result, summary); });
  }
  return with_findings(std::move(result), summary);
}

}  // namespace

Validated validate(const ValidateRequest& request, const Task& task) {
  const auto own = task.apart();
  Validated result;
  own->inputs().guard([&] { result = collect_findings(request, *own); });
  return result;
}

std::string snapshot(SnapshotRequest request, Task& task) {
  require(request.format == TextFormat::YAML || request.format == TextFormat::JSON,
          "YAML or JSON for a snapshot");
  request.input.options.detail = Detail::Metadata;
  const Json live = snapshot_of(open(request.input, task));
  return request.format == TextFormat::JSON ? json_text(live, 2) + "\n" : yaml_text(live);
}

}  // namespace adata
