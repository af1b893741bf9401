#pragma once

#include "adata/model/dataset.hpp"
#include "adata/smf/raw/read_store.hpp"

namespace adata::smf {

/// The raw stage's Dataset, with the blocks one after the other on both axes. Each must have reads.
Dataset raw_dataset(ReadStore reads, Modality modality, const std::string& experiment,
                    const std::vector<std::string>& tags, Report& report);

}  // namespace adata::smf
