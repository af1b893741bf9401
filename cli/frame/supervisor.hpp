#pragma once

namespace adata::cli {

/// Forks, and returns in the child, which does the work. Call it before any thread exists.
///
/// The parent passes signals on, and stops and ends as the child does. If the child dies, the
/// parent removes its temporary files. A crash or an endless loop of the HDF5 library while it
/// reads ends the program as any other damaged input does: with one error and status 1. With
/// `json`, that error is printed as JSON too.
void work_under_supervision(bool json);

}  // namespace adata::cli
