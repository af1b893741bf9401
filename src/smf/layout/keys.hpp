#pragma once

// The keys that raw and preprocess write, and that an Experiment is read from.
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

inline constexpr const char* kSignsLayer = "nan0_0minus1";
inline constexpr const char* kCalledBasesKey = "called_bases";

}  // namespace adata::smf::layout
