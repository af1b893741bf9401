#include "adata/sparse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "adata/error.hpp"

namespace adata {
namespace {

template <class Word>
void sort_line(std::span<std::int32_t> indices, std::span<Word> values) {
  if (std::ranges::is_sorted(indices)) return;
  // Cell Ranger stores every line backwards, which needs no sort.
  if (std::ranges::adjacent_find(indices, std::less_equal()) == indices.end()) {
    std::ranges::reverse(indices);
    std::ranges::reverse(values);
    return;
  }
  std::vector<std::pair<std::int32_t, Word>> line(indices.size());
  for (std::size_t i = 0; i < line.size(); ++i) line[i] = {indices[i], values[i]};
  std::ranges::stable_sort(line, {}, [](const auto& entry) { return entry.first; });
  for (std::size_t i = 0; i < line.size(); ++i) std::tie(indices[i], values[i]) = line[i];
}

template <class T>
T sum_of(T a, T b, DType dtype) {
  if constexpr (std::is_integral_v<T>) {
    T sum{};
    if (dtype == DType::Bool) return a | b;
    if (!__builtin_add_overflow(a, b, &sum)) return sum;
    throw Error(Code::WouldLose,
                fmt::format("repeated entries add up to more than {} holds", name_of(dtype)),
                "Store the matrix in a wider type");
  } else {
    return a + b;
  }
}

template <class T>
void sum_repeats(SparseBlock& block) {
  const std::span<T> values = block.values.as<T>();
  std::int64_t next = 0;
  std::int64_t kept = 0;
  for (std::size_t i = 1; i < block.offsets.size(); ++i) {
    for (; next < block.offsets[i]; ++next) {
      if (kept > block.offsets[i - 1] && block.indices[kept - 1] == block.indices[next]) {
        values[kept - 1] = sum_of(values[kept - 1], values[next], block.values.dtype());
      } else {
        block.indices[kept] = block.indices[next];
        values[kept++] = values[next];
      }
    }
    block.offsets[i] = kept;
  }
  block.indices.resize(kept);
  block.values.resize(kept);
}

}  // namespace

void check_axes(const Shape& shape) {
  if (std::ranges::any_of(shape, [](Index length) { return length > kMaxAxisLength; })) {
    throw Error(Code::Limit,
                fmt::format("the shape {} is past the limit of 2^31-1 a side", describe(shape)),
                "Split the data, or check that the file is not damaged");
  }
}

bool indices_ascend(std::span<const std::int32_t> line) {
  int descents = 0;  // No early exit, so that the loop vectorises.
  for (std::size_t i = 1; i < line.size(); ++i) descents |= line[i - 1] >= line[i] ? 1 : 0;
  return descents == 0;
}

bool indices_ascend(const SparseBlock& block) {
  for (std::size_t i = 1; i < block.offsets.size(); ++i) {
    const Index first = block.offsets[i - 1];
    if (!indices_ascend(std::span(block.indices).subspan(first, block.offsets[i] - first)))
      return false;
  }
  return true;
}

Buffer<std::int32_t> lines_of_entries(const SparseBlock& block) {
  Buffer<std::int32_t> lines(block.entries());
  for (Index line = 0; line < block.lines.size(); ++line) {
    std::fill(lines.begin() + block.offsets[line], lines.begin() + block.offsets[line + 1],
              static_cast<std::int32_t>(block.lines.begin + line));
  }
  return lines;
}

void append_offsets(std::vector<std::int64_t>& offsets, std::span<const std::int64_t> more) {
  const Index shift = offsets.back() - more.front();
  const auto added = offsets.insert(offsets.end(), more.begin() + 1, more.end());
  std::for_each(added, offsets.end(), [shift](std::int64_t& offset) { offset += shift; });
}

void append_lines(SparseBlock& block, const SparseBlock& source, Range part) {
  const Range entries{source.offsets[part.begin], source.offsets[part.end]};
  append_offsets(block.offsets, std::span(source.offsets).subspan(part.begin, part.size() + 1));
  append(block.indices, std::span(source.indices).subspan(entries.begin, entries.size()));
  block.values.append(source.values, entries);
}

SparseBlock without_spare_room(SparseBlock block) {
  if (block.indices.capacity() <= 2 * block.indices.size()) return block;
  SparseBlock copy = block;
  return copy;
}

void sort_lines(SparseBlock& block) {
  with_word_type(block.values.dtype(), [&]<class Word>(Word) {
    for (std::size_t i = 1; i < block.offsets.size(); ++i) {
      const Index first = block.offsets[i - 1];
      const Index count = block.offsets[i] - first;
      sort_line(std::span(block.indices).subspan(first, count),
                block.values.as<Word>().subspan(first, count));
    }
  });
}

void make_canonical(SparseBlock& block) {
  if (indices_ascend(block)) return;
  sort_lines(block);
  if (indices_ascend(block)) return;
  switch (block.values.dtype()) {
    case DType::Complex64: return sum_repeats<std::complex<float>>(block);
    case DType::Complex128: return sum_repeats<std::complex<double>>(block);
    default: with_real_type(block.values.dtype(), [&]<class T>(T) { sum_repeats<T>(block); });
  }
}

Range slab_by_offsets(std::span<const std::int64_t> offsets, Index begin, DType dtype,
                      std::size_t bytes) {
  const auto entries = static_cast<Index>(bytes / (sizeof(std::int32_t) + size_of(dtype)));
  const auto past =
      std::upper_bound(offsets.begin() + begin, offsets.end(), offsets[begin] + entries);
  return {begin, std::max<Index>(past - offsets.begin() - 1, begin + 1)};
}

void scan(const SparseReader& reader, Index lines, Task& task,
          const std::function<OrderedQueue::Finish(SparseBlock)>& work, ScanOptions options) {
  scan(reader, Range{0, lines}, task, work, options);
}

void scan(const SparseReader& reader, Range lines, Task& task,
          const std::function<OrderedQueue::Finish(SparseBlock)>& work, ScanOptions options) {
  const std::size_t bytes =
      options.slab_bytes > 0 ? options.slab_bytes : task.runtime().slab_bytes();
  const Index step = options.step;
  // Lowered when a read stops short, so that later slabs fit and are read in parallel again.
  Index most_lines = lines.size();
  constexpr int kSlabsBeforeGrowing = 64;
  int slabs_that_fitted = 0;

  OrderedQueue queue(task);
  for (Index begin = lines.begin; begin < lines.end;) {
    const Index wanted = std::min(reader.slab_from(begin, bytes).size(), most_lines);
    const Range slab{begin, std::min(begin + std::max(wanted / step * step, step), lines.end)};
    begin = slab.end;
    queue.submit([&, slab]() -> OrderedQueue::Finish {
      SparseBlock block = step > 1 ? reader.read_all(slab) : reader.read(slab, bytes);
      const Range done = block.lines;
      return [&, slab, done, finish = work(std::move(block))]() mutable {
        if (finish) std::exchange(finish, nullptr)();
        if (done.end < slab.end) {
          most_lines = done.size();
          slabs_that_fitted = 0;
        } else if (++slabs_that_fitted % kSlabsBeforeGrowing == 0) {
          most_lines = std::min(2 * most_lines, lines.size());
        }
        for (Range rest{done.end, slab.end}; !rest.empty();) {
          task.check_cancelled();
          SparseBlock more = reader.read(rest, bytes);
          rest.begin = more.lines.end;
          if (const auto finish_more = work(std::move(more))) finish_more();
        }
      };
    });
  }
  queue.drain();
}

}  // namespace adata
