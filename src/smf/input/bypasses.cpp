#include "smf/input/bypasses.hpp"

namespace adata::smf {

Bypass bypass_named(std::string_view variable) {
  // The second is the older name.
  if (variable == "bypass_filter_reads_on_length_quality_mapping" ||
      variable == "bypass_add_read_length_and_mapping_qc") {
    return {{"read_len_filter_thresholds", "mapped_len_filter_thresholds",
             "read_quality_filter_thresholds", "read_mapping_quality_filter_thresholds",
             "read_len_to_ref_ratio_filter_thresholds", "mapped_len_to_ref_ratio_filter_thresholds",
             "mapped_len_to_read_len_ratio_filter_thresholds"}};
  }
  if (variable == "bypass_filter_reads_on_cigar_indels")
    return {{"max_internal_insertion_length", "max_internal_deletion_length"}};
  if (variable == "bypass_filter_reads_on_modification_thresholds") {
    return {{"read_mod_filtering_gpc_thresholds", "read_mod_filtering_cpg_thresholds",
             "read_mod_filtering_c_thresholds", "read_mod_filtering_a_thresholds",
             "read_mod_filtering_use_other_c_as_background",
             "min_valid_fraction_positions_in_read_vs_ref"}};
  }
  if (variable == "bypass_label_deaminase_pcr_chimeras")
    return {{"deaminase_chimera_min_events_per_span"}};
  if (variable == "bypass_basic_umap") return {{"bypass_embedding"}, "true"};
  if (variable == "bypass_matrix_corr_calculations") return {{"correlation_matrix_types"}};
  return {};
}

}  // namespace adata::smf
