#include "model/views/list_reader.hpp"

#include <algorithm>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "model/algorithms/entries.hpp"
#include "model/views/spilled.hpp"
#include "model/views/stacked.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

/// Stretches of a list, and where each starts once they are joined.
struct Runs {
  std::vector<Range> sources;
  std::vector<Index> starts{0};

  void add(Range source) {
    if (source.empty()) return;
    if (sources.empty() || sources.back().end != source.begin) {
      sources.push_back({source.begin, source.begin});
      starts.push_back(starts.back());
    }
    sources.back().end = source.end;
    starts.back() += source.size();
  }

  /// How many of the joined items lie, on average, in a few grains of the list.
  Index grain_over(const Array& list) const {
    constexpr Index kGrains = 8;
    const Index grain = list.grain()[0];
    if (grain == 1 || sources.empty()) return 1;
    Index touched = 0;
    Index next = 0;
    for (const Range& source : sources) {
      const Index first = std::max(source.begin / grain, next);
      next = ceil_div(source.end, grain);
      touched += next - first;
    }
    return kGrains * ceil_div(starts.back(), touched);
  }
};

class JoinedRuns : public Array {
 public:
  JoinedRuns(const ArrayPtr& list, const std::shared_ptr<const Runs>& runs)
      : Array(list->dtype(), {runs->starts.back()}, {runs->grain_over(*list)}),
        list_(list),
        runs_(runs) {}

 private:
  Values values_in(const Box& box) const override {
    Values values(dtype(), box.count[0]);
    write_values_in(box, values.bytes());
    return values;
  }

  void write_values_in(const Box& box, ByteSpan out) const override {
    const std::size_t width = size_of(dtype());
    const std::vector<Range> parts = parts_in(box.along(0));
    Bytes held;
    Range piece;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (Range rest = parts[i]; !rest.empty();) {
        bool in_place = false;
        if (rest.begin < piece.begin || rest.begin >= piece.end) {
          piece = piece_for(rest, std::span(parts).subspan(i + 1));
          in_place = piece.begin == rest.begin && piece.end <= rest.end;
          held.clear();
          if (!in_place) held.resize(piece.size() * width);
          list_->read_into(rows_of(list_->shape(), piece),
                           in_place ? out.first(piece.size() * width) : ByteSpan(held));
        }
        const Index count = std::min(rest.end, piece.end) - rest.begin;
        if (in_place) {
          piece = {};
        } else {
          std::memcpy(out.data(), &held[(rest.begin - piece.begin) * width], count * width);
        }
        out = out.subspan(count * width);
        rest.begin += count;
      }
    }
  }

  /// The stretches of the list that make up a part of the result.
  std::vector<Range> parts_in(Range wanted) const {
    const std::vector<Index>& starts = runs_->starts;
    std::vector<Range> parts;
    for (auto run = std::ranges::upper_bound(starts, wanted.begin) - starts.begin() - 1;
         !wanted.empty(); ++run) {
      const Index shift = runs_->sources[run].begin - starts[run];
      const Index end = std::min(starts[run + 1], wanted.end);
      parts.push_back({wanted.begin + shift, end + shift});
      wanted.begin = end;
    }
    return parts;
  }

  /// Whole grains from the start of `first` on, as far as later parts follow closely.
  Range piece_for(Range first, std::span<const Range> later) const {
    constexpr Index kLongPiece = 1 << 16;
    constexpr Index kGapWorthReading = 1 << 10;
    const Index grain = list_->grain()[0];
    const Index begin = first.begin / grain * grain;
    const Index limit = std::min(round_up(begin + kLongPiece, grain), list_->length());
    Index end = first.end;
    for (const Range& next : later) {
      if (next.begin < end || next.begin >= std::min(end + kGapWorthReading, limit)) break;
      end = next.end;
    }
    return {begin, std::min(round_up(end, grain), limit)};
  }

  ArrayPtr list_;
  std::shared_ptr<const Runs> runs_;
};

/// The entries at a few ascending indices. It reads every index, but only their values.
class FewIndices : public SparseReader {
 public:
  FewIndices(std::shared_ptr<const ListReader> lists, const Selection& wanted)
      : lists_(std::move(lists)),
        new_index_(
            std::make_shared<std::vector<std::int32_t>>(wanted.source_length(), Selection::kGap)) {
    for (std::int32_t i = 0; i < wanted.size(); ++i) (*new_index_)[wanted[i]] = i;
  }

