#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace adata::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as a file's name may have, are kept as `os.fsdecode` keeps them.
inline nb::str to_str(std::string_view text) {
  PyObject* made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (made == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(made);
}

/// A list of what `convert` makes of each item.
template <class Items, class Convert>
nb::list to_list(const Items& items, Convert convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

}  // namespace adata::python
