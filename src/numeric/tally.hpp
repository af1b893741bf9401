#pragma once

#include "adata/shape.hpp"

namespace adata::numeric {

/// Binary calls, and how many of them are 1.
struct Tally {
  double ones = 0;
  double calls = 0;

  static Tally of(Index ones, Index calls) {
    return {static_cast<double>(ones), static_cast<double>(calls)};
  }

  /// NaN without calls.
  double share() const { return ones / calls; }

  Tally& operator+=(const Tally& other) { return *this = *this + other; }
  Tally operator+(const Tally& other) const { return {ones + other.ones, calls + other.calls}; }
  Tally operator-(const Tally& other) const { return {ones - other.ones, calls - other.calls}; }
};

}  // namespace adata::numeric
