#pragma once

#include "adata/convert.hpp"
#include "adata/task.hpp"
#include "io/staged_output.hpp"

namespace adata {

inline Destination destination_of(const FileOutput& output, const Path& input) {
  return {output.path, output.overwrite, false, {input}};
}

using ByteSink = std::function<void(std::string_view)>;

/// Writes what `write` gives its sink to a new file. Its errors name `origin`, if that has a file.
void write_bytes(const Path& path, bool zipped, const std::function<void(const ByteSink&)>& write,
                 Task& task, const Origin& origin = {});

/// Saves what `write` gives its sink, whole or not at all, and gzipped if the name ends in .gz.
void save_bytes(const Destination& destination, const std::function<void(const ByteSink&)>& write,
                Task& task);

}  // namespace adata
