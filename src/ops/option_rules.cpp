#include "ops/option_rules.hpp"

#include <algorithm>

#include "adata/error.hpp"

namespace adata {
namespace {

bool reads_loom(const Input* input) { return input->format == "loom"; }
bool reads_tenx(const Input* input) { return input->format.starts_with("10x"); }

void refuse_unless(bool applies, bool given, const std::string& option, const std::string& purpose,
                   const std::string& remedy = "Leave it out") {
  if (given && !applies) throw UsageError(option + " is only for " + purpose, remedy);
}

void check_reading_options(const ReadOptions& read, const std::vector<Input*>& inputs) {
  const bool loom = std::ranges::any_of(inputs, reads_loom);
  const bool tenx = std::ranges::any_of(inputs, reads_tenx);
  refuse_unless(loom, !read.loom.obs_names_attribute.empty(), "[[obs_names_attr]]",
                "reading a loom");
  refuse_unless(loom, !read.loom.var_names_attribute.empty(), "[[var_names_attr]]",
                "reading a loom");
  refuse_unless(loom || tenx, read.gene_names.has_value(), "[[var_names]]",
                "reading a loom or a 10x file");
  refuse_unless(tenx, !read.tenx.genome.empty(), "[[genome]]", "reading a 10x file");
  refuse_unless(tenx, !read.tenx.feature_types.empty(), "[[feature_type]]", "reading a 10x file");
  refuse_unless(tenx, read.tenx.make_unique, "[[make_unique]]", "reading a 10x file");
}

void check_writing_options(const WriteOptions& write, std::optional<Layout> layout,
                           std::string_view format) {
  const bool loom = format == "loom";
  refuse_unless(format.starts_with("zarr"), write.zarr.version.has_value(), "[[zarr_format]]",
                "writing Zarr");
  refuse_unless(!loom, layout.value_or(Layout::Dense) != Layout::Dense, "a sparse [[layout]]",
                "writing h5ad or Zarr");
  refuse_unless(loom, write.loom.force, "[[force]]", "writing a loom",
                "Leave it out; [[overwrite]] replaces an output");
  refuse_unless(loom, write.scope.enabled, "[[scope]]", "writing a loom");
  refuse_unless(write.scope.enabled, !write.scope.clusterings.empty(), "[[clusterings]]",
                "use with [[scope]]");
  refuse_unless(write.scope.enabled, !write.scope.default_embedding.empty(),
                "[[default_embedding]]", "use with [[scope]]");
}

/// With no loom to write, --layer chooses the X of the looms that are read.
void check_layer_is_read(const std::string& layer, const Operands& files, Summary& summary) {
  if (layer.empty()) return;
  const bool any = std::ranges::any_of(files.inputs, reads_loom);
  refuse_unless(any || files.without_x.empty(), true, "[[layer]]",
                "an analysed object or an output that is a loom",
                "Choose the layers to attach with [[layers]]");
  refuse_unless(any, true, "[[layer]]", "reading or writing a loom");
  if (files.output == nullptr) return;
  for (const Input* input : files.inputs) {
    if (!reads_loom(input))
      summary.warn(Code::OptionUnused, input->path.string(),
                   "is no loom, so its X is used in spite of [[layer]]");
  }
}

/// Only one side may act on --layer. Unless the readers do, a loom's main matrix stays what it is.
void share_layer(ReadOptions& read, WriteOptions& write, bool only_looms) {
  write.scope.accept_any_x = write.scope.accept_any_x || !read.loom.layer.empty();
  if (only_looms && !read.loom.layer.empty() && read.loom.layer != "X") return;
  if (!read.loom.layer.empty()) write.loom.layer = read.loom.layer;
  read.loom.layer = "matrix";
}

}  // namespace

void settle_options(ReadOptions read, const Operands& files, Task& task) {
  const std::string_view to =
      files.output != nullptr ? output_format(files.output->path, files.output->format).name : "";
  std::vector<Input*> all = files.inputs;
  all.insert(all.end(), files.without_x.begin(), files.without_x.end());
  for (Input* input : all) {
    task.check_cancelled();
    input->format = input_format(input->path, input->format, task).name;
  }

  check_reading_options(read, all);
  if (files.output != nullptr) check_writing_options(files.output->options, read.layout, to);
  if (to == "loom") {
    share_layer(read, files.output->options, std::ranges::all_of(files.inputs, reads_loom));
    // A loom is dense whatever it is given, and sparse matrices are written fastest as they are.
    read.layout.reset();
  } else {
    check_layer_is_read(read.loom.layer, files, task.summary());
  }

  for (Input* input : all) input->options = read;
  for (Input* input : files.without_x) input->options.loom.layer.clear();
}

}  // namespace adata
