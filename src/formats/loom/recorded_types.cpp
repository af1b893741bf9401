#include "formats/loom/recorded_types.hpp"

#include <algorithm>
#include <unordered_map>

#include "adata/views.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"
#include "model/views/piecewise.hpp"
#include "model/views/spilled.hpp"

namespace adata::loom {
namespace {

/// The dtype of the numbers, by NumPy's name.
constexpr const char* kDtypeMark = "adata-dtype";
/// The categories of a categorical, in their order and their own dtype.
constexpr const char* kCategoriesMark = "adata-categories";
constexpr const char* kOrderedMark = "adata-ordered";
/// What pandas shows for the missing values of a nullable column: NA or NaN.
constexpr const char* kNullableMark = "adata-nullable";
/// The positions at which empty text is a value. Anywhere else it stands for a missing one.
constexpr const char* kEmptyTextMark = "adata-empty-text";
/// The names of a compound's boolean fields.
constexpr const char* kBooleanFieldsMark = "adata-boolean-fields";
constexpr const char* kShapeMark = "adata-keeps-shape";

void record_empty_text(const Element& column, Attributes& record) {
  const Nullable parts = as_nullable(column);
  if (parts.values->dtype() != DType::String) return;
  std::vector<std::int64_t> positions;
  for_each_block(*parts.values, [&](Range rows, const Values& text) {
    const Values missing = parts.missing->read_rows(rows);
    for (Index i = 0; i < rows.size(); ++i) {
      if (text.strings()[i].empty() && missing.as<std::uint8_t>()[i] == 0)
        positions.push_back(rows.begin + i);
    }
  });
  if (!positions.empty())
    record.set(kEmptyTextMark, in_memory(Values::of(DType::Int64, positions)));
}

/// Tells whether a stored text, at its position, stands for a missing value.
auto missing_text_test(const Node& dataset) {
  std::vector<std::int64_t> values_at;
  if (const ArrayPtr list = dataset.array_attribute(kEmptyTextMark);
      list && is_integer(list->dtype())) {
    const Values positions = cast(list->read_all(), DType::Int64);
    values_at.assign(positions.as<std::int64_t>().begin(), positions.as<std::int64_t>().end());
    std::ranges::sort(values_at);
  }
  return [values_at](const std::string& text, Index position) {
    return text.empty() && !std::ranges::binary_search(values_at, position);
  };
}

/// A stored list with its NaN or its empty text as missing.
Nullable with_missing(const ArrayPtr& stored, const Node& dataset) {
  if (stored->dtype() != DType::String) return as_nullable(stored);
  const auto find_missing = [stored, is_missing = missing_text_test(dataset)](const Box& box) {
    const Values text = stored->read(box);
    Values missing(DType::Bool, text.size());
    for (Index i = 0; i < box.count[0]; ++i)
      missing.as<std::uint8_t>()[i] =
          static_cast<std::uint8_t>(is_missing(text.strings()[i], box.start[0] + i));
    return missing;
  };
  return {stored, computed_from(stored, DType::Bool, find_missing)};
}

std::optional<DType> recorded_dtype(const Node& dataset, const std::string& field) {
  if (field.empty()) return dtype_named(dataset.text_attribute(kDtypeMark).value_or(""));
  const ArrayPtr names = dataset.array_attribute(kBooleanFieldsMark);
  const bool listed = names && std::ranges::count(read_texts(names), field) > 0;
  return listed ? std::optional(DType::Bool) : std::nullopt;
}

bool has_arithmetic(DType dtype) { return is_real(dtype) && dtype != DType::Float16; }

}  // namespace

Attributes record_dtype(DType dtype) {
  return {{kDtypeMark, text_scalar(std::string(name_of(dtype)))}};
}

Attributes record_type_of(const Element& element) {
  Attributes record;
  if (dtype_of(element) == DType::Bool) return record_dtype(DType::Bool);
  if (const auto* records = element.as<Records>()) {
    std::vector<std::string> names = records->fields.names();
    std::erase_if(names, [&](const std::string& name) {
      return (*records->fields.find(name))->dtype() != DType::Bool;
    });
    if (!names.empty()) record.set(kBooleanFieldsMark, text_list(std::move(names)));
  }
  if (shape_of(element).value_or(Shape()).size() != 1) return record;
  if (const auto* column = element.as<Categorical>()) {
    record.set(kCategoriesMark, column->categories);
    if (column->ordered) record.set(kOrderedMark, int_scalar(1));
    if (std::ranges::count(read_texts(column->categories), "") > 0)
      record_empty_text(element, record);
  }
  if (const auto* column = element.as<Nullable>()) {
    record = record_dtype(column->values->dtype());
    if (column->values->dtype() != DType::String || column->string_dtype != StringDtype::None)
      record.set(kNullableMark,
                 text_scalar(column->string_dtype == StringDtype::WithNan ? "NaN" : "NA"));
    record_empty_text(element, record);
  }
  return record;
}

void record_shape(Attributes& record) { record.set(kShapeMark, int_scalar(1)); }

bool has_recorded_shape(const Node& dataset) {
  return dataset.array_attribute(kShapeMark) != nullptr;
}

Element TypeRestorer::restored(const Element& values, const Node& dataset,
                               const std::string& field) const {
  const auto* plain = values.as<ArrayPtr>();
  const std::optional<DType> dtype = recorded_dtype(dataset, field);
  const bool categorical = std::ranges::count(dataset.attribute_names(), kCategoriesMark) > 0;
  if (plain == nullptr || (!dtype && !categorical)) return values;

  const bool is_list = (*plain)->rank() == 1;
  const std::optional<std::string> shown_as = dataset.text_attribute(kNullableMark);
  std::optional<Element> result;
  if (categorical) {
    if (is_list) result = as_categorical(*plain, dataset);
  } else if (is_list && (shown_as || dtype == DType::String)) {
    Nullable column = with_missing(*plain, dataset);
    column.values = as_dtype(column.values, *dtype);
    if (shown_as && dtype == DType::String)
      column.string_dtype = shown_as == "NaN" ? StringDtype::WithNan : StringDtype::WithNa;
    if (column.values && !is_float(*dtype) && !is_complex(*dtype)) result = column;
  } else if (const ArrayPtr typed = as_dtype(*plain, *dtype)) {
    result = typed;
  }
  if (!result)
    task_.summary().warn(
        Code::Interpreted, dataset.path(),
        "its values no longer fit the type that was recorded for them, so they are read as stored");
  return result.value_or(values);
}

/// Null if that would change a value.
ArrayPtr TypeRestorer::as_dtype(const ArrayPtr& stored, DType dtype) const {
  if (stored->dtype() == dtype) return stored;
  if (!has_arithmetic(stored->dtype()) || !has_arithmetic(dtype)) return nullptr;
  ArrayPtr typed = cast(stored, dtype);
  return trusting_ || !first_difference(stored, typed, {}, task_) ? typed : nullptr;
}

/// By value and not by position, so that it is still right after the cells were reordered in place.
std::optional<Element> TypeRestorer::as_categorical(const ArrayPtr& stored,
                                                    const Node& dataset) const {
  constexpr std::int64_t kUnknown = -2;
  const ArrayPtr categories = dataset.array_attribute(kCategoriesMark);
  if (!categories || categories->rank() != 1) return std::nullopt;
  const DType dtype = stored->dtype();
  const bool converted = has_arithmetic(dtype) && is_real(categories->dtype());
  std::unordered_map<std::string, std::int64_t> known;
  for (const std::string& name : read_texts(converted ? cast(categories, dtype) : categories)) {
    if (!known.emplace(name, std::ssize(known)).second) return std::nullopt;
  }
  const auto encode = [stored, known = std::move(known),
                       is_missing = missing_text_test(dataset)](const Box& box) {
    const Values names = to_text(stored->read(box));
    const bool has_nan = is_float(stored->dtype());
    Values codes(DType::Int64, box.count[0]);
    for (Index i = 0; i < box.count[0]; ++i) {
      const std::string& name = names.strings()[i];
      const auto found = known.find(name);
      const bool missing = has_nan ? name.ends_with("nan") : is_missing(name, box.start[0] + i);
      codes.as<std::int64_t>()[i] = missing ? -1 : found != known.end() ? found->second : kUnknown;
    }
    return codes;
  };
  // Spilled, so that checking them does not mean reading the text twice.
  const ArrayPtr codes = spilled(
      cast(computed_from(stored, DType::Int64, encode), signed_type_for(categories->length())),
      task_);
  if (!trusting_ && any_value<std::int64_t>(*codes, DType::Int64,
                                            [](std::int64_t code) { return code == kUnknown; }))
    return std::nullopt;
  return Categorical{codes, categories, dataset.array_attribute(kOrderedMark) != nullptr};
}

}  // namespace adata::loom
