#include "model/algorithms/compare.hpp"

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "core/text.hpp"

namespace adata {
namespace {

/// Holds every 64-bit integer exactly.
using Exact = std::complex<long double>;

std::vector<Exact> exact_numbers(const Values& values) {
  if (values.dtype() == DType::Float16) return exact_numbers(cast(values, DType::Float32));
  const auto widen = [&]<class T>(T) {
    return std::vector<Exact>(values.as<T>().begin(), values.as<T>().end());
  };
  if (values.dtype() == DType::Complex64) return widen(std::complex<float>());
  if (values.dtype() == DType::Complex128) return widen(std::complex<double>());
  return with_real_type(values.dtype(), widen);
}

bool agree(long double a, long double b, Tolerance tolerance) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  return std::abs(a - b) <= tolerance.absolute + tolerance.relative * std::abs(b);
}

/// Compares bits, after a promotion where that is exact. False leaves the question open.
bool plainly_equal(const Values& a, const Values& b) {
  if (a.dtype() == b.dtype()) return a == b;
  const auto is_exact = [](DType type) {
    return is_float(type) || (is_real(type) && size_of(type) < 8);
  };
  if (!is_exact(a.dtype()) || !is_exact(b.dtype())) return false;
  return cast(a, DType::Float64) == cast(b, DType::Float64);
}

Values slice(const Values& values, Range part) {
  Values piece(values.dtype(), 0);
  piece.append(values, part);
  return piece;
}

std::optional<Index> first_mismatch(const Values& a, const Values& b, Tolerance tolerance) {
  constexpr Index kPiece = 4096;
  if (a == b) return std::nullopt;
  for (Index begin = 0; begin < a.size(); begin += kPiece) {
    const Range part{begin, std::min(begin + kPiece, a.size())};
    const Values left = slice(a, part);
    const Values right = slice(b, part);
    if (plainly_equal(left, right)) continue;
    if (a.dtype() == DType::String || b.dtype() == DType::String) {
      const auto differing = std::ranges::mismatch(left.strings(), right.strings()).in1;
      return begin + (differing - left.strings().begin());
    }
    const std::vector<Exact> x = exact_numbers(left);
    const std::vector<Exact> y = exact_numbers(right);
    for (Index i = 0; i < part.size(); ++i) {
      if (!agree(x[i].real(), y[i].real(), tolerance) ||
          !agree(x[i].imag(), y[i].imag(), tolerance)) {
        return begin + i;
      }
    }
  }
  return std::nullopt;
}

/// Ends a search from within its queue.
struct Found : std::exception {
  explicit Found(Difference where) : difference(std::move(where)) {}
  Difference difference;
};

OrderedQueue::Finish reporting(Shape position, const Values& a, const Values& b, Index at) {
  const auto shown = [at](const Values& values) {
    const std::string text = to_text(slice(values, {at, at + 1})).strings().front();
    return values.dtype() == DType::String ? "'" + text + "'" : text;
  };
  return [found = Difference{std::move(position), shown(a), shown(b)}] { throw Found(found); };
}

void compare_dense(const Array& a, const Array& b, Tolerance tolerance, Task& task) {
  const bool backgrounds_agree = a.background().size() > 0 && b.background().size() > 0 &&
                                 (a.dtype() == DType::String) == (b.dtype() == DType::String) &&
                                 !first_mismatch(a.background(), b.background(), tolerance);
  OrderedQueue queue(task);
  for_each_box(a, b.grain(), [&](const Box& box) {
    queue.submit([&, box]() -> OrderedQueue::Finish {
      if (backgrounds_agree && a.is_background(box) && b.is_background(box)) return nullptr;
      const Values left = a.read(box);
      const Values right = b.read(box);
      const auto at = first_mismatch(left, right, tolerance);
      return at ? reporting(position_in(box, *at), left, right, *at) : nullptr;
    });
  });
  queue.drain();
}

/// Gives two sorted blocks the entries that either has, as zeros where need be.
std::pair<SparseBlock, SparseBlock> with_entries_aligned(const SparseBlock& a,
                                                         const SparseBlock& b) {
  std::vector<std::int64_t> offsets{0};
  Buffer<std::int32_t> indices;
  std::vector<std::int64_t> from_a;
  std::vector<std::int64_t> from_b;
  for (Index line = 1, i = 0, j = 0; line <= a.lines.size(); ++line) {
    while (i < a.offsets[line] || j < b.offsets[line]) {
      const Index in_a = i < a.offsets[line] ? a.indices[i] : kMaxAxisLength;
      const Index in_b = j < b.offsets[line] ? b.indices[j] : kMaxAxisLength;
      indices.push_back(static_cast<std::int32_t>(std::min(in_a, in_b)));
      from_a.push_back(in_a <= in_b ? i++ : -1);
      from_b.push_back(in_b <= in_a ? j++ : -1);
    }
    offsets.push_back(std::ssize(indices));
  }
  return {{a.lines, offsets, indices, gather(a.values, from_a)},
          {b.lines, offsets, indices, gather(b.values, from_b)}};
}

/// The values that a sorted line has at one index, and a word on it if they are several.
std::string entries_at(const SparseBlock& block, Index line, std::int32_t index) {
  const auto [first, last] =
      std::equal_range(block.indices.begin() + block.offsets[line],
                       block.indices.begin() + block.offsets[line + 1], index);
  const Range own{first - block.indices.begin(), last - block.indices.begin()};
  const Values values =
      own.empty() ? Values::zeros(block.values.dtype(), 1) : slice(block.values, own);
  return (own.size() > 1 ? "the entries " : "") + list_names(to_text(values).strings());
}

/// Repeated entries are compared one by one, since their sum is not what they hold.
std::optional<Difference> difference_in(SparseBlock a, SparseBlock b, Tolerance tolerance) {
  if (a.offsets == b.offsets && a.indices == b.indices &&
      !first_mismatch(a.values, b.values, tolerance))
    return std::nullopt;
  sort_lines(a);
  sort_lines(b);
  const auto [left, right] = with_entries_aligned(a, b);
  const auto at = first_mismatch(left.values, right.values, tolerance);
  if (!at) return std::nullopt;
  const Index line = std::ranges::upper_bound(left.offsets, *at) - left.offsets.begin() - 1;
  const std::int32_t index = left.indices[*at];
  return Difference{
      {a.lines.begin + line, index}, entries_at(a, line, index), entries_at(b, line, index)};
}

void compare_sparse(const SparseMatrix& a, const SparseMatrix& b, Tolerance tolerance, Task& task) {
  const auto reader_b = b.open(task);
  scan(*a.open(task), a.lines(), task, [&](const SparseBlock& block) -> OrderedQueue::Finish {
    // The other matrix may be far denser here, so it sets the pace within the block.
    for (Range rest = block.lines; !rest.empty();) {
      const std::size_t bytes = task.runtime().slab_bytes() / 4;
      SparseBlock right = reader_b->read(
          {rest.begin, std::min(reader_b->slab_from(rest.begin, bytes).end, rest.end)}, bytes);
      SparseBlock left{right.lines, {0}, {}, Values(a.dtype(), 0)};
      append_lines(left, block,
                   {rest.begin - block.lines.begin, right.lines.end - block.lines.begin});
      rest.begin = right.lines.end;
      std::optional<Difference> found = difference_in(std::move(left), std::move(right), tolerance);
      if (!found) continue;
      if (a.major() == Axis::Columns) std::ranges::reverse(found->position);
      return [where = std::move(*found)] { throw Found(where); };
    }
    return nullptr;
  });
}

ArrayPtr as_dense(const Element& matrix, Task& task) {
  const auto* sparse = matrix.as<SparsePtr>();
  return sparse != nullptr ? densified(*sparse, task) : *matrix.as<ArrayPtr>();
}

}  // namespace

std::optional<Difference> first_difference(const Element& first, const Element& second,
                                           Tolerance tolerance, Task& task) {
  const auto* sparse =
      first.as<SparsePtr>() != nullptr ? first.as<SparsePtr>() : second.as<SparsePtr>();
  try {
    if (sparse != nullptr && is_real(dtype_of(first).value()) &&
        is_real(dtype_of(second).value())) {
      const Axis major = (*sparse)->major();
      compare_sparse(*as_sparse(first, major), *as_sparse(second, major), tolerance, task);
    } else {
      compare_dense(*as_dense(first, task), *as_dense(second, task), tolerance, task);
    }
  } catch (const Found& found) {
    return found.difference;
  }
  return std::nullopt;
}

bool same_values(const Element& first, const Element& second, Task& task) {
  if (!dtype_of(first) || dtype_of(first) != dtype_of(second) ||
      shape_of(first) != shape_of(second)) {
    return false;
  }
  return identity_of(first) == identity_of(second) || !first_difference(first, second, {}, task);
}

}  // namespace adata
