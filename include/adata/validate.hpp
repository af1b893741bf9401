#pragma once

#include <string>
#include <vector>

#include "adata/options.hpp"
#include "adata/task.hpp"

// Checking a file, and the *registry* that says which keys each stage of processing must have.
namespace adata {

struct ValidateRequest {
  Input input;
  /// Empty: the stage that the file records, if any.
  std::string stage;
  /// Empty: the built-in version that the file records, else the newest.
  Path registry;
};

struct Validated {
  std::string format;
  /// Both are empty if no stage was checked.
  std::string stage;
  std::string registry_version;
  std::vector<Note> errors;
  /// They include what a conversion would leave out.
  std::vector<Note> warnings;

  bool is_valid() const { return errors.empty(); }
};

/// Checks a file's encoding, all of its data, and its keys. Damage is a finding, not an exception.
/// The task's summary stays as it is.
Validated validate(const ValidateRequest& request, const Task& task);

enum class TextFormat { Table, Markdown, YAML, JSON };

struct SchemaRequest {
  /// Empty: the newest built-in one.
  Path registry;
  /// Empty: all stages.
  std::string stage;
  TextFormat format = TextFormat::Table;
};

/// A registry as a document. As YAML or JSON, the whole is a registry file again.
std::string show_schema(const SchemaRequest& request);

struct ExplainRequest {
  /// Such as "leiden", "obs.leiden" or "obs/leiden".
  std::string key;
  /// Empty: the newest built-in one.
  Path registry;
};

/// What makes a key and what it needs, as lines of text.
std::string explain_key(const ExplainRequest& request);

struct SnapshotRequest {
  Input input;
  /// YAML or JSON.
  TextFormat format = TextFormat::YAML;
};

/// A file's live schema as a document: the dtypes and shapes of its elements.
std::string snapshot(SnapshotRequest request, Task& task);

}  // namespace adata
