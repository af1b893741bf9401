#include <nanobind/ndarray.h>

#include <algorithm>

#include "adata/held.hpp"
#include "adata/views.hpp"
#include "python/binding/keywords.hpp"
#include "python/binding/module.hpp"

// Elements to and from Python, which knows how NumPy, SciPy and pandas hold each kind.
namespace adata::python {
namespace {

using ByteArray = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>, nb::c_contig>;
using ReadOnlyBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

constexpr std::array kStringDtypes{Choice<StringDtype>{"", StringDtype::None},
                                   Choice<StringDtype>{"NA", StringDtype::WithNa},
                                   Choice<StringDtype>{"NaN", StringDtype::WithNan}};

nb::tuple to_tuple(const Shape& shape) { return nb::tuple(nb::cast(shape)); }

class Building {
 public:
  explicit Building(const nb::handle& builder) : builder_(builder) {}

  nb::object operator()(const Element& element) const { return std::visit(*this, element); }
  nb::object operator()(const Null& /*none*/) const { return nb::none(); }

  nb::object operator()(const ArrayPtr& array) const {
    const auto& held = dynamic_cast<const HeldArray&>(*array);
    if (held.dtype() == DType::String)
      return builder_.attr("text")(to_list(held.strings(), to_str), to_tuple(held.shape()));
    const nb::capsule owner(new ArrayPtr(array),
                            [](void* own) noexcept { delete static_cast<ArrayPtr*>(own); });
    // It was loaded for Python alone, which may therefore change it.
    const ByteArray bytes(const_cast<std::byte*>(held.numbers().data()), {held.numbers().size()},
                          owner);
    return builder_.attr("numbers")(bytes, to_str(name_of(held.dtype())), to_tuple(held.shape()));
  }

  nb::object operator()(const SparsePtr& matrix) const {
    return sparse(parts_of(matrix), matrix->shape(), matrix->major());
  }
  nb::object operator()(const WideSparse& matrix) const {
    const CompressedMatrix::Parts& values = parts_of(matrix.values);
    return sparse({values.data, parts_of(matrix.indices).data, values.indptr}, matrix.shape,
                  matrix.major);
  }

  nb::object operator()(const Categorical& column) const {
    return builder_.attr("categorical")((*this)(column.codes), (*this)(column.categories),
                                        column.ordered);
  }
  nb::object operator()(const Nullable& column) const {
    const auto* dtype =
        std::ranges::find(kStringDtypes, column.string_dtype, &Choice<StringDtype>::value);
    return builder_.attr("nullable")((*this)(column.values), (*this)(column.missing),
                                     to_str(dtype->word));
  }

  nb::object operator()(const Table& table) const {
    const Overloaded typed{[&](std::monostate) { return (*this)(table.index); },
                           [&](const auto& index) { return (*this)(index); }};
    return builder_.attr("table")(to_str(table.index_name), std::visit(typed, table.index_type),
                                  members(table.columns));
  }
  nb::object operator()(const Records& records) const {
    return builder_.attr("records")(members(records.fields), to_tuple(records.shape));
  }
  nb::object operator()(const Mapping& mapping) const {
    return builder_.attr("mapping")(members(mapping));
  }
  nb::object operator()(const Named<Opaque>& group) const { return members(group); }
  nb::object operator()(const Opaque& opaque) const {
    return builder_.attr("opaque")(members(opaque.attributes), std::visit(*this, opaque.content));
  }

 private:
  static const CompressedMatrix::Parts& parts_of(const SparsePtr& matrix) {
    return dynamic_cast<const CompressedMatrix&>(*matrix).parts();
  }

  nb::object sparse(const CompressedMatrix::Parts& parts, const Shape& shape, Axis major) const {
    return builder_.attr("sparse")((*this)(parts.data), (*this)(parts.indices),
                                   (*this)(parts.indptr), to_tuple(shape), major == Axis::Rows);
  }

  template <class T>
  nb::dict members(const Named<T>& named) const {
    nb::dict made;
    for (const auto& [name, member] : named) made[to_str(name)] = (*this)(member);
    return made;
  }

