#include "smf/model/experiment.hpp"

#include <algorithm>

#include "model/columns.hpp"
#include "smf/model/in_parallel.hpp"

namespace adata::smf {
namespace {

const Element& column_in(const Table& obs, const std::string& name) {
  if (const Element* column = obs.columns.find(name)) return *column;
  throw Error(Code::Missing, {{}, "obs"}, "has no column " + name, "Run `adata smf raw` again");
}

}  // namespace

std::vector<SiteFlags> ReadGroup::called_sites() const {
  std::vector<SiteFlags> sites = own_sites;
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] |= opposite_sites[i] & both_strands;
  return sites;
}

std::vector<Index> ReadGroup::sites_of(SiteFlags wanted) const {
  const std::vector<SiteFlags> sites = called_sites();
  std::vector<Index> offsets;
  for (Index i = 0; i < std::ssize(sites); ++i) {
    if ((sites[i] & wanted) != 0) offsets.push_back(i);
  }
  return offsets;
}

std::vector<Range> sequenced_parts(Range span, Range gap) {
  std::vector<Range> parts{span};
  if (!gap.empty())
    parts = {{span.begin, std::min(span.end, gap.begin)},
             {std::max(span.begin, gap.end), span.end}};
  std::erase_if(parts, std::mem_fn(&Range::empty));
  return parts;
}

std::vector<double> Experiment::numbers(const std::string& annotation) const {
  const Values values =
      cast(as_plain_array(column_in(annotations, annotation))->read_all(), DType::Float64);
  return {values.as<double>().begin(), values.as<double>().end()};
}

std::vector<std::string> Experiment::texts(const std::string& annotation) const {
  return read_texts(column_in(annotations, annotation));
}

std::vector<Box> Experiment::occupied() const {
  std::vector<Box> boxes;
  for (Index row = 0; row < std::ssize(reads); ++row) {
    const Range columns = group_of(row).columns;
    if (boxes.empty() || boxes.back().start[1] != columns.begin)
      boxes.push_back({{row, columns.begin}, {0, columns.size()}});
    ++boxes.back().count[0];
  }
  return boxes;
}

void Experiment::for_each_slab(const Array& matrix, Task& task,
                               const std::function<void(const Box&, const Values&)>& visit) const {
  constexpr Index kValuesPerJob = Index{1} << 19;
  std::vector<Box> slabs;
  for (const Box& run : occupied()) {
    const Index width = run.count[1];
    const Index affordable =
        std::max<Index>(static_cast<Index>(task.runtime().slab_bytes() / sizeof(float)) / width, 1);
    const Index step = std::min(
        round_up(std::max<Index>(kValuesPerJob / width, 1), matrix.grain()[0]), affordable);
    for_each_cell(run, {step, x->shape()[1]},
                  [&](const Box& cell) { slabs.push_back(intersect(cell, run)); });
  }
  in_parallel(slabs.size(), task, [&](std::size_t i) { visit(slabs[i], matrix.read(slabs[i])); });
}

}  // namespace adata::smf
