#pragma once

#include "adata/base/context.hpp"
#include "adata/model/dataset.hpp"
#include "adata/smf/sites.hpp"

namespace adata::smf {

/// A bit for each SiteType.
using SiteFlags = std::uint8_t;

constexpr SiteFlags flag_of(SiteType type) { return 1U << static_cast<unsigned>(type); }

/// The reads of one reference strand: the unit of every analysis.
struct ReadGroup {
  std::string name;
  /// Rows of the Dataset, ascending.
  std::vector<Index> rows;
  /// Its block.
  Range columns;
  /// For each column of the block, the types of site there on the reads' own strand, and on the
  /// other.
  std::vector<SiteFlags> own_sites;
  std::vector<SiteFlags> opposite_sites;
};

/// A stage's input, checked against the registry and sorted into groups.
class Experiment {
 public:
  /// Throws, naming what the file lacks and the command that makes it, unless it has reached
  /// `stage`.
  Experiment(Dataset source, const std::string& stage);

  Dataset dataset;
  Modality modality;
  ArrayPtr x;
  std::vector<ReadGroup> groups;
  /// For each row, its group and its position in that.
  std::vector<std::pair<std::size_t, Index>> places;
  /// For each row, the types of site for which it has calls on the other strand too.
  std::vector<SiteFlags> both_strands;

  std::vector<double> numbers(const std::string& column) const;
  std::vector<std::string> texts(const std::string& column) const;

  /// Runs of rows that share a block, each with that block's columns. X has no call outside them.
  std::vector<Box> occupied() const;

  /// Reads X once, on all threads, and gives `visit` each row with the values of its block.
  void for_each_read(
      Context& context,
      const std::function<void(Index row, std::span<const float> values)>& visit) const;

 private:
  void check_keys(const std::string& stage) const;
  void find_groups();
};

}  // namespace adata::smf
