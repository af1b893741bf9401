#pragma once

#include <string>

// Names as fields of BED or bedGraph, which no spreadsheet or browser takes for anything else.
namespace adata::smf::layout {

/// It keeps all that SAM allows in the name, or no browser would find the contig.
std::string bed_contig(std::string_view name);

std::string bed_name(std::string_view name);

}  // namespace adata::smf::layout
