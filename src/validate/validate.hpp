#pragma once

#include "adata/convert.hpp"
#include "validate/registry.hpp"

namespace adata::schema {

struct Validation {
  Input input;
  /// Empty: the stage that the file records, if any.
  std::string stage;
  /// Empty: the built-in version that the file records, else the newest.
  Path registry;
};

struct Validated {
  std::string format;
  /// Empty if no stage was checked.
  std::string stage;
  std::string registry_version;
  /// Errors, then warnings.
  std::vector<Note> findings;
};

/// Checks a file's encoding, all of its data, and its keys. Damage is a finding, not an exception.
/// It uses only the resources of `task`, whose report stays as it is.
Validated validate(const Validation& validation, const Task& task);

}  // namespace adata::schema
