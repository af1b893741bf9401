#pragma once

#include "adata/smf/input/alignment_file.hpp"

namespace adata::smf {

/// Where a read came from.
struct ReadLabels {
  std::string barcode;
  std::string sample;
  std::string pod5_origin;
  std::string demux_type;
};

ReadLabels labels_of(const bam1_t& record, const AlignmentFile& file, bool already_demultiplexed);

/// QNAME, less the /1 or /2 of a mate.
std::string molecule_name(const bam1_t& record);

}  // namespace adata::smf
