#pragma once

#include "adata/error.hpp"
#include "core/json.hpp"

namespace adata::smf {

/// What one file of a run is made from.
struct Recipe {
  /// The name of the file that it writes.
  std::string output;
  /// The settings that the user gave.
  Json settings = Json::object();
  /// The files that it reads, as describe_input gives them.
  Json inputs = Json::array();
};

/// The record, in a result folder's run.json, of what each file there was made from. It says which
/// files need not be made again, and which files are the pipeline's own to replace.
class Ledger {
 public:
  /// The folder need not exist.
  Ledger(Path folder, bool overwrite);

  Path path_of(const std::string& output) const { return folder_ / output; }

  /// Whether the output is as this version made it, from the same settings and unchanged inputs.
  bool is_current(const Recipe& recipe) const;

  /// Throws unless the output is absent or untouched since an earlier run, or may be overwritten.
  void check_replaceable(const std::string& output) const;

  /// Throws if the output was made from files that `recipe` does not all name: it then belongs to
  /// another experiment.
  void check_same_inputs(const Recipe& recipe, const std::vector<Path>& alignments) const;

  /// An output that is current, as the input of another recipe.
  Json as_input(const std::string& output) const;

  /// Runs `make`, which writes the output atomically, and records it. The record reaches the disk
  /// with the next call or `flush`. If the process dies before, the next run makes it again.
  void record(const Recipe& recipe, const std::function<void()>& make);
  void flush();

 private:
  void save();

  Path folder_;
  bool overwrite_;
  bool is_saved_ = true;
  Json entries_ = Json::object();
};

}  // namespace adata::smf
