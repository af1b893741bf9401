#pragma once

#include "adata/dataset.hpp"
#include "smf/input/settings.hpp"

// The names by which reads are told apart, and analysed together.
namespace adata::smf {

inline constexpr Setting kGroupBy{"group_by", "--group-by", Setting::Kind::List, "",
                                  "Columns of obs, such as HP, that divide each sample"};

/// Keeps --group-by, if it is given, in uns for this stage and the later ones.
void record_grouping(const Settings& settings, Dataset& dataset);

/// Throws unless obs has those columns.
void check_grouping(const Dataset& dataset);

/// For each row, its sample and its values in those columns, as in "liver HP=1".
std::vector<std::string> cohort_labels(const Dataset& dataset);

/// Puts each sample and its number of reads in the summary.
void report_samples(const Table& obs, Summary& summary);

/// Features and duplicates name their reads, so a repeated name gets a number.
void make_read_names_unique(Table& obs, Summary& summary);

/// A control's "none" switches it off, unless a sample or barcode is called that.
void recognise_control_named_none(const Table& obs, Settings& settings, Summary& summary);

}  // namespace adata::smf
