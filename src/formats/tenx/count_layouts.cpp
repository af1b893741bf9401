#include "formats/tenx/count_layouts.hpp"

namespace adata::tenx {

std::span<const CountLayout> count_layouts() {
  static const std::vector<CountLayout> layouts{
      // kb-python's lamanno workflow, in which each matrix has barcodes of its own.
      {.matrices = {{"spliced", "spliced"}, {"unspliced", "unspliced"}},
       .cells = {"*.barcodes"},
       .features = {"*.genes"},
       .extension = ".txt",
       .cell_axis = Axis::Rows},
      // kb-python's other workflows, and bustools.
      {.matrices = {{"", ""},
                    {".mature", "mature"},
                    {".nascent", "nascent"},
                    {".ambiguous", "ambiguous"},
                    {".cell", "cell"},
                    {".nucleus", "nucleus"},
                    {".total", "total"}},
       .cells = {".barcodes"},
       .features = {".genes"},
       .extension = ".txt",
       .cell_axis = Axis::Rows},
      // Cell Ranger, Space Ranger and STARsolo.
      {.matrices = {{"matrix", ""},
                    {"spliced", "spliced"},
                    {"unspliced", "unspliced"},
                    {"ambiguous", "ambiguous"}},
       .cells = {"barcodes"},
       .features = {"features", "genes"},
       .cell_axis = Axis::Columns},
      // Cell Ranger ATAC's two matrices.
      {.matrices = {{"matrix", ""}},
       .cells = {"barcodes"},
       .features = {"peaks"},
       .cell_axis = Axis::Columns,
       .feature_type = "Peaks"},
      {.matrices = {{"matrix", ""}},
       .cells = {"barcodes"},
       .features = {"motifs"},
       .cell_axis = Axis::Columns,
       .feature_type = "Motifs"},
      // alevin-fry and simpleaf.
      {.matrices = {{"quants_mat", ""}},
       .cells = {"*_rows"},
       .features = {"*_cols"},
       .extension = ".txt",
       .cell_axis = Axis::Rows,
       .symbol_table = "gene_id_to_name.tsv"},
      // Parse Biosciences' split-pipe, whose older versions write DGE.mtx.
      {.matrices = {{"count_matrix", ""}, {"dge", ""}},
       .cells = {"cell_metadata"},
       .features = {"all_genes", "genes"},
       .cell_axis = Axis::Rows},
      // A matrix of any name, with Cell Ranger's files beside it.
      {.matrices = {{"", ""}},
       .cells = {"barcodes"},
       .features = {"features", "genes", "peaks"},
       .cell_axis = Axis::Columns},
  };
  return layouts;
}

const Words& matrix_subfolders() {
  static const Words folders{"filtered_feature_bc_matrix",
                             "sample_filtered_feature_bc_matrix",
                             "filtered_peak_bc_matrix",
                             "filtered",
                             "counts_filtered",
                             "DGE_filtered",
                             "all-sample/DGE_filtered",
                             "raw_feature_bc_matrix",
                             "raw_peak_bc_matrix",
                             "raw",
                             "counts_unfiltered",
                             "DGE_unfiltered",
                             "all-sample/DGE_unfiltered",
                             "alevin",
                             "af_quant/alevin"};
  return folders;
}

const Words& solo_subfolders() {
  static const Words folders{"Gene",     "GeneFull", "GeneFull_Ex50pAS", "GeneFull_ExonOverIntron",
                             "Velocyto", "SJ"};
  return folders;
}

std::span<const Words> layers_that_make_x() {
  static const std::vector<Words> sets{{"total"}, {"mature", "nascent", "ambiguous"}, {"spliced"}};
  return sets;
}

}  // namespace adata::tenx
