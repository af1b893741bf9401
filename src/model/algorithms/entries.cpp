#include "model/algorithms/entries.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/scratch.hpp"

namespace adata {
namespace {

/// A sorted batch on disk: every entry's line, then the indices, then the values.
class Run {
 public:
  Run(const SparseBlock& block, Scratch& scratch) : size_(block.entries()) {
    const Buffer<std::int32_t> lines = lines_of_entries(block);
    for (Index at = 0; at < size_; at += kSampleStep) sampled_lines_.push_back(lines[at]);

    space_ = scratch.allocate(size_ * Entries::bytes_each(block.values.dtype()));
    space_->write(0, std::as_bytes(std::span(lines)));
    space_->write(size_ * kIndexBytes, std::as_bytes(std::span(block.indices)));
    space_->write(2 * size_ * kIndexBytes, block.values.bytes());
  }

  void append_lines(Range wanted, Entries& out) const {
    const auto samples_before = [&](Index line) {
      return std::ranges::lower_bound(sampled_lines_, line) - sampled_lines_.begin();
    };
    const Index from = std::max<Index>(samples_before(wanted.begin) - 1, 0) * kSampleStep;
    const Index to = std::min(samples_before(wanted.end) * kSampleStep, size_);
    Buffer<std::int32_t> lines(to - from);
    space_->read(from * kIndexBytes, std::as_writable_bytes(std::span(lines)));
    const std::span<const std::int32_t> found(std::ranges::lower_bound(lines, wanted.begin),
                                              std::ranges::lower_bound(lines, wanted.end));

    const Index first = from + (found.data() - lines.data());
    const Index used = out.size();
    const std::size_t width = size_of(out.values.dtype());
    out.resize(used + std::ssize(found));
    std::ranges::copy(found, out.lines.begin() + used);
    space_->read((size_ + first) * kIndexBytes,
                 std::as_writable_bytes(std::span(out.indices).subspan(used)));
    space_->read(2 * size_ * kIndexBytes + first * width, out.values.bytes().subspan(used * width));
  }

 private:
  static constexpr Index kSampleStep = 1024;
  static constexpr std::size_t kIndexBytes = sizeof(std::int32_t);

  Index size_;
  std::vector<std::int32_t> sampled_lines_;
  std::shared_ptr<Scratch::Space> space_;
};

}  // namespace

void Entries::resize(Index size) {
  lines.resize(size);
  indices.resize(size);
  values.resize(size);
}

void Entries::reserve(Index size) {
  lines.reserve(size);
  indices.reserve(size);
  values.reserve(size);
}

SparseBlock group_by_line(const Entries& entries, Range lines) {
  SparseBlock block{lines, std::vector<std::int64_t>(lines.size() + 1, 0),
                    Buffer<std::int32_t>(entries.size()),
                    Values(entries.values.dtype(), entries.size())};
  // Filled in order first, which the prefetcher follows, so that the scattered writes hit the
  // cache.
  std::ranges::fill(block.indices, 0);
  std::ranges::fill(block.values.bytes(), std::byte{0});
  // offsets[i + 1] holds in turn line i's count, its start, and, once it is filled, its end.
  const std::span<std::int64_t> next = std::span(block.offsets).subspan(1);
  for (const std::int32_t line : entries.lines) ++next[line - lines.begin];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});

  with_word_type(entries.values.dtype(), [&]<class Word>(Word) {
    const Word* from = entries.values.as<Word>().data();
    const std::int32_t* from_lines = entries.lines.data();
    const std::int32_t* from_indices = entries.indices.data();
    Word* to = block.values.as<Word>().data();
    std::int32_t* to_indices = block.indices.data();
    const Index first_line = lines.begin;
    for (Index i = 0, count = entries.size(); i < count; ++i) {
      const std::int64_t place = next[from_lines[i] - first_line]++;
      to_indices[place] = from_indices[i];
      to[place] = from[i];
    }
  });
  return block;
}

class EntrySorter::Runs : public SparseReader {
 public:
  Runs(DType value_type, Index lines) : dtype(value_type), offsets(lines + 1, 0) {}

  Range slab_from(Index begin, std::size_t bytes) const override {
    // Halved, as the entries are held twice while they are grouped.
    return slab_by_offsets(offsets, begin, dtype, bytes / 2);
  }

  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    Entries entries(dtype);
    entries.reserve(offsets[lines.end] - offsets[lines.begin]);
    for (const Run& run : runs) run.append_lines(lines, entries);
    return group_by_line(entries, lines);
  }

  DType dtype;
  /// Until the sorter finishes, each holds the count of the line before.
  std::vector<std::int64_t> offsets;
  std::mutex offsets_mutex;
  std::vector<Run> runs;
};

EntrySorter::EntrySorter(DType dtype, Index lines, Task& task)
    : runs_(std::make_shared<Runs>(dtype, lines)), task_(task) {}

OrderedQueue::Finish EntrySorter::add(const Entries& batch) const {
  if (batch.size() == 0) return nullptr;
  const auto [first, last] = std::ranges::minmax(batch.lines);
  const SparseBlock block = group_by_line(batch, {first, Index{last} + 1});
  {
    const std::scoped_lock lock(runs_->offsets_mutex);
    for (Index i = 0; i < block.lines.size(); ++i) {
      runs_->offsets[first + i + 1] += block.offsets[i + 1] - block.offsets[i];
    }
  }
  return [this, run = Run(block, task_.runtime().scratch())]() mutable {
    runs_->runs.push_back(std::move(run));
  };
}

ReaderPtr EntrySorter::finish() {
  std::inclusive_scan(runs_->offsets.begin(), runs_->offsets.end(), runs_->offsets.begin());
  return std::move(runs_);
}

}  // namespace adata
