#include "adata/smf/stages.hpp"

namespace adata::smf {

void check_stage_output(const Output& output, const std::vector<Path>& inputs) {
  if (output_format(output.path, output.format).name == "loom") {
    throw UsageError({output.path.string(), {}}, "a loom cannot hold a stage's history",
                     "Write h5ad or Zarr");
  }
  check_output(output, inputs);
}

}  // namespace adata::smf
