#include "adata/formats/anndata/anndata.hpp"

#include "adata/formats/anndata/dataset_decoder.hpp"
#include "adata/formats/anndata/element_decoder.hpp"
#include "adata/formats/anndata/encoder.hpp"
#include "adata/formats/anndata/storable.hpp"
#include "adata/store/hdf5/hdf5.hpp"
#include "adata/store/zarr/zarr.hpp"

namespace adata {
namespace {

using CreateStore = std::function<std::unique_ptr<StoreBackend>(const Path&)>;

Plan plan_store(Dataset dataset, const anndata::StoreRules& rules, CreateStore create,
                const WriteOptions& options, Context& context) {
  anndata::make_storable(dataset, rules, context);
  return [planned = std::move(dataset), backend = std::move(create), options,
          &context](const Path& path) {
    StoreWriter store(backend(path), context);
    anndata::encode(planned, store, options);
    store.close();
  };
}

}  // namespace

bool is_h5ad(const Path& path, Context& context) {
  if (!is_hdf5(path)) return false;
  const NodePtr root = open_hdf5(path, context);
  const std::string encoding = anndata::encoding_of(*root);
  return !encoding.empty() ? encoding == "anndata"
                           : root->child("X") || (root->child("obs") && root->child("var"));
}

Dataset read_h5ad(const Path& path, const ReadOptions& options, Context& context) {
  Dataset dataset = anndata::decode_dataset(*open_hdf5(path, context), options, context);
  dataset.source.format = "h5ad";
  return dataset;
}

Dataset read_zarr(const Path& path, const ReadOptions& options, Context& context) {
  // It looks at every file of a folder, which a description can do without.
  if (!options.metadata_only) context.inputs().add(path);
  const OpenedZarr store = open_zarr(path, context);
  Dataset dataset = anndata::decode_dataset(*store.root, options, context);
  dataset.source.format = "zarr";
  dataset.source.zarr_version = store.version;
  return dataset;
}

Plan plan_h5ad(Dataset dataset, const WriteOptions& options, Context& context) {
  check_hdf5_compression(options.compression);
  return plan_store(
      std::move(dataset), {.name_for = hdf5_name_for, .limited_records = true},
      [=](const Path& path) { return create_hdf5(path, options.compression); }, options, context);
}

Plan plan_zarr(Dataset dataset, const WriteOptions& options, Context& context) {
  check_zarr_compression(options.compression);
  const int version = options.zarr_version.value_or(dataset.source.zarr_version.value_or(3));
  context.report().state("zarr_format", std::to_string(version));
  return plan_store(
      std::move(dataset),
      {.name_for = zarr_name_for,
       .flat_record_fields = true,
       .names_are_files = true,
       .keeps_none = version == 3},
      [=](const Path& path) { return create_zarr(path, version, options.compression); }, options,
      context);
}

Plan plan_zarr_zip(Dataset dataset, const WriteOptions& options, Context& context) {
  return
      [write_folder = plan_zarr(std::move(dataset), options, context), &context](const Path& path) {
        const Path folder = Path(path) += ".zarr";
        write_folder(folder);
        pack_zarr(folder, path, context);
        std::filesystem::remove_all(folder);
      };
}

}  // namespace adata
