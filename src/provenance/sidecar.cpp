#include "provenance/sidecar.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "formats/format.hpp"
#include "provenance/snapshot.hpp"

namespace adata {
namespace {

constexpr const char* kSidecarEnding = ".schema.yaml";

Path without_format_endings(Path path) {
  if (const std::string outer = lower_case(path.extension().string());
      outer == ".gz" || outer == ".zip")
    path.replace_extension();
  const std::string inner = lower_case(path.extension().string());
  if (std::ranges::any_of(all_formats(), [&](const Format* format) {
        return format->is_anndata && format->extension == inner;
      }))
    path.replace_extension();
  return path;
}

/// Whether another file in the folder has a claim to the same sidecar.
bool has_namesake(const Path& file, const Path& stem) {
  for (const Format* format : all_formats()) {
    for (const char* packing : {"", ".gz", ".zip"}) {
      const Path other = (Path(stem) += format->extension) += packing;
      std::error_code absent;
      if (format->is_anndata && other != file && std::filesystem::exists(other, absent))
        return true;
    }
  }
  return false;
}

/// Empty if the file is no YAML, or has no such field.
std::string field_of(const Path& sidecar, const char* name) {
  try {
    return YAML::LoadFile(sidecar)[name].as<std::string>();
  } catch (const std::runtime_error&) {
    return "";
  }
}

bool describes(const Path& sidecar, const Path& file) {
  const Path written = field_of(sidecar, "output_path");
  return (written.has_filename() ? written : written.parent_path()).filename() == file.filename();
}

/// Whether no YAML reader would take it for a number, a truth value or null.
bool is_plain_word(const std::string& text) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  bool truth = false;
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text, in_word) &&
         !YAML::convert<bool>::decode(YAML::Node(text), truth) && !YAML::IsNullString(text);
}

void emit(const Json& value, YAML::Emitter& out) {
  if (value.is_object()) {
    out << (value.empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& item : value.items()) {
      emit(item.key(), out);
      emit(item.value(), out);
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Json& item : value) emit(item, out);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    const auto text = value.get<std::string>();
    is_plain_word(text) ? out << text : out << YAML::DoubleQuoted << text;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << json_text(value);
  }
}

}  // namespace

Path sidecar_path(const Path& output) {
  const Path file = output.has_filename() ? output : output.parent_path();
  const Path stem = without_format_endings(file);
  Path usual = Path(stem) += kSidecarEnding;
  if (!has_namesake(file, stem) || describes(usual, file)) return usual;
  return Path(file) += file == stem ? std::string(".1") + kSidecarEnding : kSidecarEnding;
}

bool is_sidecar(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) &&
         field_of(path, "schema_version").starts_with("runtime-");
}

std::string sidecar_text(const Dataset& dataset, const Path& output, const std::string& now) {
  Json stage{{"stage_requires", Json::array()}};
  for (const std::string_view slot : kSlots) {
    if (slot == "varp" && dataset.varp.empty()) continue;
    Json& keys = stage[slot] = Json::object();
    for (const auto& [name, element] : members_of(dataset, slot)) {
      keys[name] = {{"dtype", live_dtype(element)}, {"created_by", "runtime_snapshot"},
                    {"modified_by", Json::array()}, {"notes", ""},
                    {"requires", Json::array()},    {"optional_inputs", Json::array()}};
    }
  }
  return yaml_text({{"schema_version", "runtime-1"},
                    {"description", "The keys that the file had when it was written."},
                    {"generated_at", now},
                    {"output_path", output.string()},
                    {"stages", {{"runtime", std::move(stage)}}}});
}

std::string yaml_text(const Json& value) {
  YAML::Emitter out;
  emit(value, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace adata
