#pragma once

#include "smf/model/sites.hpp"

// The keys that raw and preprocess write, and that later stages or the report rely on.
namespace adata::smf::layout {

/// In obs and in var: which block a read or a position is in.
inline constexpr const char* kBlockColumn = "Reference";

// In var.
inline constexpr const char* kContigColumn = "reference_id";
inline constexpr const char* kPositionColumn = "reference_position";

// In obs.
inline constexpr const char* kSampleColumn = "Sample";
inline constexpr const char* kStrandColumn = "Strand";
inline constexpr const char* kBothStrandsColumn = "both_strands";
inline constexpr const char* kStartColumn = "reference_start";
inline constexpr const char* kEndColumn = "reference_end";
inline constexpr const char* kGapStartColumn = "unsequenced_start";
inline constexpr const char* kGapEndColumn = "unsequenced_end";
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

inline constexpr const char* kSignsLayer = "nan0_0minus1";
inline constexpr const char* kCalledBasesKey = "called_bases";

}  // namespace adata::smf::layout
