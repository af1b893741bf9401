#include "formats/tenx/market_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "adata/views.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

/// Readers take every real as a double, so a float32 is written as the double that it equals.
template <class T>
void append_market_value(char*& at, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    at = fmt::format_to(at, FMT_COMPILE(" {}"), static_cast<double>(value));
  } else if constexpr (std::is_integral_v<T>) {
    at = fmt::format_to(at, FMT_COMPILE(" {}"), +value);
  } else {
    append_market_value(at, value.real());
    append_market_value(at, value.imag());
  }
}

template <class T>
std::string market_lines(const SparseBlock& block, std::span<const std::int64_t> wide_indices,
                         Axis major) {
  std::string text;
  // Room for two positions and a complex number.
  std::array<char, 128> entry_text{};
  for (Index line = 0; line < block.lines.size(); ++line) {
    for (Index entry = block.offsets[line]; entry < block.offsets[line + 1]; ++entry) {
      const Index index = wide_indices.empty() ? block.indices[entry] : wide_indices[entry];
      std::pair<Index, Index> position{block.lines.begin + line + 1, index + 1};
      if (major == Axis::Columns) std::swap(position.first, position.second);
      char* at =
          fmt::format_to(entry_text.data(), FMT_COMPILE("{} {}"), position.first, position.second);
      append_market_value(at, block.values.as<T>()[entry]);
      *at++ = '\n';
      text.append(entry_text.data(), at - entry_text.data());
    }
  }
  return text;
}

/// The indices of a wide matrix's block come from a reader of their own.
std::string entries_as_text(const SparseBlock& block, const SparseReader* wide_indices,
                            Axis major) {
  const Values wide =
      wide_indices != nullptr ? wide_indices->read_all(block.lines).values : Values();
  const auto indices =
      wide_indices != nullptr ? wide.as<std::int64_t>() : std::span<const std::int64_t>();
  switch (block.values.dtype()) {
    case DType::Complex64: return market_lines<std::complex<float>>(block, indices, major);
    case DType::Complex128: return market_lines<std::complex<double>>(block, indices, major);
    default:
      return with_real_type(block.values.dtype(),
                            [&]<class T>(T) { return market_lines<T>(block, indices, major); });
  }
}

}  // namespace

void write_mtx(const Element& element, const ByteSink& sink, Task& task,
               std::optional<Index> known_entries) {
  const auto* sparse = element.as<SparsePtr>();
  const auto* wide = element.as<WideSparse>();
  if (sparse == nullptr && wide == nullptr && !is_real_matrix(element))
    throw Error(Code::WrongType,
                "is " + std::string(describe_kind(element)) + ", not a matrix of numbers",
                "Export it as an array or a dataframe");
  const SparsePtr matrix = wide != nullptr     ? wide->values
                           : sparse != nullptr ? *sparse
                                               : as_sparse(element, Axis::Rows);
  const auto wide_indices = wide != nullptr ? wide->indices->open(task) : nullptr;
  const Axis major = wide != nullptr ? wide->major : matrix->major();
  const Shape shape = shape_of(element).value();
  const auto reader = matrix->open(task);
  Index entries = known_entries.value_or(0);
  if (!known_entries) {
    scan(*reader, matrix->lines(), task, [&](const SparseBlock& block) {
      return [&entries, count = block.entries()] { entries += count; };
    });
  }
  const DType dtype = matrix->dtype();
  sink(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                   is_complex(dtype) ? "complex"
                   : is_float(dtype) ? "real"
                                     : "integer",
                   shape[0], shape[1], entries));
  // Text takes about four times the room of the entries.
  scan(*reader, matrix->lines(), task,
       [&](const SparseBlock& block) {
         return
             [&, end = block.lines.end, text = entries_as_text(block, wide_indices.get(), major)] {
               sink(text);
               task.progress().step_reached(static_cast<double>(end) /
                                            static_cast<double>(matrix->lines()));
             };
       },
       {.slab_bytes = task.runtime().slab_bytes() / 4});
}

}  // namespace adata
