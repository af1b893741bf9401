#pragma once

#include "smf/options/field.hpp"

namespace adata::smf {

/// One row of the table of options.
struct Option {
  std::string id;
  /// Its name in a config and in the history, which is smftools' where smftools has it.
  std::string variable;
  Field field;
  std::string help;
  /// Another name for it in a config.
  std::string alias{};
};

/// The options of `stages`, in the order in which they are recorded. They refer to `options`.
std::vector<Option> options_of(Stages stages, Options& options);

}  // namespace adata::smf
