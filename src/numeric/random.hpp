#pragma once

#include <cstdint>
#include <numbers>

namespace adata::numeric {

/// SplitMix64: the standard distributions differ between libraries, and so would our results.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint32_t below(std::uint32_t limit) { return (next() >> 32) * limit >> 32; }

  /// Close to a standard normal: the sum of four uniform numbers.
  float normal() {
    const std::uint64_t bits = next();
    const std::uint64_t sum =
        (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return (static_cast<float>(sum) / 0xffff - 2) * std::numbers::sqrt3_v<float>;
  }

 private:
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb;
  }

  std::uint64_t state_;
};

}  // namespace adata::numeric
