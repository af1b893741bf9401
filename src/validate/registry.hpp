#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adata/error.hpp"
#include "adata/named.hpp"

// A registry says which keys the AnnData of each processing stage holds.
namespace adata::schema {

struct Key {
  std::string slot;
  /// `*` stands for any text.
  std::string name;
  std::string dtype;
  std::vector<std::string> also_accepts;
  std::string created_by;
  std::vector<std::string> modified_by;
  /// Every item of any one inner list must be there.
  std::vector<std::vector<std::string>> needs;
  std::vector<std::string> optional_inputs;
  /// The key is due only if each of these settings has one of its values.
  Named<std::vector<std::string>> when;
  bool required = true;
  std::string notes;

  /// "obs.leiden".
  std::string id() const { return slot + "." + name; }
  bool matches(const std::string& actual_name) const;
};

struct Stage {
  /// What makes this stage, for messages.
  std::string command;
  /// Its name in a file's history.
  std::string step;
  std::vector<std::string> needs;
  std::vector<Key> keys;
};

struct Registry {
  std::string version;
  std::string description;
  /// Items in `needs` that are no part of the file, with what they mean.
  Named<std::string> external_inputs;
  Named<Stage> stages;

  /// A stage and all that it requires, earliest first. An unknown name is a UsageError.
  std::vector<std::string> stages_up_to(const std::string& stage) const;
};

/// Throws an Error that gives the line of the first mistake. It may extend one of `known`.
Registry parse_registry(const std::string& yaml, const std::string& file_name,
                        std::span<const Registry> known = {});

/// The registry in a file or, for an empty path, the newest built-in one.
Registry load_registry(const Path& path);

/// Oldest first.
const std::vector<Registry>& builtin_registries();

/// The YAML files in registries/, oldest first. The build generates the definition.
std::span<const std::string_view> builtin_registry_texts();

/// "a + b OR c", or "none".
std::string describe_needs(const Key& key);

}  // namespace adata::schema
