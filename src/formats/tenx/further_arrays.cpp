#include "formats/tenx/further_arrays.hpp"

#include <algorithm>
#include <array>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::tenx {
namespace {

/// What an array has a row for. A droplet is a barcode that CellBender analysed.
enum class RowsFor { Unknown, Droplets, Features, Nothing };

struct KnownArray {
  /// The start of its name or of its path.
  std::string_view start;
  RowsFor rows;
};

/// CellBender's arrays, the first that fits. Their lengths alone would mislead: a run may have as
/// many epochs as cells. Version 0.2 keeps them beside the counts, and 0.3 in groups of their own.
constexpr std::array<KnownArray, 13> kKnownArrays{{
    {"ambient_expression", RowsFor::Features},
    {"barcode_indices_for_latents", RowsFor::Nothing},
    {"latent_", RowsFor::Droplets},
    {"contamination_fraction_params", RowsFor::Nothing},
    {"fraction_data_used_for_testing", RowsFor::Nothing},
    {"lambda_multiplier", RowsFor::Nothing},
    {"target_false_positive_rate", RowsFor::Nothing},
    {"test_elbo", RowsFor::Nothing},
    {"test_epoch", RowsFor::Nothing},
    {"training_elbo_per_epoch", RowsFor::Nothing},
    {"droplet_latents/", RowsFor::Droplets},
    {"global_latents/", RowsFor::Nothing},
    {"metadata/", RowsFor::Nothing},
}};

constexpr const char* kAnalysed = "cellbender_analyzed";

std::string last_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

RowsFor rows_of_array(const std::string& path) {
  const auto* known = std::ranges::find_if(kKnownArrays, [&](const KnownArray& array) {
    return path.starts_with(array.start) || last_name_of(path).starts_with(array.start);
  });
  return known != kKnownArrays.end() ? known->rows : RowsFor::Unknown;
}

/// The arrays within the count groups and CellBender's, by path.
Named<ArrayPtr> arrays_at(const Node& root, std::vector<std::string> paths, Summary& summary) {
  const auto is_latents = [](const std::string& path) {
    return path == "droplet_latents" || path == "global_latents";
  };
  const bool has_latents = std::ranges::any_of(paths, is_latents);
  Named<ArrayPtr> arrays;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string path = paths[i];
    try {
      const NodePtr node = root.require(path);
      if (node->is_group() && has_latents && (is_latents(path) || path == "metadata")) {
        for (const std::string& name : node->child_names()) paths.push_back(join_path(path, name));
      } else if (path.find('/') == std::string::npos) {
        summary.left_out(Code::NotRead, path, "it is no part of the count matrix");
      } else if (node->is_group() || node->content().kind != Stored::Kind::Simple) {
        summary.left_out(Code::Unsupported, path, "it is no plain array");
      } else {
        arrays.set(path, node->array());
      }
    } catch (const Unsupported& failure) {
      summary.left_out(Code::Unsupported, path, failure.problem());
    }
  }
  return arrays;
}

ArrayPtr array_called(std::string_view name, const Named<ArrayPtr>& arrays) {
  const auto found =
      std::ranges::find(arrays, name, [](const auto& array) { return last_name_of(array.name); });
  return found != arrays.end() ? found->value : nullptr;
}

/// For each of `length` positions, where it stands in the list. Nothing unless the list has
/// distinct positions below that length.
std::optional<Selection> places_in(const ArrayPtr& list, Index length) {
  if (!list || list->rank() != 1 || !is_integer(list->dtype()) || list->length() > length)
    return std::nullopt;
  std::vector<std::int32_t> places(length, Selection::kGap);
  std::int32_t place = 0;
  const Values positions = cast(list->read_all(), DType::Int64);
  for (const std::int64_t position : positions.as<std::int64_t>()) {
    if (position < 0 || position >= length || places[position] != Selection::kGap)
      return std::nullopt;
    places[position] = place++;
  }
  return Selection(std::move(places), list->length());
}

/// Each barcode's row among the droplets, which CellBender orders by their counts. Nothing for its
/// filtered file: that has a row for each barcode in turn, but keeps the full file's positions.
std::optional<Selection> droplet_rows(const Named<ArrayPtr>& arrays, const ArrayPtr& barcodes) {
  ArrayPtr positions = array_called("barcode_indices_for_latents", arrays);
  if (!positions) positions = array_called("barcodes_analyzed_inds", arrays);
  std::optional<Selection> rows = places_in(positions, barcodes->length());
  const ArrayPtr names = array_called("barcodes_analyzed", arrays);
  if (!rows || !names || names->shape() != positions->shape()) return rows;
  const std::vector<std::string> analysed = read_texts(names);
  bool agree = true;
  for_each_block(*barcodes, [&](Range block, const Values& own) {
    for (Index i = block.begin; i < block.end; ++i) {
      const std::int32_t row = (*rows)[i];
      agree = agree && (row == Selection::kGap || analysed[row] == own.strings()[i - block.begin]);
    }
  });
  return agree ? rows : std::nullopt;
}

ArrayPtr flags_of(const Selection& rows) {
  std::vector<std::uint8_t> flags(rows.size());
  for (Index i = 0; i < rows.size(); ++i) flags[i] = rows[i] != Selection::kGap ? 1 : 0;
  return in_memory(Values::of(DType::Bool, flags));
}

void add_along(Axis axis, const std::string& name, const Element& element, Dataset& dataset) {
  const bool is_column = shape_of(element).value().size() == 1;
  Mapping& slot = axis == Axis::Rows ? (is_column ? dataset.obs.columns : dataset.obsm)
                                     : (is_column ? dataset.var.columns : dataset.varm);
  slot.set(slot.free_name(name), element);
}

}  // namespace

void add_further_arrays(const Node& root, const std::vector<std::string>& paths, Dataset& dataset,
                        Task& task) {
  const Named<ArrayPtr> arrays = arrays_at(root, paths, task.summary());
  const Shape shape = shape_of(dataset.x.value()).value();
  const std::optional<Selection> droplets = droplet_rows(arrays, dataset.obs.index);
  if (droplets) add_along(Axis::Rows, kAnalysed, flags_of(*droplets), dataset);
  if (const auto genes = places_in(array_called("features_analyzed_inds", arrays), shape[1]))
    add_along(Axis::Columns, kAnalysed, flags_of(*genes), dataset);

  for (const auto& [path, array] : arrays) {
    const std::string name = last_name_of(path);
    const RowsFor rows = rows_of_array(path);
    const Index length = array->rank() > 0 ? array->length() : -1;
    if (rows == RowsFor::Nothing) {
      Mapping& record = mapping_at(dataset.uns, "cellbender");
      record.set(record.free_name(name), array);
    } else if (rows == RowsFor::Droplets && droplets && length == droplets->source_length()) {
      add_along(Axis::Rows, name, selected(Element(array), Axis::Rows, *droplets, task), dataset);
    } else if (rows != RowsFor::Features && length == shape[0]) {
      add_along(Axis::Rows, name, array, dataset);
    } else if (rows != RowsFor::Droplets && length == shape[1]) {
      add_along(Axis::Columns, name, array, dataset);
    } else {
      task.summary().left_out(Code::NotRead, path,
                              "it has no value for each barcode or each feature");
    }
  }
}

}  // namespace adata::tenx
