#pragma once

#include <ctime>

#include "adata/task.hpp"
#include "core/file.hpp"
#include "core/json.hpp"

namespace adata {

/// What provenance keeps of an input. Files up to 50 MiB are hashed whole, and larger ones by their
/// first and last MiB, as smftools does. A pipe has no time to go by, and so is always hashed
/// whole.
Json describe_input(const Path& path, const std::string& role, const Task& task);

/// The same for what is never a pipe.
Json describe_file(const Path& path, const std::string& role);

/// ISO 8601, local, with the offset.
std::string iso_time(std::time_t time);

std::string sha1_hex(std::string_view text);

}  // namespace adata
