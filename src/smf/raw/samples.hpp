#pragma once

#include "adata/summary.hpp"
#include "smf/raw/read_labels.hpp"

namespace adata::smf {

/// Reads that all have the same clues.
struct ReadOrigin {
  SampleClues clues;
  Index reads = 0;
  /// Set by name_samples.
  std::string barcode;
  std::string sample;
};

/// Names each origin's barcode and sample. Different files or barcodes get different samples,
/// unless their headers declare one sample and no other barcode shares it. `in_headers` has the
/// clues of every read group, with reads or not.
void name_samples(std::vector<ReadOrigin>& origins, const std::vector<SampleClues>& in_headers,
                  const std::vector<Path>& files, Summary& summary);

}  // namespace adata::smf
