#include "smf/model/experiment.hpp"

#include <algorithm>
#include <map>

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
    if (boxes.empty() || boxes.back().start[1] != columns.begin ||
        boxes.back().count[1] != columns.size())
      boxes.push_back({{row, columns.begin}, {0, columns.size()}});
    ++boxes.back().count[0];
  }
  return boxes;
}

void Experiment::for_each_slab(const Array& matrix, Task& task,
                               const std::function<void(const Box&, const Values&)>& visit) const {
  constexpr Index kValuesPerJob = Index{1} << 19;
  const auto affordable = static_cast<Index>(task.runtime().slab_bytes() / sizeof(float));
  const Index band = matrix.grain()[0];
  std::vector<Box> slabs;
  // A slab ends between two bands of chunks if it can, so that none is decoded twice.
  const auto has_room = [&](const Box& slab, Index row, Range columns) {
    const Index values = (slab.count[0] + 1) * std::max(slab.count[1], columns.size());
    return slab.start[1] == columns.begin && values <= affordable &&
           (values <= kValuesPerJob || row % band != 0);
  };
  for (Index row = 0; row < std::ssize(reads); ++row) {
    const Range columns = group_of(row).columns;
    if (slabs.empty() || !has_room(slabs.back(), row, columns))
      slabs.push_back({{row, columns.begin}, {0, 0}});
    ++slabs.back().count[0];
    slabs.back().count[1] = std::max(slabs.back().count[1], columns.size());
  }
  in_parallel(slabs.size(), task, [&](std::size_t i) { visit(slabs[i], matrix.read(slabs[i])); });
}

std::vector<Cohort> cohorts_of(const Preprocessed& experiment) {
  std::map<std::pair<std::string, std::size_t>, std::vector<Index>> rows;
  for (Index row = 0; row < std::ssize(experiment.reads); ++row) {
    if (experiment.used[row] == 1)
      rows[{experiment.cohort_samples[row], experiment.reads[row].group}].push_back(row);
  }
  std::vector<Cohort> cohorts;
  cohorts.reserve(rows.size());
  for (auto& [key, members] : rows)
    cohorts.push_back(
        {{key.first, experiment.groups[key.second].name}, key.second, std::move(members)});
  return cohorts;
}

}  // namespace adata::smf
