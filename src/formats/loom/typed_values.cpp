#include "formats/loom/typed_values.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "formats/loom/references.hpp"
#include "model/columns.hpp"

namespace adata::loom {
namespace {

ArrayPtr with_references_decoded(const ArrayPtr& text) {
  return mapped(text, DType::String, [](Values values) {
    for (std::string& item : values.strings()) item = decode_references(std::move(item));
    return values;
  });
}

}  // namespace

RMarks type_marks(const Node& dataset) {
  const std::vector<std::string> names = dataset.attribute_names();
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  RMarks marks = r_marks(dataset);
  // loompy alone stamps datasets with last_modified.
  marks.without_na = !marks.declares_na && (has("last_modified") || has(kWithoutNaMark));
  return marks;
}

bool is_bookkeeping(std::string_view attribute_name) {
  return attribute_name == "last_modified" || attribute_name == "storage.mode" ||
         attribute_name == "rhdf5-NA.OK" || attribute_name.starts_with("adata-");
}

Element typed_values(const StoredField& field, const RMarks& marks) {
  if (field.array->dtype() == DType::String) return with_references_decoded(field.array);
  if (!is_integer(field.array->dtype())) return field.array;
  const Element typed = r_integers(field, marks);
  return field.array->rank() == 1 ? typed : as_plain_array(typed);
}

ArrayPtr typed_matrix(const Node& dataset, Summary& summary) {
  const Stored stored = dataset.is_group() ? Stored{} : dataset.content();
  ArrayPtr array = stored.kind == Stored::Kind::Simple ? stored.fields[0].array : nullptr;
  if (!array || array->rank() != 2 || !is_real(array->dtype())) {
    throw Error(Code::WrongType, dataset.origin(), "is not a two-dimensional array of real numbers",
                "Write the loom again with a genes x cells matrix there");
  }
  within(dataset.origin(), [&] { check_axes(array->shape()); });

  const RMarks marks = type_marks(dataset);
  if (marks.declares_na || is_r_logical(stored.fields[0], marks)) {
    return as_plain_array(typed_values(stored.fields[0], marks));
  }
  if (array->dtype() != DType::Int32 || marks.without_na) return array;
  return mapped(array, DType::Int32, [summary, path = dataset.path()](Values values) mutable {
    const std::span<const std::int32_t> numbers = values.as<std::int32_t>();
    if (std::ranges::count(numbers, static_cast<std::int32_t>(kIntegerNa)) > 0) {
      summary.warn(Code::Interpreted, path,
                   "holds -2147483648, kept as it is; if R wrote the file, that means NA");
    }
    return values;
  });
}

Element typed_global(const Stored& stored, const RMarks& marks) {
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
