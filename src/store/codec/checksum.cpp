#include "store/codec/checksum.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>

#include "adata/error.hpp"

namespace adata {
namespace {

/// Modulo 65535 in ones' complement, where only zero itself gives zero.
std::uint64_t fold(std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; }

}  // namespace

void Checksum::add(ByteView bytes) {
  constexpr std::size_t kPiece = kMiB;  // Neither the sums nor ISA-L's int length can overflow.
  for (; !bytes.empty(); bytes = bytes.subspan(std::min(kPiece, bytes.size()))) {
    const std::size_t size = std::min(kPiece, bytes.size());
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    if (kind_ == Codec::Kind::Crc32c) {
      crc_ = crc32_iscsi(const_cast<unsigned char*>(data), static_cast<int>(size), crc_);
      continue;
    }
    std::uint64_t sum = sum_;
    std::uint64_t sum_of_sums = sum_of_sums_;
    for (std::size_t i = 0; i < size; i += 2) {
      sum += data[i] * 256U + (i + 1 < size ? data[i + 1] : 0U);
      sum_of_sums += sum;
    }
    sum_ = fold(sum);
    sum_of_sums_ = fold(sum_of_sums);
  }
}

std::uint32_t Checksum::value() const {
  if (kind_ == Codec::Kind::Crc32c) return ~crc_;
  return static_cast<std::uint32_t>(sum_of_sums_ << 16 | sum_);
}

void Checksum::verify(std::uint32_t stored) const {
  if (stored != value())
    throw damaged(fmt::format("a chunk fails its {} checksum", name_of(kind_)));
}

}  // namespace adata
