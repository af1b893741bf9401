#include "validate/validate.hpp"

#include <algorithm>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "provenance/history.hpp"
#include "provenance/snapshot.hpp"
#include "runtime/input_watch.hpp"
#include "validate/data_check.hpp"
#include "validate/stage_check.hpp"

namespace adata::schema {
namespace {

/// The version that the file records if we have it; else the newest, and an error.
const Registry& builtin_for(const Json& provenance, Summary& summary) {
  const std::vector<Registry>& known = builtin_registries();
  const std::string version = plain_text(member_of(provenance, "schema_registry_version"));
  const auto found = std::ranges::find(known, version, &Registry::version);
  if (found == known.end() && !version.empty()) {
    summary.error(
        Code::Unsupported, "uns/smftools/schema_registry_version",
        "version " + version + " is not known to this adata; upgrade it, or pass [[registry]]");
  }
  return found != known.end() ? *found : known.back();
}

void check_keys(const Dataset& dataset, const Validation& validation,
                const std::optional<Registry>& own, Validated& result, Summary& summary) {
  const Json provenance = provenance_of(dataset);
  const Registry& registry = own ? *own : builtin_for(provenance, summary);
  compare_with_snapshot(dataset, member_of(provenance, "schema"), summary);

  result.stage = !validation.stage.empty() ? validation.stage
                                           : recorded_stage(provenance, registry).value_or("");
  if (result.stage.empty() && own) {
    if (registry.stages.size() > 1) {
      throw UsageError("the file records no stage of this registry",
                       "Pass [[stage]] one of: " + list_names(registry.stages.names()));
    }
    result.stage = registry.stages.begin()->name;
  }
  if (result.stage.empty()) return;
  result.registry_version = registry.version;
  check_stage(dataset, registry, result.stage, summary);
}

/// What a reader would leave out or warn of is a warning here, unless an error already covers it.
std::vector<Note> findings_in(const Summary& summary) {
  std::vector<Note> errors;
  std::vector<Note> warnings;
  for (Note& note : summary.notes()) {
    if (note.kind == Note::Kind::Error)
      errors.push_back(std::move(note));
    else if (note.kind == Note::Kind::Warning)
      warnings.push_back(std::move(note));
    else if (note.kind == Note::Kind::LeftOut)
      warnings.push_back({Note::Kind::Warning, note.element,
                          "a conversion would leave out: " + note.message, note.code, note.file});
  }
  std::set<std::string> in_error;
  for (const Note& error : errors) in_error.insert(error.element);
  std::erase_if(warnings, [&](const Note& note) { return in_error.contains(note.element); });
  errors.insert(errors.end(), warnings.begin(), warnings.end());
  return errors;
}

Validated collect_findings(const Validation& validation, Task& task) {
  std::optional<Registry> own;
  if (!validation.registry.empty()) own = load_registry(validation.registry);
  if (!validation.stage.empty())
    own.value_or(builtin_registries().back()).stages_up_to(validation.stage);

  Summary& summary = task.summary();
  summary.collect_errors();
  Validated result;
  const Origin file{validation.input.path.string(), {}};
  const Format* format = nullptr;
  if (!summary.attempt(file, [&] {
        format = &input_format(validation.input.path, validation.input.format, task);
      })) {
    return {.format = "unknown", .findings = findings_in(summary)};
  }
  result.format = format->name;
  Input input = validation.input;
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
    check_data(*dataset, task);
    summary.attempt(file, [&] { check_keys(*dataset, validation, own, result, summary); });
  }
  result.findings = findings_in(summary);
  return result;
}

}  // namespace

Validated validate(const Validation& validation, const Task& task) {
  const auto own = task.apart();
  Validated result;
  own->inputs().guard([&] { result = collect_findings(validation, *own); });
  return result;
}

}  // namespace adata::schema
