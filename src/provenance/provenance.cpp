#include "provenance/provenance.hpp"

#include <sys/utsname.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>

#include "adata/error.hpp"
#include "adata/runtime.hpp"
#include "core/text.hpp"
#include "formats/format.hpp"
#include "provenance/dtypes.hpp"
#include "provenance/history.hpp"
#include "provenance/input_record.hpp"
#include "provenance/snapshot.hpp"
#include "provenance/uns_json.hpp"
#include "provenance/yaml_text.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::schema {
namespace {

/// It leaves out the host's and the user's names, as files get published.
Json environment() {
  utsname system{};
  ::uname(&system);
  return {{"adata_version", version()},
          {"platform", std::string(system.sysname) + "-" + system.release + "-" + system.machine},
          {"system", std::string(system.sysname)},
          {"release", std::string(system.release)},
          {"machine", std::string(system.machine)},
          {"dependencies", {{"hdf5", hdf5_version()}}}};
}

Json outputs_of(const Dataset& dataset, const Path& path) {
  const auto sorted_names = [](const Mapping& members) {
    std::vector<std::string> names = members.names();
    std::ranges::sort(names);
    return names;
  };
  const auto absolute = [](const Path& relative) {
    return std::filesystem::absolute(relative).lexically_normal().string();
  };
  return {{"layers", sorted_names(dataset.layers)},
          {"obs_columns", sorted_names(dataset.obs.columns)},
          {"var_columns", sorted_names(dataset.var.columns)},
          {"uns_keys", sorted_names(dataset.uns)},
          {"obsm_keys", sorted_names(dataset.obsm)},
          {"obsp_keys", sorted_names(dataset.obsp)},
          {"h5ad_path", absolute(path)},
          {"schema_yaml_path", absolute(sidecar_path(path))}};
}

void add_new_inputs(const Json& inputs, Json& provenance) {
  Json known = member_of(member_of(provenance, "provenance"), "inputs");
  if (!known.is_array()) known = Json::array();
  for (const Json& input : inputs) {
    const auto is_same = [&](const Json& other) {
      return member_of(other, "path") == input["path"] &&
             member_of(other, "hash") == member_of(input, "hash");
    };
    if (std::none_of(known.begin(), known.end(), is_same)) known.push_back(input);
  }
  provenance["provenance"] = {{"inputs", std::move(known)}};
}

void record(Dataset& dataset, Json provenance, const Step& step, const Path& output,
            const std::string& now, const Task& task) {
  dataset.uns.take("smftools_json");
  dataset.uns.set("smftools", Mapping{});
  const std::string& registry_version = builtin_registries().back().version;
  const Json set_once{
      {"created_by", {{"tool", "adata"}, {"version", version()}, {"time", now}}},
      {"environment", environment()},
      {"schema_version", "1"},
      {"schema_registry_version", registry_version},
      {"schema_registry_resource", "adata:registries/" + registry_version + ".yaml"}};
  for (const auto& item : set_once.items()) provenance.emplace(item.key(), Json(item.value()));
  provenance["schema"] = snapshot_of(dataset);

  Json inputs = Json::array();
  for (const Path& path : step.config_files) inputs.push_back(describe_input(path, "config", task));
  for (const Path& path : step.inputs) inputs.push_back(describe_input(path, "input", task));
  add_new_inputs(inputs, provenance);

  std::vector<Json> history = history_in(provenance);
  history.push_back({{"id", sha1_hex(step.name + "-" + now)},
                     {"time", now},
                     {"step", step.name},
                     {"adata_version", version()},
                     {"params", json_from_uns(step.params)},
                     {"inputs", std::move(inputs)},
                     {"outputs", outputs_of(dataset, output)},
                     {"runtime", {{"device", "cpu"}, {"threads", task.runtime().threads()}}},
                     {"status", "ok"},
                     {"cli_argv", step.argv}});
  provenance["history"] = history;
  dataset.uns.set("smftools", uns_from_json(provenance));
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

/// The sidecar belongs to the output, so a stale one is replaced; a file that is no sidecar is not.
bool may_replace_sidecar(const Path& path, bool overwrite) {
  try {
    return overwrite || load_registry(path).version.starts_with("runtime-");
  } catch (const Error&) {
    return false;
  }
}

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

bool describes(const Path& sidecar, const Path& file) {
  try {
    const Path written = YAML::LoadFile(sidecar)["output_path"].as<std::string>();
    return (written.has_filename() ? written : written.parent_path()).filename() == file.filename();
  } catch (const std::runtime_error&) {
    return false;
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

void save_with_provenance(Dataset dataset, const Step& step, const Output& output, Task& task) {
  std::vector<Path> inputs = step.inputs;
  inputs.insert(inputs.end(), step.config_files.begin(), step.config_files.end());
  Json provenance = provenance_of(dataset);
  if (provenance.is_null() && !step.is_stage) return save(std::move(dataset), output, inputs, task);

  const std::string now = iso_time(std::time(nullptr));
  record(dataset, std::move(provenance), step, output.path, now, task);
  const Path sidecar = sidecar_path(output.path);
  const Destination destination{sidecar, may_replace_sidecar(sidecar, output.overwrite), false,
                                inputs};
  destination.check();
  if (output.dry_run) return save(std::move(dataset), output, inputs, task);

  // Staged first and committed last, so that a sidecar never describes a file that failed.
  const StagedOutput staged(destination);
  staged.write_text(sidecar_text(dataset, output.path, now));
  save(std::move(dataset), output, inputs, task);
  staged.commit();
}

}  // namespace adata::schema
