#include "store/hdf5/stored_chunk.hpp"

namespace adata::hdf5 {

std::optional<StoredChunk> read_stored_chunk(hid_t dataset, const Shape& origin) {
  const std::vector<hsize_t> offset = to_sizes(origin);
  hsize_t size = 0;
  // A chunk never written fails in the dataset's own code, and a damaged index further down.
  // H5Dget_chunk_info_by_coord tells them apart too, but before HDF5 1.14 it visits every chunk.
  if (H5Dget_chunk_storage_size(dataset, offset.data(), &size) < 0 &&
      !failed_with(H5E_DATASET, H5E_CANTGET))
    throw last_failure(Action::Read);
  if (size == 0) return std::nullopt;
  if (size > 4 * kGiB) throw damaged("a chunk has an impossible size");

  Bytes bytes(size);
  std::uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t capacity = bytes.size();
  checked(H5Dread_chunk2(dataset, H5P_DEFAULT, offset.data(), &skipped, bytes.data(), &capacity));
#else
  checked(H5Dread_chunk(dataset, H5P_DEFAULT, offset.data(), &skipped, bytes.data()));
#endif
  return StoredChunk{extent_in_memory(std::move(bytes)), skipped};
}

}  // namespace adata::hdf5
