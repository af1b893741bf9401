#pragma once

#include <deque>

#include "smf/decoder/length_trainer.hpp"
#include "smf/hmm/mark.hpp"

namespace adata::smf {

/// Some reads' calls. It owns those of the whole reads among them.
struct ReadSample {
  std::vector<Index> rows;
  std::vector<CalledRead> reads;
  std::deque<OwnCalls> whole_reads;
};

/// Picks the reads that models are fitted to by a hash of their names, so that neither their order
/// nor the other reads of the file matter.
class ReadPicker {
 public:
  ReadPicker(const MarkCalls& calls, Index most_reads, Task& task);

  /// As many of the rows as a model is fitted to.
  std::vector<Index> pick(std::vector<Index> rows) const;

  /// The calls in their blocks, of those picked that have any.
  std::vector<CalledRead> in_blocks(std::vector<Index> rows) const;

  /// Whether the calls beyond its block are known.
  bool is_whole(Index row) const { return is_whole_[row] != 0; }

  /// About so many bases at most, of whole reads first. The rows need not be used ones.
  ReadSample with_whole_reads(std::vector<Index> rows, Index most_bases) const;

  /// Such a sample, in the form that a model of lengths is fitted to.
  std::vector<PlacedRead> for_training(const ReadSample& sample) const;

 private:
  CalledRead read_whole(Index row, ReadSample& sample) const;

  const MarkCalls& calls_;
  Index most_reads_;
  std::vector<std::uint64_t> hashes_;
  /// The same without the @REGION of a read that has a row in several.
  std::vector<std::uint64_t> molecules_;
  ReaderPtr whole_reads_;
  std::vector<std::uint8_t> is_whole_;
};

}  // namespace adata::smf
