#include "smf/report/numbers.hpp"

#include <algorithm>
#include <cmath>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::smf::figures {

Json rounded(double value, int decimals) {
  const double unit = std::pow(10.0, decimals);
  return std::isfinite(value) ? Json(std::round(value * unit) / unit) : Json();
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return NAN;
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<Index>(rank);
  std::nth_element(values.begin(), below, values.end());
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, rank - std::floor(rank));
}

double share_of(Index part, Index whole) {
  return whole == 0 ? NAN : static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<double> as_doubles(Values values) {
  values = cast(std::move(values), DType::Float64);
  return {values.as<double>().begin(), values.as<double>().end()};
}

ArrayPtr StoredTable::real(const std::string& name) const {
  ArrayPtr values = as_plain_array(column(name));
  if (!values || !is_real(values->dtype())) refuse(name, "is no column of numbers");
  return values;
}

const Categorical& StoredTable::categorical(const std::string& name) const {
  const auto* labels = column(name).as<Categorical>();
  if (labels == nullptr) refuse(name, "is not categorical");
  return *labels;
}

std::vector<double> StoredTable::numbers(const std::string& name) const {
  return as_doubles(real(name)->read_all());
}

std::vector<std::string> StoredTable::texts(const std::string& name) const {
  return read_texts(column(name));
}

const Element& StoredTable::column(const std::string& name) const {
  const Element* found = table_.columns.find(name);
  if (found == nullptr) refuse(name, "is missing");
  return *found;
}

void StoredTable::refuse(const std::string& name, const std::string& problem) const {
  throw Error(Code::Missing, {{}, join_path(path_, name)}, problem,
              "Run the stage that made it again");
}

}  // namespace adata::smf::figures
