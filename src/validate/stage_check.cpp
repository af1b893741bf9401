#include "validate/stage_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "provenance/history.hpp"
#include "provenance/snapshot.hpp"
#include "validate/registry.hpp"

namespace adata::schema {
namespace {

class StageCheck {
 public:
  StageCheck(Dataset dataset, const Registry& registry, Summary& summary)
      : dataset_(std::move(dataset)),
        provenance_(provenance_of(dataset_)),
        registry_(registry),
        summary_(summary) {
    // smftools stores this mapping as text, under another name.
    if (!provenance_.is_null() && !dataset_.uns.contains("smftools"))
      dataset_.uns.set("smftools", Mapping{});
  }

  void check(const std::string& stage_name, const Key& key) {
    const std::vector<std::string> found = names_matching(key);
    const std::string path = join_path(key.slot, key.name);
    if (found.empty() && key.required && applies(key) && reported_missing_.insert(path).second) {
      const std::string& command = registry_.stages.find(stage_name)->command;
      const std::string& maker = command.empty() ? key.created_by : command;
      summary_.error(Code::Missing, path,
                     fmt::format("is missing from stage {}{}", stage_name,
                                 maker.empty() ? "" : "; `" + maker + "` makes it"));
    }
    for (const std::string& name : found) {
      const Element& element = *members_of(dataset_, key.slot).find(name);
      const auto fits = [&](const std::string& dtype) { return has_dtype(element, dtype); };
      if (!fits(key.dtype) && std::ranges::none_of(key.also_accepts, fits)) {
        summary_.error(
            Code::Mismatch, join_path(key.slot, name),
            fmt::format("is {}, but the registry says {}", live_dtype(element), key.dtype));
      }
    }
    const auto is_met = [&](const std::vector<std::string>& all_of) {
      return std::ranges::all_of(all_of, [&](const std::string& item) { return is_present(item); });
    };
    if (!found.empty() && !key.needs.empty() && std::ranges::none_of(key.needs, is_met)) {
      summary_.error(Code::Missing, path,
                     "requires " + describe_needs(key) + ", which the file lacks");
    }
  }

 private:
  std::vector<std::string> names_matching(const Key& key) const {
    std::vector<std::string> names = members_of(dataset_, key.slot).names();
    std::erase_if(names, [&](const std::string& name) { return !key.matches(name); });
    return names;
  }

  /// A setting that the file does not record demands nothing.
  bool applies(const Key& key) const {
    return std::ranges::all_of(key.when, [&](const auto& condition) {
      const auto value = recorded_setting(dataset_, provenance_, condition.name);
      return value && std::ranges::count(condition.value, lower_case(*value), lower_case) > 0;
    });
  }

  bool is_present(const std::string& item) const {
    if (item == "X") return dataset_.x.has_value();
    const std::size_t dot = item.find('.');
    if (dot == std::string::npos || registry_.external_inputs.contains(item)) return true;
    return !names_matching({.slot = item.substr(0, dot), .name = item.substr(dot + 1)}).empty();
  }

  Dataset dataset_;
  Json provenance_;
  const Registry& registry_;
  Summary& summary_;
  std::set<std::string> reported_missing_;
};

}  // namespace

std::optional<std::string> recorded_stage(const Json& provenance, const Registry& registry) {
  std::optional<std::string> latest;
  for (const Json& step : history_in(provenance)) {
    const Json& status = member_of(step, "status");
    const Json& recorded = member_of(step, "step");
    for (const auto& [name, stage] : registry.stages) {
      if ((recorded == stage.step || recorded == name) && (status.is_null() || status == "ok"))
        latest = name;
    }
  }
  return latest;
}

void check_stage(const Dataset& dataset, const Registry& registry, const std::string& stage,
                 Summary& summary) {
  StageCheck check(dataset, registry, summary);
  for (const std::string& name : registry.stages_up_to(stage)) {
    for (const Key& key : registry.stages.find(name)->keys) check.check(name, key);
  }
}

std::string oldest_version_for(const Dataset& dataset, const std::string& step) {
  for (const Registry& registry : builtin_registries()) {
    const Json history{{"history", Json::array({{{"step", step}}})}};
    const std::optional<std::string> stage = recorded_stage(history, registry);
    if (!stage) continue;
    Dataset recorded = dataset;
    recorded.uns.set("smftools", Mapping{});
    Summary findings;
    check_stage(recorded, registry, *stage, findings);
    if (findings.notes().empty()) return registry.version;
  }
  return builtin_registries().back().version;
}

}  // namespace adata::schema
