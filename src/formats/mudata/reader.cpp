#include <algorithm>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/anndata/decoder.hpp"
#include "formats/modalities.hpp"
#include "formats/mudata/maps.hpp"
#include "formats/mudata/mudata.hpp"
#include "model/columns.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::mudata {
namespace {

SharedAxes shared_axes_of(const Node& root) {
  const ArrayPtr stored = root.array_attribute("axis");
  if (!stored) return SharedAxes::Cells;
  if (volume(stored->shape()) == 1 && is_real(stored->dtype())) {
    const Values text = to_text(cast(stored, DType::Int64)->read_all());
    for (const auto& [word, axes] : kAxisAttributes) {
      if (word == text.strings().front()) return axes;
    }
  }
  throw Error(Code::Encoding, root.origin(), "its attribute axis is not 0, 1 or -1",
              "Set it to 0 if the modalities share their cells");
}

/// Any that `mod-order` does not list come last.
std::vector<std::string> names_in_order(const Node& group) {
  std::vector<std::string> names = group.child_names();
  const ArrayPtr stored = group.array_attribute("mod-order");
  if (!stored) return names;
  const Values listed = to_text(stored->read_all());
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return std::ranges::find(listed.strings(), name) - listed.strings().begin();
  });
  return names;
}

void read_maps(const Node& root, Axis axis, const ReadOptions& options, Dataset& dataset,
               Task& task) {
  const std::string slot = axis == Axis::Rows ? "obsmap" : "varmap";
  const auto table = axis == Axis::Rows ? &Dataset::obs : &Dataset::var;
  const NodePtr group = root.child(slot);
  std::vector<std::string> unread = group ? group->child_names() : std::vector<std::string>();
  const bool only_described = options.detail != Detail::Everything && options.modality.empty();
  Index offset = 0;
  for (Modality& modality : dataset.modalities) {
    StoredAxis stored{join_path(slot, modality.name), nullptr, (dataset.*table).index,
                      (modality.data.*table).index, offset};
    offset += stored.own_names->length();
    const bool sound = task.summary().attempt({root.origin().file, stored.path}, [&] {
      if (std::erase(unread, modality.name) > 0)
        stored.map = squeezed(group->require(modality.name)->array(), 1);
      modality.map(axis) = stored.map && only_described ? stored.map : sound_map(stored, task);
    });
    // A validation goes on, with no row placed.
    if (!sound) modality.map(axis) = map_of(Selection({}, stored.global_names->length()));
  }
  for (const std::string& name : unread)
    task.summary().left_out(Code::NotRead, join_path(slot, name), "it belongs to no modality");
}

}  // namespace

Dataset read_h5mu(const Path& path, const ReadOptions& options, Task& task) {
  const NodePtr root = open_hdf5(path, task);
  Dataset dataset = anndata::decode_dataset(
      *root, options, task,
      {"mudata", {"mod", "obsmap", "varmap"}, {"axis", "encoder", "encoder-version"}});
  dataset.source.format = "h5mu";
  dataset.source.old_layout = false;
  dataset.shared_axes = shared_axes_of(*root);
  if (dataset.x || !dataset.layers.empty() || dataset.raw)
    throw Error(Code::Encoding, root->origin(), "has X, layers or raw outside its modalities",
                "Move them under mod, as mudata refuses the file too");

  const NodePtr group = root->require("mod");
  const std::vector<std::string> names = names_in_order(*group);
  if (names.empty())
    throw Error(Code::Missing, group->origin(), "has no modalities", "Give a file that has one");
  anndata::ElementDecoder(options, task).note_other_attributes(*group, {"mod-order"});
  for (const std::string& name : names) {
    task.summary().attempt({path.string(), join_path("mod", name)}, [&] {
      dataset.modalities.push_back(
          {name, anndata::decode_dataset(*group->require(name), options, task,
                                         {.other_attributes = {"encoder", "encoder-version"}})});
    });
  }
  for (const Axis axis : {Axis::Rows, Axis::Columns})
    read_maps(*root, axis, options, dataset, task);
  return dataset;
}

}  // namespace adata::mudata
