#pragma once

#include <map>

#include "smf/model/experiment.hpp"

namespace adata::smf {

/// Turns the intervals of rows into those of reads, which may have a row in several regions.
class ReadIntervals {
 public:
  /// Gets one row of a read, and all of the read's intervals as ascending positions.
  using Visit = std::function<void(Index row, const std::vector<Range>&)>;

  ReadIntervals(const Experiment& experiment, Visit visit);

  /// A read with a single row is visited at once, and the others by `finish`.
  void add(Index row, const std::vector<Range>& positions);
  void finish();

 private:
  const Experiment& experiment_;
  Visit visit_;
  std::vector<Range> own_offsets_;
  /// By first row, for each read that has several.
  std::map<Index, std::vector<Range>> waiting_;
};

}  // namespace adata::smf
