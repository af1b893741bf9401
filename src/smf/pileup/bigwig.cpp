#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/scratch.hpp"
#include "smf/pileup/track_file.hpp"
#include "store/codec/codec.hpp"

// The format is that of Kent et al., Bioinformatics 26:2204 (2010). libBigWig holds all zoom levels
// in memory, which is gigabytes for a genome, and cannot report a failure while it closes a file.
namespace adata::smf {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr U32 kBigWigMagic = 0x888FFC26;
constexpr U32 kContigTreeMagic = 0x78CA8C91;
constexpr U32 kBlockTreeMagic = 0x2468ACE0;
constexpr U32 kNodeItems = 256;
constexpr std::size_t kBlockRuns = 2048;
constexpr std::size_t kBlockBins = 512;
constexpr U32 kLargestBlock = 32 * kKiB;
constexpr U32 kFinestBin = 128;

/// Little-endian, as every supported machine is.
template <class... Numbers>
void pack(std::string& out, const Numbers&... numbers) {
  (out.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}

Bytes deflated(std::string_view block) { return encode({{Codec::Kind::Zlib}}, text_bytes(block)); }

struct Stretch {
  U32 contig = 0;
  U32 begin = 0;
  U32 end = 0;
};

/// The values of some bases, summed up.
struct Bin : Stretch {
  U64 bases = 0;
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  double squares = 0;

  void operator+=(const Bin& next) {
    const Stretch whole{next.contig, bases == 0 ? next.begin : begin, next.end};
    *this = {whole,
             bases + next.bases,
             std::min(least, next.least),
             std::max(most, next.most),
             sum + next.sum,
             squares + next.squares};
  }
};

/// Adds a part, which lies within one bin of this width, to the last bin or as a new one.
void add_to_bins(const Bin& part, U32 width, std::vector<Bin>& bins) {
  if (bins.empty() || bins.back().contig != part.contig ||
      bins.back().begin / width != part.begin / width)
    bins.emplace_back();
  bins.back() += part;
}

std::vector<Bin> finest_bins(U32 contig, std::span<const TrackRun> runs) {
  std::vector<Bin> bins;
  for (auto [begin, end, stored] : runs) {
    for (const double value = stored; begin < end;) {
      const U32 bases = std::min(end - begin, kFinestBin - begin % kFinestBin);
      add_to_bins({{contig, begin, begin + bases},
                   bases,
                   value,
                   value,
                   bases * value,
                   bases * value * value},
                  kFinestBin, bins);
      begin += bases;
    }
  }
  return bins;
}

struct StoredBlock : Stretch {
  U64 offset = 0;
  U64 size = 0;
};

/// Both of the format's trees: `key` packs what stands for a range of items, and `value` the rest
/// of one item.
struct Tree {
  std::function<void(std::string&, Range items)> key;
  std::function<void(std::string&, Index item)> value;

  /// `out` will lie at `offset` in the file.
  void append_to(std::string& out, U64 offset, Index items) const {
    Index per_child = 1;
    while (per_child * kNodeItems < items) per_child *= kNodeItems;
    append_node(out, offset, {0, items}, per_child);
  }

 private:
  void append_node(std::string& out, U64 offset, Range items, Index per_child) const {
    pack(out, U16{per_child == 1}, static_cast<U16>(ceil_div(items.size(), per_child)));
    std::vector<std::pair<Range, std::size_t>> links;
    for (Index first = items.begin; first < items.end; first += per_child) {
      const Range own{first, std::min(first + per_child, items.end)};
      key(out, own);
      if (per_child > 1) links.emplace_back(own, out.size());
      per_child > 1 ? pack(out, U64{0}) : value(out, first);
    }
    for (const auto& [own, link] : links) {
      const U64 child = offset + out.size();
      std::memcpy(&out[link], &child, sizeof child);
      append_node(out, offset, own, per_child / kNodeItems);
    }
  }
};

/// One level of summaries. Its blocks wait in scratch space until the values are written.
struct ZoomLevel {
  U32 width;
  std::vector<Bin> pending{};
  std::vector<std::pair<Stretch, Extent>> blocks{};
  U32 bins = 0;

  void add(const Bin& part, Scratch& scratch) {
    add_to_bins(part, width, pending);
    if (pending.size() > kBlockBins || pending.front().contig != part.contig)
      flush(pending.size() - 1, scratch);
  }

  void flush(std::size_t count, Scratch& scratch) {
    if (count == 0) return;
    std::string block;
    for (const Bin& bin : std::span(pending).first(count)) {
      pack(block, bin.contig, bin.begin, bin.end, static_cast<U32>(bin.bases));
      for (const double number : {bin.least, bin.most, bin.sum, bin.squares})
        pack(block, static_cast<float>(number));
    }
    blocks.emplace_back(Stretch{pending[0].contig, pending[0].begin, pending[count - 1].end},
                        scratch.keep(deflated(block)));
    bins += count;
    pending.erase(pending.begin(), pending.begin() + static_cast<Index>(count));
  }
};

class BigWig : public TrackFile {
 public:
  BigWig(const Path& path, const TrackContigs& contigs, Task& task)
      : file_(path, O_WRONLY | O_CREAT), task_(task) {
    const Index longest = std::ranges::max(contigs, {}, &TrackContigs::value_type::second).second;
    if (!std::in_range<U32>(longest))
      throw Error(Code::Limit, "bigWig cannot hold a contig of over 4,294,967,295 bases",
                  "Write bedGraph");
    for (Index width = kFinestBin; width < longest && zooms_.size() < kMostZooms; width *= 4)
      zooms_.push_back({static_cast<U32>(width)});
    write_contigs(contigs);
    values_offset_ = size_;
    size_ += sizeof(U64);
  }

  OrderedQueue::Finish add(std::size_t contig, std::span<const TrackRun> runs) override {
    std::vector<std::pair<Stretch, Bytes>> blocks;
    for (std::size_t first = 0; first < runs.size(); first += kBlockRuns) {
      const auto own = runs.subspan(first, std::min(kBlockRuns, runs.size() - first));
      const Stretch stretch{static_cast<U32>(contig), own.front().begin, own.back().end};
      constexpr U16 kAsBedGraph = 1;
      std::string block;
      pack(block, stretch, U64{0}, kAsBedGraph, static_cast<U16>(own.size()));
      block += as_text(std::as_bytes(own));
      blocks.emplace_back(stretch, deflated(block));
    }
    return [this, blocks = std::move(blocks), bins = finest_bins(static_cast<U32>(contig), runs)] {
      for (const auto& [stretch, bytes] : blocks) blocks_.push_back(write_block(stretch, bytes));
      for (const Bin& bin : bins) {
        whole_ += bin;
        for (ZoomLevel& zoom : zooms_) zoom.add(bin, task_.runtime().scratch());
      }
    };
  }

  void finish() override {
    const U64 index_offset = write_index(blocks_);
    std::string header;
    constexpr U16 kVersion = 4;
    pack(header, kBigWigMagic, kVersion, static_cast<U16>(zooms_.size()), kContigsOffset,
         values_offset_, index_offset, U32{0}, U64{0}, kSummaryOffset, kLargestBlock, U64{0});
    for (ZoomLevel& zoom : zooms_) {
      const U64 offset = size_;
      pack(header, zoom.width, U32{0}, offset, write_zoom(zoom));
    }
    header.resize(kSummaryOffset);
    pack(header, whole_.bases, whole_.least, whole_.most, whole_.sum, whole_.squares);
    file_.write(0, text_bytes(header));
    const U64 block_count = blocks_.size();
    file_.write(values_offset_, std::as_bytes(std::span(&block_count, 1)));
    write(std::as_bytes(std::span(&kBigWigMagic, 1)));
  }

 private:
  static constexpr std::size_t kMostZooms = 10;
  static constexpr U64 kSummaryOffset = 64 + 24 * kMostZooms;
  static constexpr U64 kContigsOffset = kSummaryOffset + 40;

  /// Returns where the bytes lie.
  U64 write(ByteView bytes) {
    file_.write(size_, bytes);
    return std::exchange(size_, size_ + bytes.size());
  }

  StoredBlock write_block(Stretch stretch, ByteView bytes) {
    return {stretch, write(bytes), bytes.size()};
  }

  void write_contigs(const TrackContigs& contigs) {
    std::size_t width = 1;
    for (const auto& contig : contigs) width = std::max(width, contig.first.size());
    std::string out;
    pack(out, kContigTreeMagic, std::min(kNodeItems, static_cast<U32>(contigs.size())),
         static_cast<U32>(width), U32{8}, U64{contigs.size()}, U64{0});
    const Tree tree{[&](std::string& to, Range items) {
                      const std::string& name = contigs[items.begin].first;
                      to.append(name).append(width - name.size(), '\0');
                    },
                    [&](std::string& to, Index i) {
                      pack(to, static_cast<U32>(i), static_cast<U32>(contigs[i].second));
                    }};
    tree.append_to(out, size_, std::ssize(contigs));
    write(text_bytes(out));
  }

  U64 write_index(const std::vector<StoredBlock>& blocks) {
    const Tree tree{[&](std::string& to, Range items) {
                      const StoredBlock& first = blocks[items.begin];
                      const StoredBlock& last = blocks[items.end - 1];
                      pack(to, first.contig, first.begin, last.contig, last.end);
                    },
                    [&](std::string& to, Index i) { pack(to, blocks[i].offset, blocks[i].size); }};
    std::string out;
    pack(out, kBlockTreeMagic, kNodeItems, U64{blocks.size()});
    tree.key(out, {0, std::ssize(blocks)});
    pack(out, size_, U32{1}, U32{0});
    tree.append_to(out, size_, std::ssize(blocks));
    return write(text_bytes(out));
  }

  /// Returns where its index lies.
  U64 write_zoom(ZoomLevel& zoom) {
    zoom.flush(zoom.pending.size(), task_.runtime().scratch());
    write(std::as_bytes(std::span(&zoom.bins, 1)));
    std::vector<StoredBlock> blocks;
    blocks.reserve(zoom.blocks.size());
    for (const auto& [stretch, bytes] : zoom.blocks) {
      task_.check_cancelled();
      blocks.push_back(write_block(stretch, bytes.read_all()));
    }
    return write_index(blocks);
  }

  File file_;
  Task& task_;
  U64 size_ = kContigsOffset;
  U64 values_offset_ = 0;
  std::vector<StoredBlock> blocks_;
  std::vector<ZoomLevel> zooms_;
  Bin whole_;
};

}  // namespace

std::unique_ptr<TrackFile> create_bigwig(const Path& path, const TrackContigs& contigs,
                                         Task& task) {
  return std::make_unique<BigWig>(path, contigs, task);
}

}  // namespace adata::smf
