#pragma once

#include "adata/cli/command.hpp"

// Each adds one command, and has a file of its own.
namespace adata::cli {

void add_convert(Command& parent);

}  // namespace adata::cli
