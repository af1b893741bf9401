#include "adata/formats/anndata/anndata.hpp"
#include "adata/formats/anndata/encoder.hpp"
#include "adata/formats/anndata/storable.hpp"
#include "adata/store/hdf5/hdf5.hpp"

namespace adata {

Plan plan_h5ad(Dataset dataset, const WriteOptions& options, Context& context) {
  check_hdf5_compression(options.compression);
  anndata::make_storable(dataset, hdf5_name_for, context.report());
  return [planned = std::move(dataset), options, &context](const Path& path) {
    StoreWriter store(create_hdf5(path, options.compression), context);
    anndata::encode(planned, store, options);
    store.close();
  };
}

}  // namespace adata
