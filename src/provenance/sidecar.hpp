#pragma once

#include "adata/dataset.hpp"
#include "core/json.hpp"

// The file beside an output that lists its keys, in the form of a registry.
namespace adata {

/// "x.schema.yaml" for x.h5ad, x.h5ad.gz, x.zarr or x.zarr.zip. Beside another of those, and unless
/// that sidecar is already its own, the output keeps its whole name: "x.zarr.schema.yaml".
Path sidecar_path(const Path& output);

/// Whether a file is there, and was written as a sidecar.
bool is_sidecar(const Path& path);

std::string sidecar_text(const Dataset& dataset, const Path& output, const std::string& now);

/// YAML that reads back as this JSON: strings are quoted, and empty lists are `[]`.
std::string yaml_text(const Json& value);

}  // namespace adata