  Range slab_from(Index begin, std::size_t bytes) const override {
    return lists_->slab_from(begin, bytes);
  }

  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    const std::vector<std::int64_t>& offsets = lists_->offsets();
    SparseBlock block{lines};
    const auto found = std::make_shared<Runs>();
    const auto end_lines_up_to = [&](Index entry) {
      for (Index line = lines.begin + std::ssize(block.offsets);
           line <= lines.end && offsets[line] <= entry; ++line)
        block.offsets.push_back(std::ssize(block.indices));
    };
    for_each_wanted({offsets[lines.begin], offsets[lines.end]},
                    [&](Index entry, std::int32_t index) {
                      end_lines_up_to(entry);
                      block.indices.push_back(index);
                      found->add({entry, entry + 1});
                    });
    end_lines_up_to(offsets[lines.end]);
    block.values = JoinedRuns(lists_->values(), found).read_all();
    return block;
  }

  ReaderPtr with_lines(const Selection& lines) const override {
    const auto fewer = std::make_shared<FewIndices>(*this);
    fewer->lists_ = std::static_pointer_cast<const ListReader>(lists_->with_lines(lines));
    return fewer->lists_ ? fewer : nullptr;
  }

 private:
  template <class Visit>
  void for_each_wanted(Range entries, Visit visit) const {
    const Array& list = *lists_->indices();
    const Index step = round_up(Index{1} << 16, list.grain()[0]);
    const std::int32_t* new_index = new_index_->data();
    Buffer<std::int32_t> indices;
    while (!entries.empty()) {
      const Range piece{entries.begin, std::min((entries.begin / step + 1) * step, entries.end)};
      // Padded with copies of the last, so that it can be tested in whole groups.
      constexpr Index kGroup = 8;
      indices.clear();
      indices.resize(round_up(piece.size(), kGroup));
      list.read_into(rows_of(list.shape(), piece),
                     std::as_writable_bytes(std::span(indices).first(piece.size())));
      std::fill(indices.begin() + piece.size(), indices.end(), indices[piece.size() - 1]);
      for (Index first = 0; first < piece.size(); first += kGroup) {
        std::int32_t all = Selection::kGap;
        for (Index i = first; i < first + kGroup; ++i) all &= new_index[indices[i]];
        if (all == Selection::kGap) continue;
        for (Index i = first; i < std::min(first + kGroup, piece.size()); ++i) {
          if (const std::int32_t index = new_index[indices[i]]; index != Selection::kGap)
            visit(piece.begin + i, index);
        }
      }
      entries.begin = piece.end;
    }
  }

  std::shared_ptr<const ListReader> lists_;
  std::shared_ptr<std::vector<std::int32_t>> new_index_;
};

}  // namespace

ReaderPtr ListReader::spill(const SparseReader& source, Index lines, DType dtype, Task& task) {
  std::vector<std::int64_t> offsets{0};
  std::vector<ArrayPtr> indices{in_memory(Values(DType::Int32, 0))};
  std::vector<ArrayPtr> values{in_memory(Values(dtype, 0))};
  scan(source, lines, task, [&](SparseBlock block) {
    const auto kept = [&](ByteView bytes, DType type) {
      return array_in(task.runtime().scratch().keep(bytes), type, {block.entries()});
    };
    const ArrayPtr own_indices = kept(std::as_bytes(std::span(block.indices)), DType::Int32);
    const ArrayPtr own_values = kept(block.values.bytes(), dtype);
    return [&, own_indices, own_values, own_offsets = std::move(block.offsets)] {
      append_offsets(offsets, own_offsets);
      indices.push_back(own_indices);
      values.push_back(own_values);
    };
  });
  return std::make_shared<ListReader>(std::move(offsets), stacked(std::move(indices)),
                                      stacked(std::move(values)));
}

Range ListReader::slab_from(Index begin, std::size_t bytes) const {
  return slab_by_offsets(offsets_, begin, (values_ ? values_ : indices_)->dtype(),
                         std::min(bytes, most_slab_bytes_));
}

SparseBlock ListReader::read(Range lines, std::size_t /*bytes*/) const {
  const Range entries{offsets_[lines.begin], offsets_[lines.end]};
  SparseBlock block{lines,
                    {0},
                    Buffer<std::int32_t>(entries.size()),
                    values_ ? values_->read_rows(entries) : Values()};
  indices_->read_into(rows_of(indices_->shape(), entries),
                      std::as_writable_bytes(std::span(block.indices)));
  append_offsets(block.offsets, std::span(offsets_).subspan(lines.begin, lines.size() + 1));
  return block;
}

ReaderPtr ListReader::with_lines(const Selection& lines) const {
  const bool in_chunks = indices_->grain()[0] > 1 || values_->grain()[0] > 1;
  if (in_chunks && !lines.ascends()) return nullptr;
  const auto runs = std::make_shared<Runs>();
  std::vector<std::int64_t> offsets(lines.size() + 1);
  for (Index i = 0; i < lines.size(); ++i) {
    if (lines[i] != Selection::kGap) runs->add({offsets_[lines[i]], offsets_[lines[i] + 1]});
    offsets[i + 1] = runs->starts.back();
  }
  const auto reader =
      std::make_shared<ListReader>(std::move(offsets), std::make_shared<JoinedRuns>(indices_, runs),
                                   std::make_shared<JoinedRuns>(values_, runs));
  if (in_chunks) {
    reader->most_slab_bytes_ =
        std::max(reader->indices_->grain()[0] * Entries::bytes_each(values_->dtype()), 256 * kKiB);
  }
  return reader;
}

ReaderPtr ListReader::with_indices(const Selection& indices) const {
  constexpr Index kFewInOne = 128;
  if (indices.size() * kFewInOne > indices.source_length()) return nullptr;
  return std::make_shared<FewIndices>(shared_from_this(), indices);
}

}  // namespace adata
