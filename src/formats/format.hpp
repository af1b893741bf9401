#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "adata/dataset.hpp"
#include "adata/options.hpp"
#include "adata/task.hpp"

namespace adata {

/// Writes a Dataset to a new path. Every name, loss and refusal was settled in planning it.
using PlannedWrite = std::function<void(const Path&)>;

/// One row of the table of formats. A format that is only read, or only written, has nulls.
struct Format {
  std::string_view name;
  std::string_view extension;
  bool (*recognise)(const Path&, Task&);
  Dataset (*read)(const Path&, const ReadOptions&, Task&);
  PlannedWrite (*plan)(Dataset, const WriteOptions&, Task&);
  bool writes_folder = false;
};

std::span<const Format> all_formats();

/// An input that does not exist is a UsageError.
void check_exists(const Path& path);

/// The format called `name` or, if that is empty, the one that the content has.
const Format& input_format(const Path& path, std::string_view name, Task& task);

/// The format called `name` or, if that is empty, the one that the extension stands for.
const Format& output_format(const Path& path, std::string_view name);

}  // namespace adata
