#include "smf/preprocess/read_spans.hpp"

#include <algorithm>

namespace adata::smf {

std::vector<ReadSpan> read_spans(const Experiment& experiment) {
  std::vector<ReadSpan> spans;
  for (const Read& read : experiment.reads) {
    ReadSpan& parts = spans.emplace_back();
    std::ranges::copy(sequenced_parts(read.span, read.gap), parts.begin());
  }
  return spans;
}

}  // namespace adata::smf
