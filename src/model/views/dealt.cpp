#include "model/views/dealt.hpp"

#include <numeric>

#include "adata/views.hpp"
#include "model/views/list_reader.hpp"
#include "model/views/spilled.hpp"
#include "model/views/stacked.hpp"
#include "runtime/scratch.hpp"

namespace adata {
namespace {

/// The entries of one block in scratch space, group after group, and otherwise in their order.
struct Pile {
  std::vector<Index> starts;
  Extent lines;
  Extent indices;
  Extent values;
};

class Dealer {
 public:
  Dealer(const Selection& order, const std::vector<Range>& groups)
      : groups_(std::ssize(groups)), places_(order.source_length(), {groups_, 0}) {
    for (Index group = 0; group < groups_; ++group) {
      for (std::int32_t i = 0; i < groups[group].size(); ++i)
        places_[order[groups[group].begin + i]] = {group, i};
    }
  }

  std::vector<Pile> deal(const SparseMatrix& matrix, Task& task) const {
    std::vector<Pile> piles;
    // A pile and its order take about three times the room of a block.
    scan(*matrix.open(task), matrix.lines(), task,
         [&](const SparseBlock& block) {
           return [&piles, pile = pile_of(block, task.runtime().scratch())]() mutable {
             piles.push_back(std::move(pile));
           };
         },
         {.slab_bytes = task.runtime().slab_bytes() / 2});
    return piles;
  }

 private:
  struct Place {
    /// One past the last group for a position that none has.
    Index group;
    std::int32_t index;
  };

  Pile pile_of(const SparseBlock& block, Scratch& scratch) const {
    std::vector<Index> starts(groups_ + 1);
    for (const std::int32_t index : block.indices) ++starts[places_[index].group];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});

    std::vector<Index> next = starts;
    std::vector<std::int64_t> sources(block.entries());
    Buffer<std::int32_t> lines(block.entries());
    Buffer<std::int32_t> indices(block.entries());
    for (Index line = 0; line < block.lines.size(); ++line) {
      for (Index entry = block.offsets[line]; entry < block.offsets[line + 1]; ++entry) {
        const Place place = places_[block.indices[entry]];
        const Index at = next[place.group]++;
        sources[at] = entry;
        lines[at] = static_cast<std::int32_t>(block.lines.begin + line);
        indices[at] = place.index;
      }
    }
    return {std::move(starts), scratch.keep(std::as_bytes(std::span(lines))),
            scratch.keep(std::as_bytes(std::span(indices))),
            scratch.keep(gather(block.values, sources).bytes())};
  }

  Index groups_;
  std::vector<Place> places_;
};

/// One group's share of every pile.
ReaderPtr hand_of(const std::vector<Pile>& piles, std::size_t group, const SparseMatrix& matrix) {
  const auto share_of = [&](Extent Pile::*list, DType dtype) {
    std::vector<ArrayPtr> parts{in_memory(Values(dtype, 0))};
    for (const Pile& pile : piles) {
      const Range own{pile.starts[group], pile.starts[group + 1]};
      const std::size_t width = size_of(dtype);
      parts.push_back(
          array_in((pile.*list).part(own.begin * width, own.size() * width), dtype, {own.size()}));
    }
    return stacked(std::move(parts));
  };
  std::vector<std::int64_t> offsets(matrix.lines() + 1);
  for_each_block(*share_of(&Pile::lines, DType::Int32), [&](Range, const Values& lines) {
    for (const std::int32_t line : lines.as<std::int32_t>()) ++offsets[line + 1];
  });
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  return std::make_shared<ListReader>(std::move(offsets), share_of(&Pile::indices, DType::Int32),
                                      share_of(&Pile::values, matrix.dtype()));
}

}  // namespace

std::vector<SparsePtr> dealt(const SparsePtr& matrix, const Selection& order,
                             const std::vector<Range>& groups) {
  const auto piles = std::make_shared<Once<std::vector<Pile>>>();
  const auto ranges = std::make_shared<const std::vector<Range>>(groups);
  std::vector<SparsePtr> parts;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Shape shape = matrix->shape();
    shape[matrix->major() == Axis::Rows ? 1 : 0] = groups[group].size();
    parts.push_back(
        sparse_view(matrix->dtype(), shape, matrix->major(), std::nullopt, [=](Task& task) {
          const auto deal = [&] { return Dealer(order, *ranges).deal(*matrix, task); };
          return hand_of(piles->get(deal), group, *matrix);
        }));
  }
  return parts;
}

}  // namespace adata
