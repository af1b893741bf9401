#pragma once

#include "adata/dataset.hpp"
#include "smf/raw/read_store.hpp"

namespace adata::smf {

/// The raw stage's Dataset, with the blocks one after the other on both axes. Each must have reads.
Dataset raw_dataset(ReadStore reads, Modality modality, const std::string& experiment,
                    const std::vector<std::string>& tags, Summary& summary);

}  // namespace adata::smf
