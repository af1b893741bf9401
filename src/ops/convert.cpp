#include "adata/ops/convert.hpp"

#include "adata/base/error.hpp"

namespace adata {
namespace {

void refuse_unless(bool applies, bool given, const std::string& option,
                   const std::string& purpose) {
  if (given && !applies) throw UsageError(option + " is only for " + purpose, "Leave it out");
}

}  // namespace

void settle_options(ReadOptions& read, WriteOptions& write, const Format& from, const Format& to) {
  const bool from_loom = from.name == "loom";
  const bool to_loom = to.name == "loom";
  refuse_unless(from_loom || to_loom, !read.layer.empty(), "--layer", "reading or writing a loom");
  refuse_unless(from_loom, !read.obs_names_attribute.empty(), "--obs-names-attr", "reading a loom");
  refuse_unless(from_loom, !read.var_names_attribute.empty(), "--var-names-attr", "reading a loom");
  const bool from_tenx = from.name.starts_with("10x");
  refuse_unless(from_loom || from_tenx, read.gene_names.has_value(), "--var-names",
                "reading a loom or a 10x file");
  refuse_unless(from_tenx, !read.genome.empty(), "--genome", "reading a 10x file");
  refuse_unless(from_tenx, !read.feature_types.empty(), "--feature-type", "reading a 10x file");
  refuse_unless(from_tenx, read.make_unique, "--make-unique", "reading a 10x file");
  refuse_unless(to.name.starts_with("zarr"), write.zarr_version.has_value(), "--zarr-format",
                "writing Zarr");
  refuse_unless(!to_loom, read.layout.value_or(Layout::Dense) != Layout::Dense, "a sparse --layout",
                "writing h5ad or Zarr");
  refuse_unless(to_loom, write.scope, "--scope", "writing a loom");
  refuse_unless(write.scope, !write.clusterings.empty(), "--clusterings", "use with --scope");
  refuse_unless(write.scope, !write.default_embedding.empty(), "--default-embedding",
                "use with --scope");
  if (!to_loom) return;

  // From loom to loom the main matrix stays what it is, and dense chunks can be copied. From
  // AnnData, sparse matrices are best left sparse.
  if (from_loom && read.layer.empty()) read.layer = "matrix";
  if (!from_loom && !read.layer.empty()) write.layer = read.layer;
  read.layout = from_loom ? std::optional(Layout::Dense) : std::nullopt;
}

Outcome convert(Input input, Output output, Context& context) {
  const Format& to = output_format(output.path, output.format);
  const Format& from = input_format(input.path, input.format, context);
  settle_options(input.options, output.options, from, to);
  check_output(output, {input.path});

  input.format = from.name;
  Dataset dataset = open(input, context);
  Outcome outcome{dataset.source.format, dataset.shape()};
  save(std::move(dataset), output, {input.path}, context);
  return outcome;
}

}  // namespace adata
