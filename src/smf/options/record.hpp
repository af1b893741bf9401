#pragma once

#include "adata/element.hpp"
#include "adata/smf_options.hpp"

// Options as stage files and run.json record them: under their names in a config, and in the words
// in which they were typed.
namespace adata::smf {

/// Every option of a stage, for the history.
Mapping recorded_params(Stages stage, Options options);

struct GivenOption {
  std::string variable;
  std::string text;
  bool may_name_file;
};

/// Those that were given, or differ from their defaults. A "none" that changes nothing is left out.
std::vector<GivenOption> given_options(Stages stage, Options options);

}  // namespace adata::smf
