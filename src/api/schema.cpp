#include "adata/convert.hpp"
#include "adata/validate.hpp"
#include "provenance/snapshot.hpp"
#include "provenance/yaml_text.hpp"
#include "validate/registry_text.hpp"

namespace adata {
namespace {

schema::Registry registry_at(const Path& path) {
  return path.empty() ? schema::builtin_registries().back() : schema::load_registry(path);
}

}  // namespace

std::string show_schema(const SchemaRequest& request) {
  return schema::show_registry(registry_at(request.registry), request.stage, request.format);
}

std::string explain_key(const ExplainRequest& request) {
  return schema::explain_key(registry_at(request.registry), request.key);
}

std::string snapshot(SnapshotRequest request, Task& task) {
  require(request.format == TextFormat::YAML || request.format == TextFormat::JSON,
          "YAML or JSON for a snapshot");
  request.input.options.detail = Detail::Metadata;
  const Json live = snapshot_of(open(request.input, task));
  return request.format == TextFormat::JSON ? json_text(live, 2) + "\n" : yaml_text(live);
}

}  // namespace adata
