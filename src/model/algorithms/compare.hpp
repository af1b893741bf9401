#pragma once

#include <optional>
#include <string>

#include "adata/element.hpp"

namespace adata {

/// Numbers a and b agree if |a - b| <= absolute + relative * |b|.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Difference {
  Shape position;
  std::string first;
  std::string second;
};

/// Where two arrays or sparse matrices of one shape first differ in value, in the order that the
/// first is stored. Layout, dtype and the order of entries do not count, NaN equals NaN, and no
/// integer is rounded. Repeated entries do not equal their sum.
std::optional<Difference> first_difference(const Element& first, const Element& second,
                                           Tolerance tolerance, Task& task);

/// Whether both are arrays or sparse matrices with the same shape, dtype and values.
bool same_values(const Element& first, const Element& second, Task& task);

}  // namespace adata
