#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace adata::smf {

/// What one of smftools' bypass_* variables means here.
struct Bypass {
  std::vector<std::string> settings;
  /// The value of each of them that switches it off.
  std::string value = "none";
};

/// It has no settings if the step has no counterpart that can be switched off.
Bypass bypass_named(std::string_view variable);

}  // namespace adata::smf
