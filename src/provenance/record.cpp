#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "adata/error.hpp"
#include "core/file.hpp"
#include "io/input_file.hpp"
#include "provenance/history.hpp"
#include "provenance/input_record.hpp"
#include "provenance/sidecar.hpp"
#include "provenance/snapshot.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata {
namespace {

std::string digest_of(const EVP_MD* algorithm, const std::vector<Extent>& parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  if (!state || EVP_DigestInit_ex(state.get(), algorithm, nullptr) != 1)
    throw Error(Code::Internal, "OpenSSL cannot compute a hash");
  for (const Extent& part : parts) {
    for_each_piece(
        part, [&](ByteView piece) { EVP_DigestUpdate(state.get(), piece.data(), piece.size()); });
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(state.get(), digest.data(), &size);
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + size, ""));
}

/// A run with many regions records its pipes again for each, so their hashes are kept.
std::string digest_of_pipe(const Extent& bytes) {
  thread_local std::map<std::weak_ptr<const ByteSource>, std::string, std::owner_less<>> digests;
  std::erase_if(digests, [](const auto& known) { return known.first.expired(); });
  std::string& digest = digests[bytes.source];
  if (digest.empty()) digest = digest_of(EVP_sha256(), {bytes});
  return digest;
}

std::string recorded_path(const Path& path) {
  return std::filesystem::absolute(path).lexically_normal().string();
}

void add_hash(Json& record, const std::string& hash, std::uint64_t size, std::uint64_t hashed) {
  record.update({{"size", size},
                 {"hash", hash},
                 {"hash_algorithm", "sha256"},
                 {"hash_bytes", hashed},
                 {"hash_mode", hashed == size ? "full" : "head_tail_1mb"}});
}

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
  return {{"layers", sorted_names(dataset.layers)},
          {"obs_columns", sorted_names(dataset.obs.columns)},
          {"var_columns", sorted_names(dataset.var.columns)},
          {"uns_keys", sorted_names(dataset.uns)},
          {"obsm_keys", sorted_names(dataset.obsm)},
          {"obsp_keys", sorted_names(dataset.obsp)},
          {"h5ad_path", recorded_path(path)},
          {"schema_yaml_path", recorded_path(sidecar_path(path))}};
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

Json describe_input(const Path& path, const std::string& role, const Task& task) {
  if (!is_pipe(path)) return describe_file(path, role);
  const Extent bytes = open_input(path, task).bytes;
  Json record{{"path", path == "-" ? "/dev/stdin" : recorded_path(path)},
              {"role", role},
              {"exists", true},
              {"type", "pipe"}};
  add_hash(record, digest_of_pipe(bytes), bytes.size, bytes.size);
  return record;
}

Json describe_file(const Path& path, const std::string& role) {
  constexpr std::uint64_t kLargestHashedWhole = 50 * kMiB;
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  Json record{{"path", recorded_path(path)}, {"role", role}, {"exists", exists}};
  if (!exists) return record;
  record["type"] = S_ISDIR(status.st_mode) ? "directory" : "file";
  record["mtime"] = static_cast<double>(status.st_mtim.tv_sec) +
                    static_cast<double>(status.st_mtim.tv_nsec) / 1e9;
  if (!S_ISREG(status.st_mode)) return record;

  within({path.string(), {}}, [&] {
    const Extent file = extent_of_file(path);
    const bool whole = file.size <= kLargestHashedWhole;
    const auto parts = whole ? std::vector{file}
                             : std::vector{file.part(0, kMiB), file.part(file.size - kMiB, kMiB)};
    add_hash(record, digest_of(EVP_sha256(), parts), file.size, whole ? file.size : 2 * kMiB);
  });
  return record;
}

std::string iso_time(std::time_t time) {
  std::tm local{};
  ::localtime_r(&time, &local);
  std::string text = fmt::format("{:%Y-%m-%dT%H:%M:%S%z}", local);
  return text.insert(text.size() - 2, 1, ':');
}

std::string sha1_hex(std::string_view text) {
  return digest_of(EVP_sha1(), {extent_of_text(text)});
}

void record_step(Dataset& dataset, const StepRecord& step, const Path& output,
                 const std::string& time, const std::string& registry_version, const Task& task) {
  Json provenance = provenance_of(dataset);
  dataset.uns.take("smftools_json");
  dataset.uns.set("smftools", Mapping{});
  const Json set_once{
      {"created_by", {{"tool", "adata"}, {"version", version()}, {"time", time}}},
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
  history.push_back({{"id", sha1_hex(step.name + "-" + time)},
                     {"time", time},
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

}  // namespace adata
