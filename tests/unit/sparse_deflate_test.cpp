#include "store/codec/sparse_deflate.hpp"

#include <zlib.h>

#include "store/codec/codec.hpp"
#include "store/codec/huffman.hpp"
#include "support.hpp"

namespace adata::test {

RC_GTEST_PROP(SparseDeflater, ZlibAndLibdeflateGiveBackTheDenseChunks, ()) {
  const std::size_t width = std::size_t{1} << pick(0, 3);
  const std::size_t items = pick(1, 4096);
  std::mt19937 random(pick(0, 1000));
  SparseDeflater deflater(items, width);
  std::vector<std::string> expected(pick(1, 4), std::string(items * width, '\0'));
  for (std::string& chunk : expected) {
    const std::size_t one_in = std::size_t{1} << pick(0, 12);
    std::vector<std::uint16_t> positions;
    std::string values;
    for (std::size_t at = 0; at < items; ++at) {
      if (random() % one_in != 0) continue;
      for (std::size_t k = 0; k < width; ++k) chunk[at * width + k] = char(random() % 2 * random());
      positions.push_back(at);
      values += chunk.substr(at * width, width);
    }
    deflater.add(positions, text_bytes(values));
  }

  const std::vector<Bytes> streams = deflater.finish();
  for (std::size_t i = 0; i < streams.size(); ++i) {
    RC_ASSERT(streams[i].empty() == all_zero(text_bytes(expected[i])));
    if (streams[i].empty()) continue;
    std::string inflated(items * width, 'x');
    uLongf size = inflated.size();
    RC_ASSERT(uncompress(reinterpret_cast<Bytef*>(inflated.data()), &size,
                         reinterpret_cast<const Bytef*>(streams[i].data()),
                         streams[i].size()) == Z_OK);
    RC_ASSERT(inflated == expected[i]);
    Decoder decoder;
    RC_ASSERT(as_text(decoder.decode({{Codec::Kind::Zlib}}, streams[i])) == expected[i]);
  }
}

TEST(HuffmanCode, StaysCompleteWithinItsLengthLimit) {
  std::vector<std::uint64_t> counts(40);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = std::uint64_t{1} << i;
  unsigned space = 0;
  for (const Bits bits : huffman_code(counts, 15)) {
    ASSERT_THAT(bits.count, testing::AllOf(testing::Ge(1), testing::Le(15)));
    space += 1U << (15 - bits.count);
  }
  EXPECT_EQ(space, 1U << 15);
}

}  // namespace adata::test
