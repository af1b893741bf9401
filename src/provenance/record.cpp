#include "provenance/record.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include "provenance/history.hpp"
#include "provenance/input_record.hpp"
#include "provenance/sidecar.hpp"
#include "provenance/snapshot.hpp"
#include "provenance/uns_json.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata {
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

}  // namespace

void record_step(Dataset& dataset, const StepRecord& step, const Occasion& occasion,
                 const Task& task) {
  Json provenance = provenance_of(dataset);
  dataset.uns.take("smftools_json");
  dataset.uns.set("smftools", Mapping{});
  const Json set_once{
      {"created_by", {{"tool", "adata"}, {"version", version()}, {"time", occasion.time}}},
      {"environment", environment()},
      {"schema_version", "1"},
      {"schema_registry_version", occasion.registry_version},
      {"schema_registry_resource", "adata:registries/" + occasion.registry_version + ".yaml"}};
  for (const auto& item : set_once.items()) provenance.emplace(item.key(), Json(item.value()));
  provenance["schema"] = snapshot_of(dataset);

  Json inputs = Json::array();
  for (const Path& path : step.config_files) inputs.push_back(describe_input(path, "config", task));
  for (const Path& path : step.inputs) inputs.push_back(describe_input(path, "input", task));
  add_new_inputs(inputs, provenance);

  std::vector<Json> history = history_in(provenance);
  history.push_back({{"id", sha1_hex(step.name + "-" + occasion.time)},
                     {"time", occasion.time},
                     {"step", step.name},
                     {"adata_version", version()},
                     {"params", json_from_uns(step.params)},
                     {"inputs", std::move(inputs)},
                     {"outputs", outputs_of(dataset, occasion.output)},
                     {"runtime", {{"device", "cpu"}, {"threads", task.runtime().threads()}}},
                     {"status", "ok"},
                     {"cli_argv", step.argv}});
  provenance["history"] = history;
  dataset.uns.set("smftools", uns_from_json(provenance));
}

}  // namespace adata
