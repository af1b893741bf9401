#pragma once

#include <ctime>

#include "adata/convert.hpp"
#include "adata/task.hpp"
#include "core/file.hpp"
#include "core/json.hpp"

// Recording a step of a file's history, and the files that it read.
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

/// Adds the step to the history in uns["smftools"], starting one if need be, with a fresh snapshot.
/// `registry_version` is for a file that records none yet.
void record_step(Dataset& dataset, const StepRecord& step, const Path& output,
                 const std::string& time, const std::string& registry_version, const Task& task);

}  // namespace adata
