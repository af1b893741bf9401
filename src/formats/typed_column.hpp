#pragma once

#include <charconv>

#include "adata/element.hpp"

namespace adata {

/// The number that the whole text spells, as std::from_chars reads it.
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

/// A column of a text table with the type that its values show: int64, float64, bool, a categorical
/// if texts repeat, or else the text itself. Numbers of which some are missing are float64 with
/// NaN. Labels such as 007 stay text. Reads the column.
Element typed_column(const ArrayPtr& texts, bool decimal_commas = false);

}  // namespace adata
