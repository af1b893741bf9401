#pragma once

#include "adata/element.hpp"
#include "core/json.hpp"

// Numbers on their way from a file to the page.
namespace adata::smf::figures {

/// Null unless finite.
Json rounded(double value, int decimals = 3);

/// Of the finite values, interpolated as NumPy does; NaN if there are none.
double quantile(std::vector<double> values, double share);

/// NaN if `whole` is 0.
double share_of(Index part, Index whole);

std::vector<double> as_doubles(Values values);

/// A dataframe in uns. Asking for a column that it lacks is an Error that names both.
class StoredTable {
 public:
  StoredTable(const Table& table, std::string path) : table_(table), path_(std::move(path)) {}

  Index length() const { return table_.length(); }
  ArrayPtr real(const std::string& name) const;
  const Categorical& categorical(const std::string& name) const;
  std::vector<double> numbers(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;

 private:
  const Element& column(const std::string& name) const;
  [[noreturn]] void refuse(const std::string& name, const std::string& problem) const;

  const Table& table_;
  std::string path_;
};

}  // namespace adata::smf::figures
