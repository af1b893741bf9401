#pragma once

#include "adata/dataset.hpp"

// The columns of obs that divide each sample, which hold for a stage and the later ones.
namespace adata::smf::layout {

void write_grouping(Dataset& dataset, std::vector<std::string> columns);

/// For each row, its sample and its values in those columns, as in "liver HP=1". Throws unless obs
/// has them.
std::vector<std::string> read_cohort_samples(const Dataset& dataset);

/// For each row, its value in obs.HP, or "" if it has none or that column divides the samples.
std::vector<std::string> read_haplotypes(const Dataset& dataset);

/// Samples without the columns.
std::vector<std::string> read_samples(const Table& obs);

}  // namespace adata::smf::layout
