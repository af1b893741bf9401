#pragma once

#include <algorithm>
#include <type_traits>

#include "adata/views.hpp"

// How results lie in a Dataset. Each key is named in one file of this folder, beside its one writer
// and its one reader.
namespace adata::smf::layout {

/// A dataframe in uns. Asking for a column that it lacks is an Error that names both.
class StoredTable {
 public:
  StoredTable(Table table, std::string path) : table_(std::move(table)), path_(std::move(path)) {}

  Index length() const { return table_.length(); }
  bool has(const std::string& name) const { return table_.columns.contains(name); }
  /// The names of the columns that `real` gives.
  std::vector<std::string> real_columns() const;
  ArrayPtr real(const std::string& name) const;
  /// Plain text is coded on the way.
  Categorical categorical(const std::string& name) const;
  std::vector<double> numbers(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;

  Error unsound(std::string problem) const;

 private:
  const Element& column(const std::string& name) const;

  Table table_;
  std::string path_;
};

std::optional<StoredTable> table_in(const Mapping& uns, const std::string& key);

/// T must be the type that stores `dtype`.
template <class T>
std::vector<T> values_as(Values values, DType dtype) {
  values = cast(std::move(values), dtype);
  return {values.as<T>().begin(), values.as<T>().end()};
}

/// What `get` gives for each row, as text, booleans, int64 or float64.
template <class Row, class Get>
ArrayPtr column_of(const std::vector<Row>& rows, Get get) {
  using Cell = std::decay_t<std::invoke_result_t<Get, const Row&>>;
  constexpr bool kIsBool = std::is_same_v<Cell, bool>;
  std::vector<std::conditional_t<kIsBool, std::uint8_t, Cell>> cells(rows.size());
  std::ranges::transform(rows, cells.begin(), std::identity(), get);
  if constexpr (std::is_same_v<Cell, std::string>) {
    return text_list(std::move(cells));
  } else {
    static_assert(kIsBool || sizeof(Cell) == 8);
    constexpr DType kNumber = std::is_integral_v<Cell> ? DType::Int64 : DType::Float64;
    return in_memory(Values::of(kIsBool ? DType::Bool : kNumber, cells));
  }
}

}  // namespace adata::smf::layout
