#include "adata/ops/convert.hpp"

#include "adata/base/error.hpp"
#include "adata/ops/layout.hpp"

namespace adata {
namespace {

void refuse_unless(bool applies, bool given, const std::string& option,
                   const std::string& purpose) {
  if (given && !applies) throw UsageError(option + " is only for " + purpose, "Leave it out");
}

/// Checks that each option given has a use between these formats, and sends it where it is used.
Conversion settled(Conversion conversion, const Format& from, const Format& to) {
  ReadOptions& read = conversion.read;
  WriteOptions& write = conversion.output.options;
  const bool from_loom = from.name == "loom";
  const bool to_loom = to.name == "loom";
  refuse_unless(from_loom || to_loom, !read.layer.empty(), "--layer", "reading or writing a loom");
  refuse_unless(from_loom, !read.obs_names_attribute.empty(), "--obs-names-attr", "reading a loom");
  refuse_unless(from_loom, !read.var_names_attribute.empty(), "--var-names-attr", "reading a loom");
  refuse_unless(from_loom, read.gene_names.has_value(), "--var-names", "reading a loom");
  refuse_unless(to.name.starts_with("zarr"), write.zarr_version.has_value(), "--zarr-format",
                "writing Zarr");
  refuse_unless(!to_loom, read.layout.value_or(Layout::Dense) != Layout::Dense, "a sparse --layout",
                "writing h5ad or Zarr");
  refuse_unless(to_loom, write.scope, "--scope", "writing a loom");
  refuse_unless(write.scope, !write.clusterings.empty(), "--clusterings", "use with --scope");
  refuse_unless(write.scope, !write.default_embedding.empty(), "--default-embedding",
                "use with --scope");
  if (!to_loom) return conversion;

  // From loom to loom the main matrix stays what it is, and dense chunks can be copied. From
  // AnnData, sparse matrices are best left sparse.
  if (from_loom && read.layer.empty()) read.layer = "matrix";
  if (!from_loom && !read.layer.empty()) write.layer = read.layer;
  read.layout = from_loom ? std::optional(Layout::Dense) : std::nullopt;
  return conversion;
}

}  // namespace

Converted convert(const Conversion& conversion, Context& context) {
  const Format& to = output_format(conversion.output.path, conversion.output.format);
  const Format& from = input_format(conversion.input, conversion.input_format, context);
  const Conversion job = settled(conversion, from, to);
  const Output& output = job.output;
  const Destination destination{output.path, output.overwrite, to.writes_folder, {job.input}};
  destination.check();

  Converted converted{.output_format = std::string(to.name)};
  const Plan plan = within({job.input.string(), {}}, [&] {
    Dataset dataset = from.read(job.input, job.read, context);
    if (job.read.layout) set_layout(dataset, *job.read.layout, context);
    converted.input_format = dataset.source.format;
    converted.shape = dataset.shape();
    return to.plan(std::move(dataset), output.options, context);
  });
  if (output.dry_run) return converted;

  const StagedOutput staged(destination);
  within({output.path.string(), {}}, [&] { plan(staged.path()); });
  staged.sync();
  context.check_cancelled();
  staged.commit();
  return converted;
}

}  // namespace adata
