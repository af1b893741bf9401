#pragma once

#include "adata/element.hpp"
#include "smf/model/molecules.hpp"

// The rows of a read that lies in several regions are named READ@REGION.
namespace adata::smf::layout {

std::string row_name(const std::string& read, const std::string& region);

/// A row's name less its region. Whatever was appended later to make it unique stays.
std::string read_name(std::string row, const std::string& region);

Molecules read_molecules(const Table& obs);

}  // namespace adata::smf::layout
