#pragma once

#include <cmath>
#include <optional>
#include <set>
#include <span>

#include "adata/element.hpp"
#include "adata/summary.hpp"
#include "core/file.hpp"

namespace adata::smf {

/// One setting of a stage. It has smftools' name where smftools has it, and a flag.
struct Setting {
  enum class Kind { Text, Truth, Number, Share, List, Interval };

  const char* name;
  const char* flag;
  Kind kind;
  /// As it would be typed. Empty is none.
  const char* fallback;
  const char* help;
  /// Another name for it in an experiment config.
  const char* alias = "";
};

/// Inclusive. NaN lies within no bounds.
struct Bounds {
  double low = -INFINITY;
  double high = INFINITY;

  bool contains(double value) const { return value >= low && value <= high; }
  bool is_open() const { return std::isinf(low) && std::isinf(high); }
};

/// The values of a stage's settings: their defaults, overridden by a config, overridden by flags.
/// Each is checked as it is set, so the getters do not fail.
class Settings {
 public:
  explicit Settings(std::span<const Setting> known) : known_(known) {}

  /// Reads smftools' experiment CSV, and reports every variable that this stage has no use for.
  void load_config(const Path& path, Summary& summary);

  /// The settings of one stage, with whichever of these values it knows.
  Settings narrowed_to(std::span<const Setting> known) const;

  /// A value that is wrong for the setting is a UsageError.
  void set_from_flag(const std::string& name, const std::string& value);

  /// Replaces a default that depends on the data, so that the history records what was used.
  void settle(const std::string& name, std::string value);

  /// Makes "none" a name like any other for this setting.
  void take_literally(const std::string& name) { literal_.insert(name); }

  /// Whether the user gave it, even as "none".
  bool is_given(const std::string& name) const { return given_.contains(name); }

  const Named<std::string>& given() const { return given_; }
  void forget(const std::string& name) { given_.take(name); }

  /// The value even if it is "none".
  std::string as_typed(const std::string& name) const;
  /// Empty for none.
  std::string text(const std::string& name) const;
  bool truth(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  std::vector<std::string> list(const std::string& name) const;
  /// Unlike the others it can fail: anything else is a UsageError.
  Index whole(const std::string& name, Index least, Index most) const;
  Bounds bounds(const std::string& name) const;

  /// The flag, for messages.
  std::string flag_of(const std::string& name) const { return setting(name).flag; }

  /// Every setting, for the history.
  Mapping params() const;
  const std::vector<Path>& config_files() const { return config_files_; }

 private:
  const Setting& setting(const std::string& name) const;
  void set_from_config(const Setting& known, const std::string& variable, const std::string& value,
                       const Origin& origin, Summary& summary);
  /// Switches off the step of a bypass_* variable. False if that is another stage's.
  bool bypass(const std::string& variable, Summary& summary);

  std::span<const Setting> known_;
  Named<std::string> given_;
  Named<std::string> settled_;
  std::set<std::string> literal_;
  std::vector<Path> config_files_;
};

}  // namespace adata::smf
