#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/export/writers.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

/// Version 1.0: a Python dict, padded so that the values start at a multiple of 64 bytes.
std::string npy_header(const std::string& type, const Shape& shape) {
  using namespace std::string_view_literals;
  constexpr std::string_view kMagic = "\x93NUMPY\x01\x00"sv;
  std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const Index before = std::ssize(kMagic) + 2;
  dict.resize(round_up(before + std::ssize(dict) + 1, 64) - before, ' ');
  dict.back() = '\n';
  return std::string(kMagic) + static_cast<char>(dict.size() & 0xff) +
         static_cast<char>(dict.size() >> 8) + dict;
}

void write_npy_text(const Array& array, const ByteSink& sink, const Task& task) {
  std::size_t width = 1;
  for_each_block(array, [&](Range, const Values& values) {
    for (const std::string& text : values.strings())
      width = std::max(width, to_code_points(text).size());
  });
  sink(npy_header(fmt::format("<U{}", width), array.shape()));
  for_each_block(array, [&](Range, const Values& values) {
    task.check_cancelled();
    for (const std::string& text : values.strings()) {
      std::u32string points = to_code_points(text);
      points.resize(width);
      sink(as_text(std::as_bytes(std::span(points))));
    }
  });
}

}  // namespace

void write_npy(const Element& element, const std::string& path, const ByteSink& sink, Task& task) {
  const ArrayPtr array = dense_array(element, path, task);
  if (!array)
    throw Error(Code::WrongType, "is " + std::string(describe_kind(element)) + ", not an array",
                "Export one of its members, or a dataframe");
  if (count_missing(element) > 0)
    task.summary().warn(Code::Retyped, "values",
                        array->dtype() == DType::String ? "missing text is empty"
                                                        : "are float64, with NaN where missing");
  if (array->dtype() == DType::String) return write_npy_text(*array, sink, task);
  const std::size_t size = size_of(array->dtype());
  sink(npy_header(fmt::format("{}{}{}", size == 1 ? '|' : '<', kind_of(array->dtype()), size),
                  array->shape()));
  for_each_block(*array, [&](Range, const Values& values) {
    task.check_cancelled();
    sink(as_text(values.bytes()));
  });
}

}  // namespace adata
