#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "provenance/snapshot.hpp"
#include "validate/registry.hpp"

namespace adata::schema {
namespace {

using Fields = Named<YAML::Node>;

class RegistryParser {
 public:
  RegistryParser(std::string file_name, std::span<const Registry> known)
      : file_name_(std::move(file_name)), known_(known) {}

  Registry parse(const YAML::Node& root) {
    // The last two let a sidecar serve as a registry.
    const Fields fields =
        fields_of(root, {"schema_version", "description", "extends", "external_inputs", "stages",
                         "generated_at", "output_path"});
    Registry registry = extended(field(fields, "extends"));
    registry.version = text(field(fields, "schema_version"));
    registry.description = text(field(fields, "description"));
    for (const auto& [name, meaning] : entries_of(field(fields, "external_inputs"))) {
      registry.external_inputs.set(name, text(meaning));
    }
    const Fields stages = entries_of(field(fields, "stages"));
    constexpr std::size_t kMostStages = 1000;
    if (stages.empty() || stages.size() > kMostStages) {
      throw mistake(root.Mark(), "a registry needs from 1 to 1,000 stages",
                    "List them under 'stages:'");
    }
    for (const auto& [name, node] : stages) {
      if (!registry.stages.contains(name)) registry.stages.set(name, {.step = name});
    }
    for (const auto& [name, node] : stages)
      parse_stage(node, registry.stages, *registry.stages.find(name));
    for (const auto& [name, node] : stages) {
      for (const std::string& earlier : registry.stages.find(name)->needs) {
        if (!leads_to(registry, earlier, name)) continue;
        throw mistake(node.Mark(),
                      fmt::format("stage '{}' requires itself, through '{}'", name, earlier),
                      "Break the cycle");
      }
    }
    return registry;
  }

  Error mistake(const YAML::Mark& mark, const std::string& problem,
                const std::string& remedy) const {
    return {Code::BadValue,
            {file_name_, fmt::format("line {}", std::max(mark.line, 0) + 1)},
            problem,
            remedy};
  }

 private:
  Registry extended(const YAML::Node& version) {
    if (version.IsNull()) return {};
    const auto found = std::ranges::find(known_, text(version), &Registry::version);
    if (found != known_.end()) return *found;
    throw mistake(version.Mark(), fmt::format("there is no built-in version '{}'", text(version)),
                  "See adata schema show");
  }

  static bool leads_to(const Registry& registry, const std::string& from, const std::string& to) {
    return std::ranges::count(registry.stages_up_to(from), to) > 0;
  }

  static YAML::Node field(const Fields& fields, std::string_view name) {
    const YAML::Node* node = fields.find(name);
    return node != nullptr ? *node : YAML::Node();
  }

  /// Aliases let a small file repeat its parts without end.
  void count_item(const YAML::Node& node) {
    constexpr int kMostItems = 1'000'000;
    if (++items_ > kMostItems)
      throw mistake(node.Mark(), "the registry is past the limit of a million items", "Split it");
  }

  /// With `known` names, in lower case, others are mistakes and letter case does not matter.
  Fields fields_of(const YAML::Node& node, const std::vector<std::string>& known) {
    Fields fields;
    if (node.IsNull()) return fields;
    if (!node.IsMap())
      throw mistake(node.Mark(), "expected lines of the form 'name: value'",
                    "Check the indentation");
    for (const auto& entry : node) {
      const std::string name = known.empty() ? text(entry.first) : lower_case(text(entry.first));
      if (!known.empty() && std::ranges::count(known, name) == 0) {
        throw mistake(entry.first.Mark(), fmt::format("'{}' is not known here", name),
                      "Use one of " + list_names(known));
      }
      if (fields.contains(name))
        throw mistake(entry.first.Mark(), fmt::format("'{}' appears twice", name), "Remove one");
      fields.set(name, entry.second);
    }
    return fields;
  }

  Fields entries_of(const YAML::Node& node) { return fields_of(node, {}); }

  std::string text(const YAML::Node& node) {
    count_item(node);
    if (node.IsNull()) return "";
    if (!node.IsScalar())
      throw mistake(node.Mark(), "expected one value", "Put text with ': ' or brackets in quotes");
    std::string value = node.Scalar();
    // yaml-cpp turns the escapes \N and \_ into single bytes.
    escape_invalid_utf8(value);
    return value;
  }

  std::vector<std::string> texts(const YAML::Node& node) {
    if (node.IsNull() || (node.IsScalar() && node.Scalar().empty())) return {};
    if (!node.IsSequence()) return {text(node)};
    std::vector<std::string> values;
    for (const auto& item : node) values.push_back(text(item));
    return values;
  }

