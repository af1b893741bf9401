#include "smf/run/ledger.hpp"

#include <algorithm>

#include "adata/runtime.hpp"
#include "io/staged_output.hpp"
#include "io/text_source.hpp"
#include "provenance/input_record.hpp"

namespace adata::smf {
namespace {

constexpr const char* kLedgerName = "run.json";
constexpr const char* kLedgerMark = "adata_run_format";
constexpr const char* kUseOverwrite = "Pass [[overwrite]] to replace it, or choose another folder";

bool is_there(const Path& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

/// Large files are hashed only at their ends, and folders not at all, so their time counts too.
bool is_same_content(const Json& recorded, const Json& now) {
  const auto agrees = [&](const char* key) {
    return member_of(recorded, key) == member_of(now, key);
  };
  return agrees("size") && agrees("hash") &&
         (member_of(now, "hash_mode") == "full" || agrees("mtime"));
}

}  // namespace

Ledger::Ledger(Path folder, bool overwrite) : folder_(std::move(folder)), overwrite_(overwrite) {
  const Path path = folder_ / kLedgerName;
  if (!is_there(path)) return;
  const Json stored = Json::parse(read_text_file(path), nullptr, /*allow_exceptions=*/false);
  if (member_of(stored, kLedgerMark) == 1 && member_of(stored, "steps").is_object()) {
    entries_ = stored["steps"];
  } else if (!overwrite) {
    throw Error(Code::WrongFormat, {path.string(), {}}, "is not the record of an earlier run",
                kUseOverwrite);
  }
}

bool Ledger::is_current(const Recipe& recipe) const {
  const Json& entry = member_of(entries_, recipe.output);
  const Json& inputs = member_of(entry, "inputs");
  return member_of(entry, "adata_version") == version() && entry.contains("output") &&
         member_of(entry, "settings") == recipe.settings &&
         std::equal(inputs.begin(), inputs.end(), recipe.inputs.begin(), recipe.inputs.end(),
                    is_same_content) &&
         is_same_content(entry["output"], describe_file(path_of(recipe.output), "output"));
}

void Ledger::check_replaceable(const std::string& output) const {
  const Path path = path_of(output);
  if (overwrite_ || !is_there(path)) return;
  const Json& entry = member_of(entries_, output);
  if (!entry.is_object())
    throw Error(Code::Exists, {path.string(), {}}, "already exists, and no earlier run made it",
                kUseOverwrite);
  if (entry.contains("output") && !is_same_content(entry["output"], describe_file(path, "output")))
    throw Error(Code::Exists, {path.string(), {}}, "has been changed since an earlier run made it",
                kUseOverwrite);
}

void Ledger::check_same_inputs(const Recipe& recipe, const std::vector<Path>& alignments) const {
  if (overwrite_ || !is_there(path_of(recipe.output))) return;
  for (const Json& earlier : member_of(member_of(entries_, recipe.output), "inputs")) {
    const auto is_it = [&](const Json& input) {
      // A pipe's name says nothing of what comes through it.
      return (member_of(input, "type") != "pipe" &&
              member_of(input, "path") == member_of(earlier, "path")) ||
             is_same_content(earlier, input);
    };
    if (member_of(earlier, "role") == "alignments" &&
        std::none_of(recipe.inputs.begin(), recipe.inputs.end(), is_it)) {
      throw Error(Code::Mismatch, {folder_.string(), {}},
                  "holds the results of other alignments than " + alignments.front().string(),
                  kUseOverwrite);
    }
  }
}

Json Ledger::as_input(const std::string& output) const {
  Json file = member_of(member_of(entries_, output), "output");
  file["role"] = "input";
  return file;
}

void Ledger::record(const Recipe& recipe, const std::function<void()>& make) {
  const Json before = entries_;
  entries_[recipe.output] = {
      {"adata_version", version()}, {"settings", recipe.settings}, {"inputs", recipe.inputs}};
  save();
  try {
    make();
  } catch (...) {
    entries_ = before;
    try {
      save();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to tell.
    }
    throw;
  }
  entries_[recipe.output]["output"] = describe_file(path_of(recipe.output), "output");
  is_saved_ = false;
}

void Ledger::flush() {
  if (!is_saved_) save();
}

void Ledger::save() {
  is_saved_ = true;
  const Path path = folder_ / kLedgerName;
  if (entries_.empty()) {
    std::error_code left_behind;
    std::filesystem::remove(path, left_behind);
    return;
  }
  StagedOutputs staged;
  staged.add({path, /*overwrite=*/true})
      .write_text(json_text({{kLedgerMark, 1}, {"steps", entries_}}, 1) + "\n");
  staged.commit();
}

}  // namespace adata::smf
