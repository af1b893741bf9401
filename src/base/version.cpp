#include "adata/base/version.hpp"

namespace adata {

std::string version() { return ADATA_VERSION; }

}  // namespace adata
