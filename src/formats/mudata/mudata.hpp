#pragma once

#include "formats/format.hpp"

// MuData's h5mu: an AnnData for each modality under mod/, beside global slots.
namespace adata {

extern const Format kH5mu;

namespace mudata {

/// MuData's attribute `axis`, for each value of SharedAxes.
inline constexpr std::array<Choice<SharedAxes>, 3> kAxisAttributes{
    {{"0", SharedAxes::Cells}, {"1", SharedAxes::Genes}, {"-1", SharedAxes::Both}}};

Dataset read_h5mu(const Path& path, const ReadOptions& options, Task& task);
PlannedWrite plan_h5mu(Dataset dataset, const WriteOptions& options, Task& task);

}  // namespace mudata
}  // namespace adata
