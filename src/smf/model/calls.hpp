#pragma once

#include "numeric/binary_calls.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf {

/// 1 modified, -1 unmodified, 0 no call.
inline int binary_call(float value, float threshold) {
  return static_cast<int>(value > threshold) - static_cast<int>(value <= threshold);
}

/// Of a matrix of float32, as int8.
ArrayPtr binary_calls(const ArrayPtr& calls, float threshold);

/// The binary calls of all reads of one group, at some of its sites.
struct SiteCalls {
  std::vector<Index> offsets;
  numeric::BinaryCalls calls;
};

/// For each group, those at the sites of any `wanted` type. Reads the signs once.
std::vector<SiteCalls> calls_at(const Preprocessed& experiment, SiteFlags wanted, Task& task);

/// `option` is the id of the option that chose the types.
NothingToAnalyse no_calls_at(const std::vector<SiteType>& types, const std::string& option);

}  // namespace adata::smf
