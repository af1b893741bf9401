#include "smf/report/picture.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "adata/error.hpp"
#include "core/text.hpp"

namespace adata::smf::figures {
namespace {

constexpr Colour kNoData = 0xd4d4d4;
constexpr int kLevels = 15;

std::string png_url(const Pixels& pixels, Index width, const std::vector<Colour>& palette) {
  std::vector<std::uint8_t> channels;
  for (const Colour colour : palette) {
    for (const int shift : {16, 8, 0}) channels.push_back(colour >> shift & 0xff);
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(std::ssize(pixels) / width),
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .colormap_entries = static_cast<png_uint_32>(palette.size())};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes png(size);
  if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), 0, channels.data()) ==
      0)
    throw Error(Code::Internal,
                fmt::format("cannot encode a heatmap: {}", std::data(image.message)));
  return "data:image/png;base64," + encode_base64({png.data(), size});
}

Colour blend(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const int shift : {16, 8, 0}) {
    mixed |=
        static_cast<Colour>(std::lround(std::lerp(from >> shift & 0xff, to >> shift & 0xff, share)))
        << shift;
  }
  return mixed;
}

}  // namespace

Json describe_picture(const Pixels& pixels, Index width, std::span<const Colour> colours) {
  std::vector<Colour> palette{kNoData};
  palette.insert(palette.end(), colours.begin(), colours.end());
  Json names = Json::array();
  for (const Colour colour : palette) names.push_back(fmt::format("#{:06x}", colour));
  return {{"width", width},
          {"height", std::ssize(pixels) / width},
          {"palette", names},
          {"url", png_url(pixels, width, palette)}};
}

ColourScale::ColourScale(double low, double high, std::span<const Colour> stops)
    : low_(low), high_(high) {
  for (int level = 0; level < kLevels; ++level) {
    const double at = static_cast<double>(level * (stops.size() - 1)) / (kLevels - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(at), stops.size() - 2);
    colours_.push_back(blend(stops[stop], stops[stop + 1], at - static_cast<double>(stop)));
  }
}

ColourScale ColourScale::rising(double high) {
  return {0, high, std::array<Colour, 3>{0xffffff, 0x5b9fd0, 0x0a2f66}};
}

ColourScale ColourScale::diverging(double low, double high) {
  return {low, high, std::array<Colour, 5>{0x14508f, 0x79b1d8, 0xffffff, 0xf0a062, 0x9c3106}};
}

std::uint8_t ColourScale::operator()(double value) const {
  if (std::isnan(value)) return 0;
  return 1 + std::lround(std::clamp((value - low_) / (high_ - low_), 0.0, 1.0) * (kLevels - 1));
}

Json ColourScale::describe(const Pixels& pixels, Index width) const {
  Json picture = describe_picture(pixels, width, colours_);
  picture["low"] = low_;
  picture["high"] = high_;
  return picture;
}

}  // namespace adata::smf::figures
