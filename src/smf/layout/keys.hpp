#pragma once

#include <string>

#include "smf/model/sites.hpp"

// The keys that raw and preprocess write, and that later stages or the report rely on.
namespace adata::smf::layout {

/// In obs, and in var if the blocks lie side by side: which block a read or a position is in.
inline constexpr const char* kBlockColumn = "Reference";

// In var, if the blocks lie side by side.
inline constexpr const char* kContigColumn = "reference_id";
inline constexpr const char* kPositionColumn = "reference_position";

// In obs, if they share their columns. See ops/shared_columns.hpp.
inline constexpr const char* kRegionContigColumn = "region_contig";
inline constexpr const char* kRegionStartColumn = "region_start";

// In obs, from raw on.
inline constexpr const char* kSampleColumn = "Sample";
/// Only if a BED file has named any region.
inline constexpr const char* kRegionNameColumn = "Region_name";
inline constexpr const char* kStrandColumn = "Strand";
inline constexpr const char* kBothStrandsColumn = "both_strands";
inline constexpr const char* kStartColumn = "reference_start";
inline constexpr const char* kEndColumn = "reference_end";
inline constexpr const char* kGapStartColumn = "unsequenced_start";
inline constexpr const char* kGapEndColumn = "unsequenced_end";
inline constexpr const char* kBarcodeColumn = "Barcode";
inline constexpr const char* kExperimentAndBarcodeColumn = "Experiment_name_and_barcode";
inline constexpr const char* kPairStateColumn = "pair_state";
inline constexpr const char* kDemuxTypeColumn = "demux_type";
inline constexpr const char* kReadLengthColumn = "read_length";
inline constexpr const char* kMappedLengthColumn = "mapped_length";
inline constexpr const char* kReadQualityColumn = "read_quality";
inline constexpr const char* kMappingQualityColumn = "mapping_quality";
inline constexpr const char* kReadToReferenceColumn = "read_length_to_reference_length_ratio";
inline constexpr const char* kMappedToReferenceColumn = "mapped_length_to_reference_length_ratio";
inline constexpr const char* kMappedToReadColumn = "mapped_length_to_read_length_ratio";
inline constexpr const char* kLongestInsertionColumn = "max_insertion_length";
inline constexpr const char* kLongestDeletionColumn = "max_deletion_length";
inline constexpr const char* kSignalColumn = "Raw_modification_signal";
inline constexpr const char* kTopEventsColumn = "ct_event_count";
inline constexpr const char* kBottomEventsColumn = "ga_event_count";
inline constexpr const char* kStrandPurityColumn = "strand_segment_purity";

inline std::string whole_read_modified_column(SiteType type) {
  return "Modified_" + std::string(name_of(type)) + "_site_in_whole_read";
}
inline std::string whole_read_called_column(SiteType type) {
  return "Total_" + std::string(name_of(type)) + "_site_in_whole_read";
}

// In obs, from preprocess on.
inline constexpr const char* kUsedColumn = "passes_dedup";
inline constexpr const char* kPassesReadQcColumn = "passes_read_qc";
inline constexpr const char* kPassesCallQcColumn = "passes_modification_qc";
/// The first filter that a read fails. Its categories are all the filters applied, in order.
inline constexpr const char* kFailedFilterColumn = "failed_filter";
inline constexpr const char* kDuplicateColumn = "is_duplicate";
inline constexpr const char* kCopiesColumn = "duplicate_cluster_size";

inline std::string modified_share_column(SiteType type) {
  return "Fraction_" + std::string(name_of(type)) + "_site_modified";
}
inline std::string called_share_column(SiteType type) {
  return "Valid_" + std::string(name_of(type)) + "_site_in_read_vs_reference";
}

// In obs of the hmm stage, and of the sites stage.
inline constexpr const char* kActivityColumn = "hmm_activity";
inline constexpr const char* kBoundColumn = "bound_probability";
inline constexpr const char* kMotifCallsColumn = "motif_calls";
inline constexpr const char* kPatchLengthColumn = "patch_length";

inline constexpr const char* kSignsLayer = "nan0_0minus1";
/// From hmm on, and in the sites stage.
inline constexpr const char* kStatesLayer = "hmm_state_calls";
/// In obsm; see smf/model/whole_reads.hpp.
inline constexpr const char* kWholeReadsKey = "whole_read_calls";
/// In uns.
inline constexpr const char* kCalledBasesKey = "called_bases";

/// In var, if thresholds were fitted.
inline std::string threshold_column_of(const std::string& reference_strand) {
  return reference_strand + "_threshold";
}

}  // namespace adata::smf::layout