  std::vector<std::string> inputs(const YAML::Node& node) {
    std::vector<std::string> items = texts(node);
    for (const std::string& item : items) {
      const std::size_t dot = item.find('.');
      const bool in_slot =
          dot != std::string::npos && std::ranges::count(kSlots, item.substr(0, dot)) > 0;
      if (item.find(" + ") != std::string::npos || item.find(" OR ") != std::string::npos) {
        throw mistake(node.Mark(), fmt::format("'{}' is several items", item),
                      "Write [[a, b], [c]] for a + b OR c");
      }
      if (in_slot || item == "X" || item == "obs_names" || item == "var_names") continue;
      throw mistake(node.Mark(), fmt::format("'{}' names nothing in an AnnData", item),
                    "Write X, obs_names, var_names or slot.key, such as obs.batch");
    }
    return items;
  }

  std::vector<std::vector<std::string>> alternatives(const YAML::Node& node) {
    if (!node.IsSequence())
      return texts(node).empty() ? std::vector<std::vector<std::string>>()
                                 : std::vector(1, inputs(node));
    std::vector<std::vector<std::string>> any_of;
    for (const auto& all_of : node) {
      if (!all_of.IsSequence() && node.size() > 1) {
        throw mistake(node.Mark(), "'requires' could mean all of these, or any",
                      "Write [[a, b]] for all, or [[a], [b]] for any");
      }
      any_of.push_back(inputs(all_of));
    }
    return any_of;
  }

  std::string dtype(const std::string& written, const YAML::Node& place) const {
    if (const auto known = registry_dtype(written)) return *known;
    throw mistake(
        place.Mark(),
        written.empty() ? "the key has no dtype" : fmt::format("'{}' is no dtype", written),
        "Use float, int, bool, category, string, mapping, dataframe, any, or a NumPy name");
  }

  Key parse_key(const std::string& slot, const std::string& name, const YAML::Node& node) {
    const Fields fields =
        fields_of(node, {"dtype", "also_accepts", "created_by", "modified_by", "requires",
                         "optional_inputs", "when", "required", "notes"});
    const YAML::Node type = field(fields, "dtype");
    Key key{.slot = slot,
            .name = name,
            .dtype = dtype(text(type), type.IsNull() ? node : type),
            .created_by = text(field(fields, "created_by")),
            .modified_by = texts(field(fields, "modified_by")),
            .needs = alternatives(field(fields, "requires")),
            .optional_inputs = inputs(field(fields, "optional_inputs")),
            .notes = text(field(fields, "notes"))};
    const YAML::Node others = field(fields, "also_accepts");
    for (const std::string& other : texts(others)) key.also_accepts.push_back(dtype(other, others));
    for (const auto& [setting, values] : entries_of(field(fields, "when")))
      key.when.set(setting, texts(values));
    const YAML::Node required = field(fields, "required");
    if (!required.IsNull() && !YAML::convert<bool>::decode(required, key.required)) {
      throw mistake(required.Mark(), "'required' is neither true nor false", "Write one of them");
    }
    return key;
  }

  /// What the node gives replaces that of `stage`, field by field and key by key.
  void parse_stage(const YAML::Node& node, const Named<Stage>& all_stages, Stage& stage) {
    std::vector<std::string> known{"command", "step", "stage_requires", "description"};
    known.insert(known.end(), kSlots.begin(), kSlots.end());
    const Fields fields = fields_of(node, known);
    const YAML::Node needs = field(fields, "stage_requires");
    if (fields.contains("command")) stage.command = text(field(fields, "command"));
    if (const std::string step = text(field(fields, "step")); !step.empty()) stage.step = step;
    if (!needs.IsNull()) stage.needs = texts(needs);
    for (const std::string& earlier : stage.needs) {
      if (all_stages.contains(earlier)) continue;
      throw mistake(needs.Mark(), fmt::format("there is no stage '{}'", earlier),
                    "Choose from " + list_names(all_stages.names()));
    }
    const std::size_t inherited_count = stage.keys.size();
    for (const std::string_view slot : kSlots) {
      const Fields keys = entries_of(field(fields, slot));
      // An empty value has no place of its own in the file.
      for (const auto& entry : field(fields, slot)) {
        if (entry.second.IsNull())
          throw mistake(entry.first.Mark(), fmt::format("'{}' has no dtype", text(entry.first)),
                        "Add one below it");
      }
      for (const auto& [name, value] : keys) {
        Key key = parse_key(std::string(slot), name, value);
        const auto inherited = std::span(stage.keys).first(inherited_count);
        const auto same = std::ranges::find(inherited, key.id(), &Key::id);
        (same != inherited.end() ? *same : stage.keys.emplace_back()) = std::move(key);
      }
    }
  }

  std::string file_name_;
  std::span<const Registry> known_;
  int items_ = 0;
};

}  // namespace

Registry parse_registry(const std::string& yaml, const std::string& file_name,
                        std::span<const Registry> known) {
  RegistryParser parser(file_name, known);
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(yaml);
    if (documents.size() > 1 && !documents[1].IsNull()) {
      throw parser.mistake(documents[1].Mark(), "a second YAML document begins here",
                           "Remove the --- above it");
    }
    return parser.parse(documents.empty() ? YAML::Node() : documents[0]);
  } catch (const YAML::Exception& error) {
    throw parser.mistake(error.mark, "this is not valid YAML: " + error.msg,
                         "Check the indentation, brackets and quotes");
  }
}

}  // namespace adata::schema
