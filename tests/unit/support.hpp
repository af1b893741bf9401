#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "runtime/scratch.hpp"

namespace adata::test {

/// A generated integer in [low, high].
inline Index pick(Index low, Index high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

inline DType pick_real_dtype() {
  return *rc::gen::element(DType::Bool, DType::Int8, DType::Int16, DType::Int32, DType::Int64,
                           DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64,
                           DType::Float32, DType::Float64);
}

/// Small integers as `dtype`, of which about `percent` are not zero.
inline Values pick_values(DType dtype, Index size, Index percent) {
  std::mt19937 random(pick(0, 1 << 30));
  std::vector<std::int64_t> numbers(size);
  for (auto& number : numbers) number = Index(random() % 100) < percent ? 1 + random() % 100 : 0;
  return cast(Values::of(DType::Int64, numbers), dtype);
}

inline Box pick_box(const Shape& shape) {
  Box box;
  for (const Index length : shape) {
    box.start.push_back(pick(0, length));
    box.count.push_back(pick(0, length - box.start.back()));
  }
  return box;
}

/// Any number of threads, with a budget that is either tiny or the default.
inline Resources pick_resources() {
  if (pick(0, 1) == 0) return {.threads = 1, .memory = static_cast<std::size_t>(pick(256, 20'000))};
  return {.threads = static_cast<unsigned>(pick(1, 4))};
}

template <class T>
std::vector<T> to_vector(const Values& values) {
  return {values.as<T>().begin(), values.as<T>().end()};
}

/// Reads a matrix by `scan`, checking the order of blocks and of entries.
inline std::vector<double> scanned(const SparseMatrix& matrix, Task& task) {
  std::vector<double> dense(volume(matrix.shape()));
  Index next_line = 0;
  scan(*matrix.open(task), matrix.lines(), task, [&](SparseBlock read) {
    return [&, block = std::move(read)] {
      RC_ASSERT(block.lines.begin == next_line);
      const auto values = to_vector<double>(cast(block.values, DType::Float64));
      for (Index i = 0; i < block.lines.size(); ++i, ++next_line) {
        for (Index entry = block.offsets[i]; entry < block.offsets[i + 1]; ++entry) {
          const Index index = block.indices[entry];
          if (entry > block.offsets[i]) {
            RC_ASSERT(block.indices[entry - 1] < index);
          }
          dense.at(matrix.major() == Axis::Rows ? next_line * matrix.line_length() + index
                                                : index * matrix.lines() + next_line) =
              values[entry];
        }
      }
    };
  });
  RC_ASSERT(next_line == matrix.lines());
  return dense;
}

inline Axis pick_axis() { return pick(0, 1) == 0 ? Axis::Rows : Axis::Columns; }

/// With any grain.
inline ArrayPtr pick_matrix(const Shape& shape, DType dtype) {
  const ArrayPtr held = in_memory(pick_values(dtype, volume(shape), pick(0, 100)), shape);
  return computed(held->dtype(), shape, {pick(1, 70), pick(1, 70)},
                  [held](const Box& box) { return held->read(box); });
}

template <class Work>
std::string error_from(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

class TemporaryFolder {
 public:
  Path operator/(const std::string& name) const { return *path_ / name; }

 private:
  std::shared_ptr<const Path> path_ =
      Scratch(std::filesystem::temp_directory_path()).named_folder();
};

}  // namespace adata::test
