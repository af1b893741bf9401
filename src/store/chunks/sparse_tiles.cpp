#include "store/chunks/sparse_tiles.hpp"

#include <algorithm>
#include <numeric>

#include "adata/views.hpp"
#include "runtime/progress.hpp"
#include "store/codec/sparse_deflate.hpp"

namespace adata {
namespace {

/// The entries of one band of lines, ordered by chunk and then as each chunk stores them.
struct TiledBand {
  std::vector<std::size_t> chunk_starts;
  Buffer<std::uint16_t> positions;
  Values values;
};

class Tiler {
 public:
  Tiler(const SparseMatrix& matrix, const ArraySpec& spec)
      : spec_(spec),
        by_rows_(matrix.major() == Axis::Rows),
        line_length_(matrix.line_length()),
        band_lines_(spec.chunk[by_rows_ ? 0 : 1]),
        chunk_reach_(static_cast<std::uint32_t>(spec.chunk[by_rows_ ? 1 : 0])) {}

  std::vector<EncodedChunk> encode_block(const SparseBlock& block) const {
    std::vector<EncodedChunk> chunks;
    for (Index begin = 0; begin < block.lines.size(); begin += band_lines_) {
      const Range lines{begin, std::min(begin + band_lines_, block.lines.size())};
      if (block.offsets[lines.begin] == block.offsets[lines.end]) continue;
      std::vector<Bytes> streams = encode_band(with_word_type(
          block.values.dtype(), [&]<class Word>(Word) { return tile<Word>(block, lines); }));
      for (std::size_t i = 0; i < streams.size(); ++i) {
        if (streams[i].empty()) continue;
        Shape origin{block.lines.begin + begin, static_cast<Index>(i * chunk_reach_)};
        if (!by_rows_) std::ranges::reverse(origin);
        chunks.push_back({std::move(origin), std::move(streams[i])});
      }
    }
    return chunks;
  }

 private:
  /// A counting sort. Lines that are rows are already in order within a chunk, so each chunk is one
  /// bucket; lines that are columns need a bucket for each row.
  template <class Word>
  TiledBand tile(const SparseBlock& block, Range lines) const {
    const Index chunks = ceil_div(line_length_, chunk_reach_);
    const Index buckets_per_chunk = by_rows_ ? 1 : chunk_reach_;
    const Range entries{block.offsets[lines.begin], block.offsets[lines.end]};
    TiledBand band{
        {}, Buffer<std::uint16_t>(entries.size()), Values(block.values.dtype(), entries.size())};

    const auto sort = [&](auto bucket_of, auto position_of) {
      const std::int32_t* indices = block.indices.data();
      std::vector<std::uint32_t> next(chunks * buckets_per_chunk + 1, 0);
      for (Index i = entries.begin; i < entries.end; ++i) ++next[bucket_of(indices[i])];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
      for (Index chunk = 0; chunk <= chunks; ++chunk) {
        band.chunk_starts.push_back(next[chunk * buckets_per_chunk]);
      }
      const Word* from = block.values.as<Word>().data();
      Word* to = band.values.as<Word>().data();
      std::uint16_t* positions = band.positions.data();
      for (Index line = lines.begin; line < lines.end; ++line) {
        for (Index i = block.offsets[line], end = block.offsets[line + 1]; i < end; ++i) {
          const std::uint32_t place = next[bucket_of(indices[i])]++;
          positions[place] = position_of(line - lines.begin, indices[i]);
          to[place] = from[i];
        }
      }
    };
    const auto sort_for = [&, width = spec_.chunk[1]](auto reach) {
      if (by_rows_) {
        sort([=](std::uint32_t index) { return index / reach; },
             [=](Index line, std::uint32_t index) { return line * width + index % reach; });
      } else {
        sort([](std::uint32_t index) { return index; },
             [=](Index line, std::uint32_t index) { return index % reach * width + line; });
      }
    };
    // As constants, the usual reaches cost a shift instead of a division.
    chunk_reach_ == 128   ? sort_for(std::integral_constant<std::uint32_t, 128>())
    : chunk_reach_ == 256 ? sort_for(std::integral_constant<std::uint32_t, 256>())
                          : sort_for(chunk_reach_);
    return band;
  }

  std::vector<Bytes> encode_band(const TiledBand& band) const {
    const std::size_t width = size_of(band.values.dtype());
    const bool deflating = spec_.codecs == Codecs{{Codec::Kind::Zlib}};
    SparseDeflater deflater(volume(spec_.chunk), width);
    std::vector<Bytes> streams;
    for (std::size_t chunk = 0; chunk + 1 < band.chunk_starts.size(); ++chunk) {
      const std::size_t first = band.chunk_starts[chunk];
      const auto positions =
          std::span(band.positions).subspan(first, band.chunk_starts[chunk + 1] - first);
      const ByteView items = band.values.bytes().subspan(first * width, positions.size() * width);
      if (deflating) {
        deflater.add(positions, items);
      } else {
        streams.push_back(positions.empty() ? Bytes() : spelled_out(positions, items, width));
      }
    }
    return deflating ? deflater.finish() : streams;
  }

  Bytes spelled_out(std::span<const std::uint16_t> positions, ByteView items,
                    std::size_t width) const {
    std::vector<std::byte> plain(volume(spec_.chunk) * width);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      copy_bytes(items.subspan(i * width, width), &plain[positions[i] * width]);
    }
    return encode(spec_.codecs, plain);
  }

  const ArraySpec& spec_;
  bool by_rows_;
  Index line_length_;
  Index band_lines_;
  std::uint32_t chunk_reach_;
};

/// Halves the band until every one is of a modest size. That size is fixed, as it shapes the file.
Index affordable_band(const SparseReader& reader, Index lines, Index band) {
  constexpr std::size_t kLargestBand = 12 * kMiB;
  for (Index begin = 0; begin < lines && band > 1; begin += band) {
    while (band > 1 && reader.slab_from(begin, kLargestBand).end < std::min(begin + band, lines)) {
      band /= 2;
    }
  }
  return band;
}

}  // namespace

void add_as_dense(StoreWriter& store, const std::string& path, const SparseMatrix& matrix,
                  const Attributes& attributes, const StorageHints& hints) {
  store.flush();
  Task& task = store.task();
  const auto reader = matrix.open(task);
  ArraySpec spec{.shape = matrix.shape(),
                 .chunk = hints.chunk,
                 .fields = {{"", in_memory(Values(matrix.dtype(), 0), {0, 0})}},
                 .codecs = store.backend().codec_choices(1).front(),
                 .unlimited_axis = hints.unlimited_axis};
  Index& band = spec.chunk[matrix.major() == Axis::Rows ? 0 : 1];
  band = affordable_band(*reader, matrix.lines(), band);

  const auto sink = store.backend().add_array(path, spec, attributes);
  const Tiler tiler(matrix, spec);
  const auto write_block = [&](const SparseBlock& block) -> OrderedQueue::Finish {
    const double done = static_cast<double>(block.lines.end) / static_cast<double>(matrix.lines());
    return [&task, done, put = putting(*sink, tiler.encode_block(block))] {
      put();
      task.progress().step_reached(done);
    };
  };
  scan(*reader, matrix.lines(), task, write_block, {.step = band});
  sink->close(spec.shape);
}

}  // namespace adata
