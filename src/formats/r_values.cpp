#include "formats/r_values.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

/// `values`, as a nullable if `is_na` holds for any of the stored integers.
template <class Test>
Element nullable_where(const ArrayPtr& stored, const ArrayPtr& values, Test is_na) {
  if (!any_value<std::int64_t>(*stored, DType::Int64, is_na)) return values;
  return Nullable{values, mapped(cast(stored, DType::Int64), DType::Bool, [=](Values numbers) {
                    for (std::int64_t& number : numbers.as<std::int64_t>()) number = is_na(number);
                    return cast(std::move(numbers), DType::Bool);
                  })};
}

bool is_logical_enum(const Labels& labels) {
  return labels.size() >= 2 && labels[0].value == 0 && labels[0].name == "FALSE" &&
         labels[1].value == 1 && labels[1].name == "TRUE" &&
         (labels.size() == 2 || (labels.size() == 3 && labels[2].name == "NA"));
}

Categorical factor(const StoredField& field) {
  std::vector<std::int64_t> values;
  std::vector<std::string> levels;
  for (const Label& label : field.labels) {
    values.push_back(label.value);
    levels.push_back(label.name);
  }
  return {codes_among(field.array, values), text_list(std::move(levels))};
}

}  // namespace

RMarks r_marks(const Node& dataset) {
  return {.logical = dataset.text_attribute("storage.mode") == "logical",
          .declares_na = std::ranges::count(dataset.attribute_names(), "rhdf5-NA.OK") > 0};
}

bool is_r_logical(const StoredField& field, const RMarks& marks) {
  return marks.logical || is_logical_enum(field.labels);
}

Element r_integers(const StoredField& field, const RMarks& marks) {
  const ArrayPtr& array = field.array;
  if (is_r_logical(field, marks)) {
    return nullable_where(array, cast(array, DType::Bool),
                          [](std::int64_t code) { return code != 0 && code != 1; });
  }
  if (!field.labels.empty()) return factor(field);
  if (array->dtype() == DType::Int32 && !marks.without_na) {
    return nullable_where(array, array, [](std::int64_t number) { return number == kIntegerNa; });
  }
  return array;
}

}  // namespace adata
