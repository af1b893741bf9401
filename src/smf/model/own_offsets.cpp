#include "smf/model/own_offsets.hpp"

#include <algorithm>
#include <numeric>

namespace adata::smf {

std::vector<Range> own_offsets(const Experiment& experiment, const Molecules::RowTest& eligible) {
  const auto region_of = [&](Index row) {
    const Block& block = experiment.group_of(row);
    return block.positions_of({0, block.columns.size()});
  };
  const auto read_of = [&](Index row) { return experiment.molecules.first_row(row); };
  std::vector<Index> rows(experiment.reads.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::erase_if(rows, std::not_fn(eligible));
  std::ranges::stable_sort(rows, {}, [&](Index row) {
    return std::tuple(read_of(row), region_of(row).begin, -region_of(row).end);
  });

  std::vector<Range> own(experiment.reads.size());
  for (Index previous = -1; const Index row : rows) {
    const Range region = region_of(row);
    const Range before =
        previous >= 0 && read_of(previous) == read_of(row) ? region_of(previous) : Range();
    if (region.end <= before.end) continue;
    own[row] = {0, region.size()};
    if (region.begin < before.end) {
      const Index middle = std::midpoint(region.begin, before.end);
      own[previous].end = middle - before.begin;
      own[row].begin = middle - region.begin;
    }
    previous = row;
  }
  return own;
}

}  // namespace adata::smf
