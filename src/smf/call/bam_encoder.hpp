#pragma once

#include "adata/ordered_queue.hpp"
#include "smf/input/alignment_file.hpp"

namespace adata::smf {

/// Turns records into the blocks of a BAM file, on all threads. htslib's own writer would take as
/// long to deflate them as all other work takes, and ISA-L needs a quarter of that.
class BamEncoder {
 public:
  using Sink = std::function<void(ByteView)>;

  BamEncoder(sam_hdr_t& header, Sink sink, Task& task);

  /// Call it before the first record, if they are sorted. `format` is HTS_FMT_BAI or HTS_FMT_CSI.
  void begin_index(const sam_hdr_t& header, int format);
  void add(const bam1_t& record);
  /// Returns the index, which is null unless it was begun.
  const hts_idx_t* finish();

 private:
  /// Some blocks that are not yet deflated.
  struct Plain {
    struct Indexed {
      bam1_core_t core;
      Index end;
      /// In `bytes`, where the record ends.
      std::size_t next;
    };

    Bytes bytes;
    /// Where each block begins.
    std::vector<std::size_t> starts{0};
    std::vector<Indexed> records;
  };

  /// Ends the block unless so many more bytes fit into it.
  void make_room(std::size_t bytes);
  void put(ByteView bytes);
  void submit();
  void write(const Plain& plain, const std::vector<Bytes>& blocks);

  std::unique_ptr<hts_idx_t, decltype(&hts_idx_destroy)> index_{nullptr, hts_idx_destroy};
  Sink sink_;
  Plain plain_;
  std::uint64_t written_ = 0;
  OrderedQueue queue_;
};

}  // namespace adata::smf
