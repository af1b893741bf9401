#pragma once

#include <vector>

#include "core/file.hpp"

namespace adata::smf {

/// The files and pipes themselves, and the BAM, CRAM and SAM files in any folders, sorted, each
/// once. A folder's subfolders are read if they are barcodes', or if it has no such file itself.
std::vector<Path> alignment_paths(const std::vector<Path>& inputs);

/// What a file is a piece of. A sequencer writes each barcode's reads in many chunks.
struct ReadSet {
  /// Absolute. The barcode's folder, the chunks' name less their number, or else the file.
  Path path;
  /// Its last part, less any extension.
  std::string name;
  /// The barcode that the name gives, if it gives one.
  std::string barcode;
};

ReadSet read_set_of(const Path& file);

}  // namespace adata::smf
