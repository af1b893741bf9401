#include "store/hdf5/stored_chunk.hpp"

namespace adata::hdf5 {

std::optional<StoredChunk> read_stored_chunk(hid_t dataset, const Shape& origin) {
  const std::vector<hsize_t> offset = to_sizes(origin);
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(dataset, offset.data(), &size) < 0) {
    // The only way to tell a chunk never written from a damaged index.
    const Error failure = last_failure("cannot read");
    if (failure.problem().find("is not allocated") == std::string::npos) throw Error(failure);
  }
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
