#pragma once

#include "formats/format.hpp"

namespace adata {

/// The one rule by which an option is honoured or refused. Throws UsageError for an option, of
/// `read` or of the output, that none of the files has a use for. Otherwise gives each input its
/// format and its options, and the output those that are meant for it.
void settle_options(ReadOptions read, const Operands& files, Task& task);

}  // namespace adata
