#pragma once

#include <algorithm>

#include "adata/element.hpp"
#include "core/text.hpp"
#include "smf/options/table.hpp"

namespace adata::smf {

/// Options by their names in a config, for the stages that do not yet read the structs. This file
/// goes with its last user.
class Settings {
 public:
  explicit Settings(Options& all) : options(all), known_(options_of(Stages::All, all)) {}

  void settle(const std::string& name, const std::string& value) { row(name).field.set(value); }
  bool is_given(const std::string& name) const { return options.typed.contains(row(name).id); }
  std::string text(const std::string& name) const { return row(name).field.text(); }
  bool truth(const std::string& name) const { return text(name) == "true"; }
  std::optional<double> number(const std::string& name) const { return parse_decimal(text(name)); }
  std::vector<std::string> list(const std::string& name) const {
    return forms::names().read(text(name)).value();
  }
  Index whole(const std::string& name, Index, Index) const {
    return static_cast<Index>(number(name).value());
  }
  std::string flag_of(const std::string& name) const { return "[[" + row(name).id + "]]"; }

  Options& options;

 private:
  const Option& row(const std::string& name) const {
    return *std::ranges::find(known_, name, &Option::variable);
  }

  std::vector<Option> known_;
};

}  // namespace adata::smf
