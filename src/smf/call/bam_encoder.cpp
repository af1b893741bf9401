#include "smf/call/bam_encoder.hpp"

#include <htslib/bgzf.h>

#include <algorithm>
#include <cstring>

#include "store/codec/codec.hpp"

// The SAM specification's section 4 has the layout. It is little-endian, as every supported machine
// is.
namespace adata::smf {
namespace {

constexpr int kOffsetBits = 16;

template <class Number>
ByteView number_bytes(const Number& number) {
  return std::as_bytes(std::span(&number, 1));
}

/// A gzip member with one more field in its header, which gives its size.
Bytes bgzf_block(ByteView plain) {
  constexpr std::size_t kGzipHeader = 10;
  constexpr std::array<std::uint8_t, 16> kHeader{31, 139, 8, 4, 0,   0,   0, 0,
                                                 0,  255, 6, 0, 'B', 'C', 2, 0};
  // Readers know the end of a file by exactly these bytes.
  constexpr std::array<std::uint8_t, 10> kEmpty{3};
  const Bytes member = plain.empty() ? Bytes() : encode({{Codec::Kind::Gzip}}, plain);
  const ByteView rest =
      plain.empty() ? number_bytes(kEmpty) : ByteView(member).subspan(kGzipHeader);
  const std::size_t size = kHeader.size() + sizeof(std::uint16_t) + rest.size();
  require(size <= BGZF_MAX_BLOCK_SIZE, "a block that fits BGZF");
  Bytes block;
  append(block, number_bytes(kHeader));
  append(block, number_bytes(static_cast<std::uint16_t>(size - 1)));
  append(block, rest);
  return block;
}

struct FixedFields {
  std::uint32_t size;
  std::int32_t contig;
  std::int32_t position;
  std::uint8_t name_length;
  std::uint8_t mapping_quality;
  std::uint16_t bin;
  std::uint16_t operations;
  std::uint16_t flag;
  std::int32_t length;
  std::int32_t mate_contig;
  std::int32_t mate_position;
  std::int32_t template_length;
};

std::int32_t as_bam_position(Index position) {
  if (std::in_range<std::int32_t>(position)) return static_cast<std::int32_t>(position);
  throw Error(Code::Limit, "BAM cannot hold a position past 2,147,483,647",
              "Cut the contig in two");
}

}  // namespace

BamEncoder::BamEncoder(sam_hdr_t& header, Sink sink, Task& task)
    : sink_(std::move(sink)), queue_(task) {
  const auto put_text = [&](const char* text, std::size_t size) {
    put(number_bytes(static_cast<std::uint32_t>(size)));
    put(text_bytes({text, size}));
  };
  put(text_bytes("BAM\1"));
  put_text(sam_hdr_str(&header), sam_hdr_length(&header));
  put(number_bytes(sam_hdr_nref(&header)));
  for (int i = 0; i < sam_hdr_nref(&header); ++i) {
    const char* name = sam_hdr_tid2name(&header, i);
    put_text(name, std::strlen(name) + 1);
    put(number_bytes(as_bam_position(sam_hdr_tid2len(&header, i))));
  }
  submit();
  queue_.drain();
}

void BamEncoder::begin_index(const sam_hdr_t& header, int format) {
  // Bins of 2^14 bases, in levels that are each eight times as wide.
  constexpr int kFinestBits = 14;
  const int levels = format == HTS_FMT_BAI ? 5 : 6;
  index_.reset(
      hts_idx_init(sam_hdr_nref(&header), format, written_ << kOffsetBits, kFinestBits, levels));
  if (!index_) throw std::bad_alloc();
}

void BamEncoder::add(const bam1_t& record) {
  const bam1_core_t& core = record.core;
  const ByteView data = std::as_bytes(std::span(record.data, record.l_data));
  const ByteView name = data.first(core.l_qname - core.l_extranul);
  const ByteView cigar = data.subspan(core.l_qname, core.n_cigar * sizeof(std::uint32_t));
  const ByteView rest = data.subspan(core.l_qname + cigar.size());
  std::vector<ByteView> parts{name, cigar, rest};

  // A longer CIGAR goes into the tag CG, and leaves two operations that span the same bases.
  const bool is_long = core.n_cigar > UINT16_MAX;
  const Index end = bam_endpos(&record);
  const std::array<std::uint32_t, 2> short_cigar{
      bam_cigar_gen(static_cast<std::uint32_t>(core.l_qseq), BAM_CSOFT_CLIP),
      bam_cigar_gen(static_cast<std::uint32_t>(end - core.pos), BAM_CREF_SKIP)};
  if (is_long)
    parts = {name, number_bytes(short_cigar), rest, text_bytes("CGBI"), number_bytes(core.n_cigar),
             cigar};

  FixedFields fields{sizeof(FixedFields) - sizeof(FixedFields::size),
                     core.tid,
                     as_bam_position(core.pos),
                     static_cast<std::uint8_t>(name.size()),
                     core.qual,
                     core.bin,
                     static_cast<std::uint16_t>(is_long ? short_cigar.size() : core.n_cigar),
                     core.flag,
                     core.l_qseq,
                     core.mtid,
                     as_bam_position(core.mpos),
                     as_bam_position(core.isize)};
  for (const ByteView part : parts) fields.size += part.size();
  make_room(sizeof(fields.size) + fields.size);
  put(number_bytes(fields));
  for (const ByteView part : parts) put(part);
  if (index_) plain_.records.push_back({core, end, plain_.bytes.size()});
  if (plain_.bytes.size() >= kMiB) submit();
}

const hts_idx_t* BamEncoder::finish() {
  submit();
  queue_.drain();
  if (index_ && hts_idx_finish(index_.get(), written_ << kOffsetBits) != 0) throw std::bad_alloc();
  sink_(bgzf_block({}));
  return index_.get();
}

void BamEncoder::make_room(std::size_t bytes) {
  const std::size_t held = plain_.bytes.size() - plain_.starts.back();
  if (held > 0 && held + bytes > BGZF_BLOCK_SIZE) plain_.starts.push_back(plain_.bytes.size());
}

void BamEncoder::put(ByteView bytes) {
  append(plain_.bytes, bytes);
  while (plain_.bytes.size() - plain_.starts.back() > BGZF_BLOCK_SIZE)
    plain_.starts.push_back(plain_.starts.back() + BGZF_BLOCK_SIZE);
}

void BamEncoder::submit() {
  if (plain_.bytes.empty()) return;
  plain_.starts.push_back(plain_.bytes.size());
  queue_.submit([this, plain = std::make_shared<const Plain>(
                           std::exchange(plain_, {}))]() -> OrderedQueue::Finish {
    std::vector<Bytes> blocks;
    for (std::size_t i = 0; i + 1 < plain->starts.size(); ++i)
      blocks.push_back(
          bgzf_block(ByteView(plain->bytes).first(plain->starts[i + 1]).subspan(plain->starts[i])));
    return [this, plain, blocks = std::move(blocks)] { write(*plain, blocks); };
  });
}

void BamEncoder::write(const Plain& plain, const std::vector<Bytes>& blocks) {
  std::vector<std::uint64_t> offsets{written_};
  for (const Bytes& block : blocks) {
    sink_(block);
    offsets.push_back(written_ += block.size());
  }
  for (const auto& [core, end, next] : plain.records) {
    const std::size_t block =
        std::ranges::upper_bound(plain.starts, next) - plain.starts.begin() - 1;
    if (hts_idx_push(index_.get(), core.tid, core.pos, end,
                     offsets[block] << kOffsetBits | (next - plain.starts[block]),
                     static_cast<int>((core.flag & BAM_FUNMAP) == 0)) != 0)
      throw Error(Code::Mismatch,
                  "has a record that cannot be indexed, as when it lies beyond its contig",
                  "Check the input with samtools index");
  }
}

}  // namespace adata::smf
