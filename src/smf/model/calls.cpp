#include "smf/model/calls.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata::smf {

std::vector<SiteCalls> calls_at(const Preprocessed& experiment, SiteFlags wanted, Task& task) {
  std::vector<SiteCalls> groups;
  for (const ReadGroup& group : experiment.groups) {
    const std::vector<Index> offsets = group.sites_of(wanted);
    groups.push_back({offsets, {std::ssize(group.rows), std::ssize(offsets)}});
  }
  const auto add = [&](Index row, std::span<const std::int8_t> signs) {
    const Index read = experiment.reads[row].number;
    auto& [offsets, calls] = groups[experiment.reads[row].group];
    for (Index site = 0; site < std::ssize(offsets); ++site)
      calls.set(read, site, signs[offsets[site]]);
  };
  experiment.for_each_read<std::int8_t>(*experiment.signs, task, add);
  return groups;
}

NothingToAnalyse no_calls_at(const std::vector<SiteType>& types, const std::string& option) {
  return NothingToAnalyse("no read has a call at a site of type " + names_of(types),
                          "Choose others with [[" + option + "]]");
}

ArrayPtr binary_calls(const ArrayPtr& calls, float threshold) {
  return mapped(calls, DType::Int8, [threshold](const Values& values) {
    Values signs(DType::Int8, values.size());
    std::ranges::transform(values.as<float>(), signs.as<std::int8_t>().begin(),
                           [threshold](float value) {
                             return static_cast<std::int8_t>(binary_call(value, threshold));
                           });
    return signs;
  });
}

}  // namespace adata::smf
