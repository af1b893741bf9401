#include "smf/preprocess/embedding.hpp"

#include <algorithm>
#include <map>

#include "adata/ordered_queue.hpp"
#include "core/text.hpp"
#include "numeric/embedding/call_pca.hpp"
#include "numeric/embedding/umap.hpp"
#include "numeric/spread.hpp"
#include "runtime/progress.hpp"
#include "smf/model/group_notes.hpp"

namespace adata::smf {
namespace {

using numeric::Points;
using numeric::spread;

constexpr Index kLeastReads = 3;

/// Reads with one pattern would be each other's only neighbours, and drift off as an island. So
/// each pattern is laid out once.
struct DistinctPoints {
  Points points;
  /// For each of all points, its position among those.
  std::vector<Index> numbers;

  explicit DistinctPoints(const Points& all) : points(0, all.dimensions) {
    std::map<std::vector<float>, Index> seen;
    for (Index i = 0; i < all.count; ++i) {
      const auto [entry, is_new] = seen.try_emplace({all[i].begin(), all[i].end()}, points.count);
      numbers.push_back(entry->second);
      if (!is_new) continue;
      points.values.insert(points.values.end(), all[i].begin(), all[i].end());
      ++points.count;
    }
  }

  Points for_all(const Points& layout) const {
    Points all(std::ssize(numbers), layout.dimensions);
    for (Index i = 0; i < all.count; ++i) std::ranges::copy(layout[numbers[i]], all[i].begin());
    return all;
  }
};

/// Each group fills its own rows.
void place_reads(Embedding& all, const ReadGroup& group, std::span<const Index> reads,
                 const Points& components, const Points& layout) {
  for (Index i = 0; i < std::ssize(reads); ++i) {
    std::ranges::copy(components[i], all.components[group.rows[reads[i]]].begin());
    std::ranges::copy(layout[i], all.layout[group.rows[reads[i]]].begin());
  }
}

void embed_group(const ReadGroup& group, const numeric::BinaryCalls& calls,
                 const std::vector<Index>& reads, const std::vector<Index>& sites,
                 const numeric::UmapOptions& options, Embedding& out, const Task& task) {
  constexpr std::size_t kReadsAtOnce = 512;
  const auto [fitted, others] = spread(reads, kMostFittedReads);
  const numeric::BinaryCalls fitted_calls = calls.subset(fitted, sites);
  const numeric::CallPca pca(fitted_calls, out.components.dimensions);
  numeric::Random random(options.seed);
  Points points = pca.project(fitted_calls, random);
  const DistinctPoints distinct(points);
  const numeric::Umap umap(distinct.points, options);
  place_reads(out, group, fitted, points, distinct.for_all(umap.layout()));

  for (std::size_t first = 0; first < others.size(); first += kReadsAtOnce) {
    task.check_cancelled();
    const auto batch =
        std::span(others).subspan(first, std::min(kReadsAtOnce, others.size() - first));
    points = pca.project(calls.subset({batch.begin(), batch.end()}, sites), random);
    place_reads(out, group, batch, points, umap.place(points));
  }
}

}  // namespace

Embedding embed_reads(const Experiment& experiment, const std::vector<GroupCalls>& calls,
                      const RowFlags& used, SiteFlags sites, const EmbeddingOptions& options,
                      Task& task) {
  const Index rows = std::ssize(used);
  const numeric::UmapOptions umap{.neighbours = *options.neighbours,
                                  .seed = static_cast<std::uint64_t>(*options.seed)};
  Embedding out{{rows, *options.pcs}, {rows, 2}};
  std::ranges::fill(out.components.values, NAN);
  std::ranges::fill(out.layout.values, NAN);

  GroupNotes too_small(Note::Kind::Info, Code::TooLittleData);
  GroupNotes thinned(Note::Kind::Info, Code::Sampled);
  OrderedQueue queue(task);
  for (std::size_t i = 0; i < experiment.groups.size() && !options.no_umap; ++i) {
    const ReadGroup& group = experiment.groups[i];
    const std::vector<Index> valid = calls[i].valid_sites(sites);
    const std::vector<Index> chosen = spread(valid, kMostEmbeddedSites).chosen;
    std::vector<Index> reads;
    for (Index read = 0; read < std::ssize(group.rows); ++read) {
      const auto is_called = [&](Index site) { return calls[i].calls.at(read, site) != 0; };
      if (used[group.rows[read]] != 0 && std::ranges::any_of(chosen, is_called))
        reads.push_back(read);
    }
    if (std::ssize(reads) < kLeastReads) {
      too_small.add(group.name, "is not embedded, as it has under 3 usable reads or no valid site");
      continue;
    }
    if (std::ssize(valid) > kMostEmbeddedSites)
      thinned.add(group.name,
                  "is embedded on 4,096 evenly spread sites of " + with_commas(std::ssize(valid)));
    queue.submit([&, i, reads, chosen]() -> OrderedQueue::Finish {
      embed_group(experiment.groups[i], calls[i].calls, reads, chosen, umap, out, task);
      return [&, i] {
        task.progress().step_reached(static_cast<double>(i + 1) /
                                     static_cast<double>(experiment.groups.size()));
      };
    });
  }
  queue.drain();
  too_small.put_into(task.summary());
  thinned.put_into(task.summary());
  return out;
}

}  // namespace adata::smf
