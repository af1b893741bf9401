#include "smf/raw/tag_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::smf {

std::string typed_tag(const bam1_t& record, const std::string& tag) {
  const std::uint8_t* value = bam_aux_get(&record, tag.c_str());
  if (value == nullptr) return {};
  switch (*value) {
    case 'A': return {'Z', bam_aux2A(value)};
    case 'Z':
    case 'H': return std::string("Z") + bam_aux2Z(value);
    case 'f':
    case 'd': return fmt::format("f{}", bam_aux2f(value));
    case 'B':
      throw Error(Code::WrongType, "its tag " + tag + " is an array, which no column can hold",
                  "Leave it out of [[tags]]");
    default: return fmt::format("i{}", bam_aux2i(value));
  }
}

Element tag_column(std::vector<std::string> values) {
  std::set<char> types;
  for (std::string& value : values) {
    if (value.empty()) continue;
    types.insert(value.front());
    value.erase(0, 1);
    escape_invalid_utf8(value);
  }
  if (types.contains('Z')) return categorical_of(values);

  std::vector<double> numbers;
  numbers.reserve(values.size());
  for (const std::string& value : values)
    numbers.push_back(value.empty() ? NAN : std::strtod(value.c_str(), nullptr));
  if (types.contains('f')) return in_memory(Values::of(DType::Float64, numbers));

  // A tag's integer has 32 bits, so this is none of them.
  constexpr std::int64_t kAbsent = std::numeric_limits<std::int64_t>::min();
  std::vector<std::int64_t> integers;
  integers.reserve(numbers.size());
  for (const double number : numbers)
    integers.push_back(std::isnan(number) ? kAbsent : static_cast<std::int64_t>(number));
  std::set<std::int64_t> distinct(integers.begin(), integers.end());
  distinct.erase(kAbsent);
  const std::vector<std::int64_t> categories(distinct.begin(), distinct.end());
  return Categorical{codes_among(in_memory(Values::of(DType::Int64, integers)), categories),
                     in_memory(Values::of(DType::Int64, categories)), /*ordered=*/true};
}

}  // namespace adata::smf
