#include "smf/model/molecules.hpp"

#include <algorithm>

namespace adata::smf {

Index Molecules::count() const {
  return count_if([](Index) { return true; });
}

Index Molecules::count_if(const RowTest& test) const {
  std::vector<std::uint8_t> passes(first_rows_.size());
  for (Index row = 0; row < std::ssize(first_rows_); ++row) {
    if (test(row)) passes[first_rows_[row]] = 1;
  }
  return std::ranges::count(passes, 1);
}

Index Molecules::count_among(std::vector<Index> rows) const {
  for (Index& row : rows) row = first_rows_[row];
  std::ranges::sort(rows);
  return std::unique(rows.begin(), rows.end()) - rows.begin();
}

std::vector<Index> Molecules::one_row_each(const RowTest& is_preferred) const {
  constexpr Index kLaterRow = -1;
  std::vector<Index> chosen(first_rows_.size(), kLaterRow);
  for (Index row = 0; row < std::ssize(first_rows_); ++row) {
    Index& own = chosen[first_rows_[row]];
    if (own == kLaterRow || (!is_preferred(own) && is_preferred(row))) own = row;
  }
  std::erase(chosen, kLaterRow);
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace adata::smf
