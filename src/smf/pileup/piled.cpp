#include "smf/pileup/piled.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::smf {

Piled::Piled(const Named<Index>& lengths, const Options& options, const Task& task) {
  for (const auto& [name, length] : lengths) contigs.emplace_back(name, length);
  std::ranges::sort(contigs);
  if (!options.raw.regions.empty()) regions = named_regions(options.raw.regions, lengths, task);
}

std::size_t Piled::contig_number(const std::string& name) const {
  return std::ranges::lower_bound(contigs, name, {}, &TrackContigs::value_type::first) -
         contigs.begin();
}

std::vector<std::size_t> Piled::tracks_of(const Table& labels, const std::string& by) {
  // Each has two files, whose locks stay open until all are written.
  constexpr std::size_t kMostTracks = 400;
  if (by.empty()) return std::vector<std::size_t>(labels.length());
  const std::vector<std::string> names = labels.columns.names();
  const auto column = labels.columns.contains(by)
                          ? std::ranges::find(names, by)
                          : std::ranges::find(names, lower_case(by), lower_case);
  if (column == names.end())
    throw Error(Code::Missing, "no read has a label or a tag called " + by,
                "Give [[by]] Sample, Barcode, a column of the sample sheet, or a tag such as HP");
  // A value such as 1 says little in a file's name.
  const std::string prefix = column->size() == 2 ? *column : "";
  std::vector<std::size_t> numbers;
  for (const std::string& value : read_texts(*labels.columns.find(*column)))
    numbers.push_back(
        tracks.try_emplace(prefix + (value.empty() ? "none" : value), tracks.size()).first->second);
  if (tracks.size() > kMostTracks)
    throw Error(Code::Limit, by + " has more than the limit of 400 values",
                "Give [[by]] a column of labels");
  return numbers;
}

}  // namespace adata::smf
