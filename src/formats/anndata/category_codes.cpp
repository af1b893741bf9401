#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "formats/anndata/decoder.hpp"
#include "formats/r_values.hpp"
#include "model/columns.hpp"

namespace adata::anndata {
namespace {

/// Codes as 64-bit integers, with -1 for NaN and for R's NA.
Values plain_codes(Values stored) {
  const Values exact = cast(std::move(stored), DType::Float64);
  Values codes = cast(exact, DType::Int64);
  for (Index i = 0; i < codes.size(); ++i) {
    if (const double code = exact.as<double>()[i]; std::isnan(code) || code == kIntegerNa)
      codes.as<std::int64_t>()[i] = -1;
  }
  return codes;
}

bool are_codes(const Values& numbers, Index categories) {
  return with_real_type(numbers.dtype(), [&]<class T>(T) {
    T least = 0;
    T most = std::numeric_limits<T>::lowest();
    for (const T code : numbers.as<T>()) {
      least = std::min(least, code);
      most = std::max(most, code);
    }
    return static_cast<double>(least) >= -1 &&
           static_cast<double>(most) < static_cast<double>(categories);
  });
}

}  // namespace

Categorical make_categorical(const ArrayPtr& codes, ArrayPtr categories, bool ordered,
                             const Origin& origin) {
  if (categories->rank() == 0) categories = in_memory(categories->read_all());
  if (!is_real(codes->dtype()) || categories->rank() != 1) {
    throw damaged("is not a list of categories with numeric codes", origin);
  }
  const Index count = categories->length();
  const DType dtype = is_signed(codes->dtype()) ? codes->dtype() : signed_type_for(count);
  const auto check = [origin, count, dtype](Values stored) {
    if (stored.dtype() == dtype && are_codes(stored, count)) return stored;
    Values numbers = plain_codes(std::move(stored));
    for (const std::int64_t code : numbers.as<std::int64_t>()) {
      if (code < -1 || code >= count) {
        throw damaged(fmt::format("has the code {}, but only {} categories", code, count), origin);
      }
    }
    return cast(std::move(numbers), dtype);
  };
  return {mapped(codes, dtype, check), std::move(categories), ordered};
}

ArrayPtr from_r_codes(const ArrayPtr& codes) {
  return mapped(cast(codes, DType::Int64), DType::Int64, [](Values values) {
    for (std::int64_t& code : values.as<std::int64_t>())
      code = code == kIntegerNa ? -1 : std::max(code, kIntegerNa) - 1;
    return values;
  });
}

NodePtr unlinked_labels(const Node& table, const std::string& name, const ArrayPtr& codes) {
  NodePtr labels = is_real(codes->dtype()) ? table.find("__categories/" + name) : nullptr;
  if (!labels || labels->is_group()) return nullptr;
  const Stored stored = labels->content();
  if (stored.kind != Stored::Kind::Simple || stored.shape.size() > 1) return nullptr;
  const auto is_no_code = [count = static_cast<double>(volume(stored.shape))](double code) {
    return !std::isnan(code) && code != kIntegerNa &&
           (code < -1 || code >= count || code != std::floor(code));
  };
  return any_value<double>(*codes, DType::Float64, is_no_code) ? nullptr : labels;
}

}  // namespace adata::anndata
