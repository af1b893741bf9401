#include <fmt/format.h>

#include <algorithm>

#include "adata/smf_options.hpp"
#include "core/text.hpp"
#include "io/text_table.hpp"
#include "smf/options/table.hpp"

namespace adata::smf {
namespace {

/// The ids of the options that one of smftools' bypass_* variables switches off. None if its work
/// has no counterpart here that can be left out.
std::vector<std::string> bypassed_by(std::string_view variable) {
  // The second is the older name.
  if (variable == "bypass_filter_reads_on_length_quality_mapping" ||
      variable == "bypass_add_read_length_and_mapping_qc") {
    return {"read_length",       "mapped_length",       "read_quality",  "mapping_quality",
            "read_to_reference", "mapped_to_reference", "mapped_to_read"};
  }
  if (variable == "bypass_filter_reads_on_cigar_indels") return {"max_insertion", "max_deletion"};
  if (variable == "bypass_filter_reads_on_modification_thresholds") {
    return {"gpc_modified", "cpg_modified",     "c_modified",
            "a_modified",   "check_conversion", "min_called"};
  }
  if (variable == "bypass_label_deaminase_pcr_chimeras") return {"chimera_events"};
  if (variable == "bypass_basic_umap") return {"no_umap"};
  if (variable == "bypass_matrix_corr_calculations") return {"methods"};
  return {};
}

/// A bare list such as [a,b] is cut at its separators unless it was quoted.
std::string value_in(const TextRow& row, std::size_t column) {
  std::string value = row.cell(column);
  while (value.starts_with('[') && !value.ends_with(']') && ++column < row.cells.size())
    value += row.separator + row.cells[column];
  return value;
}

struct ConfigRow {
  std::string variable;
  std::string value;
  Origin origin;

  Error wrong(const std::string& wanted) const {
    return {Code::BadValue, origin, fmt::format("{} is '{}'", variable, value), "Give " + wanted};
  }
};

class ConfigLoader {
 public:
  ConfigLoader(Options& options, Stages stages, Summary& summary)
      : known_(options_of(stages, options)),
        overridden_(options.typed),
        typed_(options.typed),
        summary_(summary) {}

  /// False if these stages have no use for it.
  bool take(const ConfigRow& row) {
    const std::string variable = lower_case(row.variable);
    for (const Option& option : known_) {
      if (variable.empty() || (variable != option.variable && variable != option.alias)) continue;
      const std::string* earlier =
          overridden_.contains(option.id) ? nullptr : typed_.find(option.id);
      if (earlier != nullptr && is_none(row.value) && variable == option.alias) return true;
      if (earlier != nullptr && !is_none(*earlier) && *earlier != row.value) {
        summary_.warn(Code::OptionUnused, row.origin.file,
                      row.variable + " is set more than once, and the last counts");
      }
      set(option, row);
      return true;
    }
    if (!variable.starts_with("bypass_")) return false;
    const std::optional<bool> is_on = forms::truth().read(row.value);
    if (!is_on) throw row.wrong(forms::truth().wanted);
    bypasses_.set(variable, *is_on);
    return true;
  }

  /// Bypasses override the other rows. Those of other stages are added to `unused`.
  void apply_bypasses(std::vector<std::string>& unused) {
    for (const auto& [variable, is_on] : bypasses_) {
      if (!is_on) continue;
      const std::vector<std::string> ids = bypassed_by(variable);
      if (ids.empty()) {
        summary_.warn(Code::OptionUnused, variable,
                      "is not honoured, as adata has no such step or cannot leave it out");
      } else if (std::ranges::count(known_, ids.front(), &Option::id) == 0) {
        unused.push_back(variable);
      }
      for (const Option& option : known_) {
        if (std::ranges::count(ids, option.id) > 0)
          set(option, {variable, option.id == "no_umap" ? "true" : "none"});
      }
    }
  }

 private:
  void set(const Option& option, const ConfigRow& row) {
    if (overridden_.contains(option.id)) return;
    if (!option.set(row.value)) throw row.wrong(option.wanted);
    typed_.set(option.id, row.value);
  }

  std::vector<Option> known_;
  const Named<std::string> overridden_;
  Named<std::string>& typed_;
  Named<bool> bypasses_;
  Summary& summary_;
};

}  // namespace

void load_config(Options& options, Stages stages, const Path& config, Task& task) {
  Summary& summary = task.summary();
  const auto table = read_table(
      config, task, [](const TextRow& row) { return row.find("variable") && row.find("value"); });
  if (!table)
    throw Error(Code::WrongFormat, {config.string(), {}},
                "has no header with the columns variable and value",
                "Give an experiment config in CSV");
  options.config_files.push_back(config);

  ConfigLoader loader(options, stages, summary);
  std::vector<std::string> unused;
  for (const TextRow& row : table->rows) {
    const std::string variable = row.cell(table->header.find("variable").value());
    const std::string value = value_in(row, table->header.find("value").value());
    if (variable.starts_with('#') || (variable.empty() && value.empty())) continue;
    if (!loader.take({variable, value, row_origin(config, row.number)}))
      unused.push_back(variable.empty() ? fmt::format("row {}", row.number) : variable);
  }
  loader.apply_bypasses(unused);
  if (!unused.empty())
    summary.warn(Code::OptionUnused, config.string(),
                 "this command does not use: " + list_names(unused));
}

}  // namespace adata::smf
