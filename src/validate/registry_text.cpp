#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "adata/validate.hpp"
#include "core/text.hpp"
#include "provenance/sidecar.hpp"
#include "provenance/snapshot.hpp"
#include "validate/registry.hpp"

namespace adata::schema {
namespace {

std::string describe_presence(const Key& key) {
  std::vector<std::string> conditions;
  for (const auto& [setting, values] : key.when)
    conditions.push_back(fmt::format("{} is {}", setting, fmt::join(values, " or ")));
  const char* presence = key.required ? "required" : "optional";
  return conditions.empty() ? presence
                            : fmt::format("{} if {}", presence, fmt::join(conditions, " and "));
}

std::string describe_dtype(const Key& key) {
  return key.also_accepts.empty()
             ? key.dtype
             : fmt::format("{} or {}", key.dtype, fmt::join(key.also_accepts, " or "));
}

Json key_json(const Key& key) {
  Json entry{{"dtype", key.dtype},
             {"created_by", key.created_by},
             {"modified_by", key.modified_by},
             {"requires", key.needs},
             {"optional_inputs", key.optional_inputs},
             {"notes", key.notes}};
  if (!key.also_accepts.empty()) entry["also_accepts"] = key.also_accepts;
  for (const auto& [setting, values] : key.when) entry["when"][setting] = values;
  if (!key.required) entry["required"] = false;
  return entry;
}

Json registry_json(const Registry& registry, const Named<Stage>& stages) {
  Json json{{"schema_version", registry.version},
            {"description", registry.description},
            {"external_inputs", Json::object()}};
  for (const auto& [name, meaning] : registry.external_inputs)
    json["external_inputs"][name] = meaning;
  for (const auto& [name, stage] : stages) {
    Json entry{{"command", stage.command}, {"step", stage.step}, {"stage_requires", stage.needs}};
    for (const std::string_view slot : kSlots) {
      // smftools' registries have no varp, so it appears only where a key uses it.
      if (slot != "varp") entry[slot] = Json::object();
    }
    for (const Key& key : stage.keys) entry[key.slot][key.name] = key_json(key);
    json["stages"][name] = std::move(entry);
  }
  return json;
}

std::string plain_table(const Named<Stage>& stages) {
  std::vector<std::vector<std::string>> rows{{"STAGE", "KEY", "DTYPE", "PRESENCE", "REQUIRES"}};
  for (const auto& [name, stage] : stages) {
    for (const Key& key : stage.keys)
      rows.push_back(
          {name, key.id(), describe_dtype(key), describe_presence(key), describe_needs(key)});
  }
  return aligned(rows);
}

/// A lab's text must not become markup, or break the table.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto is_word = [&](std::size_t at) {
      return at < text.size() &&
             (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    const bool emphasis = text[i] == '_' && (!is_word(i - 1) || !is_word(i + 1));
    if (emphasis || std::string_view("\\|*`<[&").find(text[i]) != std::string_view::npos)
      escaped += '\\';
    escaped += text[i] == '\n' || text[i] == '\r' ? ' ' : text[i];
  }
  return escaped;
}

std::string markdown(const Registry& registry, const Named<Stage>& stages) {
  std::string page =
      fmt::format("# Schema registry, version {}\n\n{}\n", markdown_text(registry.version),
                  markdown_text(registry.description));
  if (!registry.external_inputs.empty()) page += "\nThese inputs are no part of the file:\n\n";
  for (const auto& [name, meaning] : registry.external_inputs)
    page += markdown_text(fmt::format("- {}: {}", name, meaning)) + "\n";
  for (const auto& [name, stage] : stages) {
    page += fmt::format("\n## {}\n\n", markdown_text(name));
    if (!stage.command.empty()) page += fmt::format("Made by: {}. ", markdown_text(stage.command));
    page += fmt::format("Requires the stages: {}.\n\n", markdown_text(list_names(stage.needs)));
    page +=
        "| Key | Dtype | Presence | Requires | Optional inputs | Created by | Modified by | Notes "
        "|\n|---|---|---|---|---|---|---|---|\n";
    for (const Key& key : stage.keys) {
      for (const std::string& cell : {key.id(), describe_dtype(key), describe_presence(key),
                                      describe_needs(key), list_names(key.optional_inputs),
                                      key.created_by, list_names(key.modified_by), key.notes}) {
        page += fmt::format("| {} ", cell == "none" ? "" : markdown_text(cell));
      }
      page += "|\n";
    }
  }
  return page;
}

std::string explanation(const Registry& registry, const std::string& stage_name, const Key& key) {
  const Stage& stage = *registry.stages.find(stage_name);
  std::vector<std::vector<std::string>> rows{{"  stage", stage_name},
                                             {"  command", stage.command},
                                             {"  after stages", list_names(stage.needs)},
                                             {"  dtype", describe_dtype(key)},
                                             {"  presence", describe_presence(key)},
                                             {"  requires", describe_needs(key)},
                                             {"  optional inputs", list_names(key.optional_inputs)},
                                             {"  created by", key.created_by},
                                             {"  modified by", list_names(key.modified_by)},
                                             {"  notes", key.notes}};
  for (const auto& [name, meaning] : registry.external_inputs) {
    const auto has = [&input = name](const auto& items) {
      return std::ranges::count(items, input) > 0;
    };
    if (has(key.optional_inputs) || std::ranges::any_of(key.needs, has))
      rows.push_back({"  " + name, meaning});
  }
  std::erase_if(rows, [](const auto& row) { return row[1].empty(); });
  return printable(key.id()) + "\n" + aligned(rows);
}

}  // namespace

std::string describe_needs(const Key& key) {
  std::vector<std::string> alternatives;
  for (const auto& all_of : key.needs)
    alternatives.push_back(fmt::format("{}", fmt::join(all_of, " + ")));
  return alternatives.empty() ? "none" : fmt::format("{}", fmt::join(alternatives, " OR "));
}

}  // namespace adata::schema

namespace adata {

std::string show_schema(const SchemaRequest& request) {
  const auto& [file, stage, format] = request;
  const schema::Registry registry = schema::load_registry(file);
  Named<schema::Stage> stages = registry.stages;
  if (!stage.empty())
    stages = {{stage, *registry.stages.find(registry.stages_up_to(stage).back())}};
  switch (format) {
    case TextFormat::Table: return schema::plain_table(stages);
    case TextFormat::Markdown: return schema::markdown(registry, stages);
    case TextFormat::YAML: return yaml_text(schema::registry_json(registry, stages));
    case TextFormat::JSON: break;
  }
  return json_text(schema::registry_json(registry, stages), 2) + "\n";
}

std::string explain_key(const ExplainRequest& request) {
  const std::string& key = request.key;
  const schema::Registry registry = schema::load_registry(request.registry);
  std::vector<std::string> explanations;
  std::vector<std::string> similar;
  for (const auto& [stage_name, stage] : registry.stages) {
    for (const schema::Key& known : stage.keys) {
      const bool in_slot = key.starts_with(known.slot + ".") || key.starts_with(known.slot + "/");
      const std::string name = in_slot ? key.substr(known.slot.size() + 1) : key;
      if (known.matches(name))
        explanations.push_back(schema::explanation(registry, stage_name, known));
      if (lower_case(known.name).find(lower_case(name)) != std::string::npos)
        similar.push_back(known.id());
    }
  }
  if (!explanations.empty()) return fmt::format("{}", fmt::join(explanations, "\n"));
  throw Error(Code::Missing, fmt::format("the registry has no key '{}'", key),
              similar.empty() ? "See adata schema show" : "Similar keys: " + list_names(similar));
}

}  // namespace adata
