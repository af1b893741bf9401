#include <fmt/compile.h>
#include <fmt/format.h>

#include "adata/model/sparse_views.hpp"
#include "adata/ops/export/export.hpp"

namespace adata {
namespace {

/// Readers take every real as a double, so a float32 is written as the double that it equals.
template <class T>
void append_market_value(std::string& text, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(" {}"), static_cast<double>(value));
  } else if constexpr (std::is_integral_v<T>) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(" {}"), +value);
  } else {
    append_market_value(text, value.real());
    append_market_value(text, value.imag());
  }
}

template <class T>
std::string market_lines(const SparseBlock& block, Axis major) {
  std::string text;
  for (Index line = 0; line < block.lines.size(); ++line) {
    for (Index entry = block.offsets[line]; entry < block.offsets[line + 1]; ++entry) {
      std::pair<Index, Index> position{block.lines.begin + line + 1,
                                       Index{block.indices[entry]} + 1};
      if (major == Axis::Columns) std::swap(position.first, position.second);
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {}"), position.first,
                     position.second);
      append_market_value(text, block.values.as<T>()[entry]);
      text += '\n';
    }
  }
  return text;
}

std::string entries_as_text(const SparseBlock& block, Axis major) {
  switch (block.values.dtype()) {
    case DType::Complex64: return market_lines<std::complex<float>>(block, major);
    case DType::Complex128: return market_lines<std::complex<double>>(block, major);
    default:
      return with_real_type(block.values.dtype(),
                            [&]<class T>(T) { return market_lines<T>(block, major); });
  }
}

}  // namespace

void write_mtx(const Element& element, const ByteSink& sink, Context& context) {
  const auto* sparse = element.as<SparsePtr>();
  if (sparse == nullptr && !is_real_matrix(element))
    throw Error("is " + std::string(describe_kind(element)) + ", not a matrix of numbers",
                "Export it as an array or a dataframe");
  const SparsePtr matrix = sparse != nullptr ? *sparse : as_sparse(element, Axis::Rows);
  const auto reader = matrix->open(context);
  Index entries = 0;
  scan(*reader, matrix->lines(), context, [&](const SparseBlock& block) {
    return [&entries, count = block.entries()] { entries += count; };
  });
  const DType dtype = matrix->dtype();
  sink(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                   is_complex(dtype) ? "complex"
                   : is_float(dtype) ? "real"
                                     : "integer",
                   matrix->shape()[0], matrix->shape()[1], entries));
  // Text takes about four times the room of the entries.
  scan(*reader, matrix->lines(), context,
       [&](const SparseBlock& block) {
         return [&sink, text = entries_as_text(block, matrix->major())] { sink(text); };
       },
       {.slab_bytes = context.slab_bytes() / 4});
}

}  // namespace adata
