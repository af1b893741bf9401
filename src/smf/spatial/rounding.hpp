#pragma once

#include <cmath>

#include "adata/views.hpp"

namespace adata::smf {

/// Float32 values as multiples of 2^-bits. The later bits of an estimate are noise, which no
/// compressor can shrink.
inline ArrayPtr rounded_to_bits(const ArrayPtr& estimates, int bits) {
  return mapped(estimates, DType::Float32, [scale = std::ldexp(1.0F, bits)](Values values) {
    for (float& value : values.as<float>()) value = std::nearbyint(value * scale) / scale;
    return values;
  });
}

}  // namespace adata::smf
