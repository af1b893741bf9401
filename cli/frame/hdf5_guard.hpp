#pragma once

namespace adata::cli {

/// From now on, a crash or an endless loop of the HDF5 library while it reads ends the program as
/// any other damaged input does: with one error, status 1, and no temporary files.
void guard_against_hdf5();

}  // namespace adata::cli
