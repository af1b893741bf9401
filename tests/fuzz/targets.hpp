#pragma once

#include <string_view>

namespace adata::test {

/// Gives any bytes to the parser of this name. It may refuse them with an Error, which is caught;
/// anything else that goes wrong is a finding.
void fuzz(std::string_view target, std::string_view input);

}  // namespace adata::test
