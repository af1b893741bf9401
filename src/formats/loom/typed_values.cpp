#include "adata/formats/loom/typed_values.hpp"

#include <algorithm>

#include "adata/formats/loom/references.hpp"
#include "adata/model/array_views.hpp"
#include "adata/model/columns.hpp"

namespace adata::loom {
namespace {

constexpr std::int64_t kIntegerNa = std::numeric_limits<std::int32_t>::min();

ArrayPtr with_references_decoded(const ArrayPtr& text) {
  return mapped(text, DType::String, [](Values values) {
    for (std::string& item : values.strings()) item = decode_references(std::move(item));
    return values;
  });
}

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

Element typed_integers(const StoredField& field, const TypeMarks& marks) {
  const ArrayPtr& array = field.array;
  if (marks.logical || is_logical_enum(field.labels)) {
    return nullable_where(array, cast(array, DType::Bool),
                          [](std::int64_t code) { return code != 0 && code != 1; });
  }
  if (!field.labels.empty()) return factor(field);
  if (array->dtype() == DType::Int32 && !marks.without_na) {
    return nullable_where(array, array, [](std::int64_t number) { return number == kIntegerNa; });
  }
  return array;
}

}  // namespace

TypeMarks type_marks(const Node& dataset) {
  const std::vector<std::string> names = dataset.attribute_names();
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  const bool declares_na = has("rhdf5-NA.OK");
  // loompy alone stamps datasets with last_modified.
  return {.logical = dataset.text_attribute("storage.mode") == "logical",
          .declares_na = declares_na,
          .without_na = !declares_na && (has("last_modified") || has(kWithoutNaMark))};
}

bool is_bookkeeping(std::string_view attribute_name) {
  return attribute_name == "last_modified" || attribute_name == "storage.mode" ||
         attribute_name == "rhdf5-NA.OK" || attribute_name == kWithoutNaMark;
}

Element typed_values(const StoredField& field, const TypeMarks& marks) {
  if (field.array->dtype() == DType::String) return with_references_decoded(field.array);
  if (!is_integer(field.array->dtype())) return field.array;
  const Element typed = typed_integers(field, marks);
  return field.array->rank() == 1 ? typed : as_plain_array(typed);
}

ArrayPtr typed_matrix(const Node& dataset, Report& report) {
  const Stored stored = dataset.is_group() ? Stored{} : dataset.content();
  ArrayPtr array = stored.kind == Stored::Kind::Simple ? stored.fields[0].array : nullptr;
  if (!array || array->rank() != 2 || !is_real(array->dtype())) {
    throw Error(dataset.origin(), "is not a two-dimensional array of real numbers",
                "Write the loom again with a genes x cells matrix there");
  }
  within(dataset.origin(), [&] { check_axes(array->shape()); });

  const TypeMarks marks = type_marks(dataset);
  if (marks.logical || marks.declares_na || is_logical_enum(stored.fields[0].labels)) {
    return as_plain_array(typed_values(stored.fields[0], marks));
  }
  if (array->dtype() != DType::Int32 || marks.without_na) return array;
  return mapped(array, DType::Int32, [&report, path = dataset.path()](Values values) {
    const std::span<const std::int32_t> numbers = values.as<std::int32_t>();
    if (std::ranges::count(numbers, static_cast<std::int32_t>(kIntegerNa)) > 0) {
      report.warn(path, "holds -2147483648, kept as it is; if R wrote the file, that means NA");
    }
    return values;
  });
}

Element typed_global(const Stored& stored, const TypeMarks& marks) {
  if (stored.kind == Stored::Kind::Simple) {
    StoredField field = stored.fields[0];
    if (field.array->rank() == 1) field.array = squeezed(field.array, 0);
    return typed_values(field, marks);
  }
  Element element = stored.element();
  if (auto* records = element.as<Records>()) {
    for (auto& [name, array] : records->fields) {
      if (array->dtype() == DType::String) array = with_references_decoded(array);
    }
  }
  return element;
}

}  // namespace adata::loom
