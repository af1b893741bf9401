#pragma once

#include "store/backend.hpp"
#include "store/node.hpp"

// HDF5 files as stores. Other layers include only this header of its folder.
namespace adata {

bool is_hdf5(const Path& path);

/// The version of the HDF5 library, such as "1.10.8".
std::string hdf5_version();

/// Opens a file read-only and returns its root group.
NodePtr open_hdf5(const Path& path, Task& task);

/// The nearest name that a member of a group can have.
std::string hdf5_name_for(const std::string& name);

/// A dataset's type must fit one message of its header.
inline constexpr std::size_t kMostHdf5TypeBytes = 65'535;

/// The size of that message for these records, exactly as HDF5 encodes it.
std::size_t hdf5_type_bytes(const Records& records);

/// Refuses compression that h5py could not read without a plugin.
void check_hdf5_compression(Compression compression);

/// Creates a file in the format of HDF5 1.8, which every reader opens and which has room for long
/// attributes.
/// With `pads_root_text`, the text of the root's attributes has a fixed width. Any `heading`
/// comes first in the file, in a user block of 512 bytes.
std::unique_ptr<StoreBackend> create_hdf5(const Path& path, Compression compression, Task& task,
                                          bool pads_root_text = false,
                                          std::string_view heading = {});

}  // namespace adata
