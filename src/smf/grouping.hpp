#pragma once

#include "adata/dataset.hpp"
#include "adata/smf_options.hpp"

// The names by which reads are told apart, and analysed together.
namespace adata::smf {

/// Keeps --group-by, if it is given, in uns for this stage and the later ones.
void record_grouping(const SampleOptions& options, Dataset& dataset);

/// Throws unless obs has those columns.
void check_grouping(const Dataset& dataset);

/// Puts each sample and its number of reads in the summary.
void state_samples(const Table& obs, Summary& summary);

/// Features and duplicates name their reads, so a repeated name gets a number.
void make_read_names_unique(Table& obs, Summary& summary);

}  // namespace adata::smf