  nb::handle builder_;
};

template <class Kind>
Kind kind_of_element(const Element& element) {
  if constexpr (std::is_same_v<Kind, Element>) {
    return element;
  } else {
    require(element.as<Kind>() != nullptr, "another kind of element here");
    return *element.as<Kind>();
  }
}

ArrayPtr array_of(const Element& element) { return kind_of_element<ArrayPtr>(element); }

template <class Kind>
Named<Kind> named(const nb::dict& members) {
  Named<Kind> all;
  for (const auto& [name, member] : members)
    all.set(nb::cast<std::string>(name), kind_of_element<Kind>(nb::cast<const Element&>(member)));
  return all;
}

Element numbers(const ReadOnlyBytes& bytes, const std::string& dtype, Shape shape) {
  return ArrayPtr(std::make_shared<HeldArray>(dtype_named(dtype).value(), std::move(shape),
                                              std::as_bytes(std::span(bytes.data(), bytes.size())),
                                              std::make_shared<ReadOnlyBytes>(bytes)));
}

Element text(const nb::list& items, Shape shape) {
  std::vector<std::string> strings;
  strings.reserve(items.size());
  for (const nb::handle item : items) {
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(item.ptr(), &size);
    if (bytes == nullptr) throw nb::python_error();
    strings.emplace_back(bytes, size);
  }
  return in_memory(Values(std::move(strings)), std::move(shape));
}

Element sparse(const Element& data, const Element& indices, const Element& indptr,
               const Shape& shape, bool by_rows, const std::string& path) {
  return compressed({array_of(data), array_of(indices), array_of(indptr)}, shape,
                    by_rows ? Axis::Rows : Axis::Columns, {{}, path});
}

Element nullable(const Element& values, const Element& missing, const std::string& na_value) {
  const auto* dtype = std::ranges::find(kStringDtypes, na_value, &Choice<StringDtype>::word);
  require(dtype != kStringDtypes.end(), "a known dtype of strings");
  return Nullable{array_of(values), array_of(missing), dtype->value};
}

Element table(const std::string& index_name, const Element& index, const Element& typed_index,
              const nb::dict& columns) {
  Table made{index_name, array_of(index), named<Element>(columns)};
  if (const auto* typed = typed_index.as<Categorical>()) made.index_type = *typed;
  if (const auto* typed = typed_index.as<Nullable>()) made.index_type = *typed;
  return made;
}

Element opaque(const nb::dict& attributes, const nb::handle& content) {
  Opaque made{named<ArrayPtr>(attributes)};
  if (nb::isinstance<nb::dict>(content)) {
    made.content = named<Opaque>(nb::borrow<nb::dict>(content));
  } else if (nb::cast<const Element&>(content).as<Null>() != nullptr) {
    made.content = Null();
  } else if (const auto* records = nb::cast<const Element&>(content).as<Records>()) {
    made.content = *records;
  } else {
    made.content = array_of(nb::cast<const Element&>(content));
  }
  return made;
}

}  // namespace

nb::object build(const Element& element, const nb::handle& builder) {
  return Building(builder)(element);
}

void bind_elements(nb::module_& core) {
  nb::class_<Element>(core, "Element")
      .def_static("none", [] { return Element(Null{.encoded = true}); })
      .def_static("numbers", numbers)
      .def_static("text", text)
      .def_static("sparse", sparse)
      .def_static("categorical",
                  [](const Element& codes, const Element& categories, bool ordered) {
                    return Element(Categorical{array_of(codes), array_of(categories), ordered});
                  })
      .def_static("nullable", nullable)
      .def_static("table", table)
      .def_static("records",
                  [](const nb::dict& fields, const Shape& shape) {
                    return Element(Records{shape, named<ArrayPtr>(fields)});
                  })
      .def_static("mapping",
                  [](const nb::dict& members) { return Element(named<Element>(members)); })
      .def_static("opaque", opaque)
      .def("transposed", [](const Element& array) { return Element(transposed(array_of(array))); });
}

}  // namespace adata::python
