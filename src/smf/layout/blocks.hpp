#pragma once

#include "adata/dataset.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf::layout {

/// What a stage says of its blocks, whether they lie side by side or share their columns. Any
/// selection of columns may have been made since it was written.
class StoredBlocks {
 public:
  virtual ~StoredBlocks() = default;

  /// The keys that `of` needs and the stage lacks.
  static std::vector<std::string> missing_from(const Dataset& stage);
  static std::shared_ptr<const StoredBlocks> of(const Dataset& stage);

  /// Empty if the stage has none for it.
  virtual Range columns_of(const std::string& reference) const = 0;

  // These need only the block's reference and columns.
  virtual std::string contig_of(const Block& block) const = 0;
  virtual std::vector<double> positions_of(const Block& block) const = 0;
  virtual std::vector<SiteFlags> sites_of(const Block& block, Strand strand) const = 0;
  virtual std::string name_of_position(const Block& block, Index offset) const = 0;
};

/// "is not a raw stage: it lacks ...".
Error lacks(const std::string& what, const std::string& stage);

}  // namespace adata::smf::layout
