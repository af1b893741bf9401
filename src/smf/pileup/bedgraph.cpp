#include <fcntl.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "smf/layout/bed_text.hpp"
#include "smf/pileup/track_file.hpp"
#include "store/codec/codec.hpp"

namespace adata::smf {
namespace {

class BedGraph : public TrackFile {
 public:
  BedGraph(const Path& path, const TrackContigs& contigs, bool gzipped)
      : file_(path, O_WRONLY | O_CREAT),
        contigs_(contigs),
        codecs_(gzipped ? Codecs{{Codec::Kind::Gzip}} : Codecs{}) {}

  OrderedQueue::Finish add(std::size_t contig, std::span<const TrackRun> runs) override {
    const std::string name = layout::bed_contig(contigs_[contig].first);
    fmt::memory_buffer text;
    for (const auto [begin, end, value] : runs)
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}\t{}\t{}\t{}\n"), name, begin, end,
                     std::round(value * 1e6) / 1e6);
    // A gzip file may have many members.
    return [this, bytes = encode(codecs_, text_bytes({text.data(), text.size()}))] {
      file_.write(std::exchange(size_, size_ + bytes.size()), bytes);
    };
  }

  void finish() override {}

 private:
  File file_;
  const TrackContigs& contigs_;
  Codecs codecs_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<TrackFile> create_bedgraph(const Path& path, const TrackContigs& contigs,
                                           bool gzipped) {
  return std::make_unique<BedGraph>(path, contigs, gzipped);
}

}  // namespace adata::smf
