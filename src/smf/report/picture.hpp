#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adata/shape.hpp"
#include "core/json.hpp"

namespace adata::smf::figures {

/// 0xRRGGBB.
using Colour = std::uint32_t;

/// Positions in a palette, row by row. Position 0 stands for no data.
using Pixels = std::vector<std::uint8_t>;

/// The width, height, palette and a PNG as a data URL. `colours` follow the one for no data.
Json describe_picture(const Pixels& pixels, Index width, std::span<const Colour> colours);

/// Even steps of colour between two values. Few enough that a pixel takes four bits.
class ColourScale {
 public:
  static ColourScale rising(double high);
  static ColourScale diverging(double low, double high);

  /// Values beyond the ends take the ends' colours, and NaN that of no data.
  std::uint8_t operator()(double value) const;

  /// The picture, with the scale's ends.
  Json describe(const Pixels& pixels, Index width) const;

 private:
  ColourScale(double low, double high, std::span<const Colour> stops);

  double low_;
  double high_;
  std::vector<Colour> colours_;
};

}  // namespace adata::smf::figures
