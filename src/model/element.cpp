#include "adata/element.hpp"

namespace adata {

Mapping& mapping_at(Mapping& parent, const std::string& name) {
  Element* known = parent.find(name);
  if (known == nullptr || known->as<Mapping>() == nullptr) known = &parent.set(name, Mapping{});
  return *known->as<Mapping>();
}

std::optional<Shape> shape_of(const Element& element) {
  using Result = std::optional<Shape>;
  return std::visit(Overloaded{
                        [](const ArrayPtr& array) -> Result { return array->shape(); },
                        [](const SparsePtr& matrix) -> Result { return matrix->shape(); },
                        [](const WideSparse& matrix) -> Result { return matrix.shape; },
                        [](const Categorical& column) -> Result { return column.codes->shape(); },
                        [](const Nullable& column) -> Result { return column.values->shape(); },
                        [](const Records& records) -> Result { return records.shape; },
                        [](const Table& table) -> Result {
                          return Shape{table.length(), static_cast<Index>(table.columns.size())};
                        },
                        [](const auto& /*shapeless*/) -> Result { return std::nullopt; },
                    },
                    element);
}

std::optional<DType> dtype_of(const Element& element) {
  if (const auto* matrix = element.as<SparsePtr>()) return (*matrix)->dtype();
  if (const auto* array = element.as<ArrayPtr>()) return (*array)->dtype();
  return std::nullopt;
}

bool is_real_matrix(const Element& element) {
  return is_real(dtype_of(element).value_or(DType::String)) && shape_of(element)->size() == 2;
}

const void* identity_of(const Element& element) {
  if (const auto* matrix = element.as<SparsePtr>()) return matrix->get();
  const auto* array = element.as<ArrayPtr>();
  return array != nullptr ? array->get() : nullptr;
}

double work_in(const Element& element) {
  // Each is relative to one dense number.
  constexpr double kPerEntry = 4;
  constexpr double kPerScannedValue = 0.25;
  constexpr double kPerString = 100;
  const auto members = [](const Mapping& mapping) {
    double work = 0;
    for (const auto& member : mapping) work += work_in(member.value);
    return work;
  };
  if (const auto* mapping = element.as<Mapping>()) return members(*mapping);
  if (const auto* wide = element.as<WideSparse>()) return 2 * work_in(wide->values);
  if (const auto* table = element.as<Table>())
    return work_in(table->index) + members(table->columns);

  double values = 1;
  for (const Index length : shape_of(element).value_or(Shape{}))
    values *= static_cast<double>(length);
  if (const auto* records = element.as<Records>())
    return values * static_cast<double>(records->fields.size());
  if (const auto* matrix = element.as<SparsePtr>()) {
    const auto entries = (*matrix)->entries();
    return entries ? kPerEntry * static_cast<double>(*entries) : kPerScannedValue * values;
  }
  const auto* array = element.as<ArrayPtr>();
  return array != nullptr && (*array)->dtype() == DType::String ? kPerString * values : values;
}

std::string_view describe_kind(const Element& element) {
  return std::visit(
      Overloaded{
          [](const Null&) { return "None"; },
          [](const ArrayPtr& array) { return array->rank() == 0 ? "a scalar" : "an array"; },
          [](const SparsePtr&) { return "a sparse matrix"; },
          [](const WideSparse&) { return "a sparse matrix with a side of over 2^31-1"; },
          [](const Categorical&) { return "a categorical"; },
          [](const Nullable&) { return "a nullable array"; },
          [](const Table&) { return "a dataframe"; },
          [](const Records&) { return "a record array"; },
          [](const Mapping&) { return "a mapping"; },
          [](const Opaque&) { return "an element of unknown encoding"; },
      },
      element);
}

std::optional<std::string> text_of(const Element& element) {
  const auto* array = element.as<ArrayPtr>();
  if (array == nullptr || (*array)->dtype() != DType::String || volume((*array)->shape()) != 1) {
    return std::nullopt;
  }
  return (*array)->read_all().strings().front();
}

const Element* find_at(const Mapping& mapping, std::initializer_list<std::string_view> path) {
  const Mapping* parent = &mapping;
  const Element* element = nullptr;
  for (const std::string_view name : path) {
    element = parent != nullptr ? parent->find(name) : nullptr;
    parent = element != nullptr ? element->as<Mapping>() : nullptr;
  }
  return element;
}

std::optional<std::string> text_at(const Mapping& mapping,
                                   std::initializer_list<std::string_view> path) {
  const Element* element = find_at(mapping, path);
  return element != nullptr ? text_of(*element) : std::nullopt;
}

}  // namespace adata
