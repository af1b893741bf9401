#include <algorithm>

#include "adata/smf.hpp"
#include "core/text.hpp"
#include "io/file_name.hpp"
#include "io/staged_output.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/progress.hpp"
#include "smf/input/alignment_paths.hpp"
#include "smf/model/experiment.hpp"
#include "smf/pileup/piled.hpp"
#include "smf/stream/source.hpp"

namespace adata::smf {
namespace {

constexpr const char* kDepthPart = "depth";

bool names_bigwig(const Path& output) {
  const SplitName name(output);
  const std::string kind = name.kind();
  if (kind == ".bedgraph" || kind == ".bg" || kind == ".bdg") return false;
  if ((kind == ".bw" || kind == ".bigwig") && !name.is_gzipped()) return true;
  throw UsageError({output.string(), {}}, "is not the name of a track",
                   "End it in .bw, .bedgraph or .bedgraph.gz");
}

struct WindowRuns {
  std::vector<TrackRun> shares;
  std::vector<TrackRun> depths;
};

void extend(std::vector<TrackRun>& runs, Index position, float value) {
  const auto base = static_cast<std::uint32_t>(position);
  if (runs.empty() || runs.back().end != base || runs.back().value != value)
    runs.push_back({base, base, value});
  ++runs.back().end;
}

class TrackWriter {
 public:
  TrackWriter(const Piled& piled, const StreamRequest& request, const std::vector<Path>& inputs,
              Task& task)
      : piled_(piled), request_(request), inputs_(inputs), task_(task) {
    for (const Region& region : piled.regions)
      regions_[piled.contig_number(region.contig)].push_back(region.span);
    for (auto& entry : regions_) entry.second = numeric::united(std::move(entry.second));
  }

  /// False, with nothing staged, if no position has a value.
  bool write(std::optional<std::size_t> track, const Path& path) {
    std::vector<TrackPlace> windows = piled_.counts.windows(track);
    const auto has_values = [&](TrackPlace place) { return !runs_in(place, track).shares.empty(); };
    windows.erase(windows.begin(), std::ranges::find_if(windows, has_values));
    if (windows.empty()) return false;
    task_.progress().begin_step(path.filename(), 1);
    within({path.string(), {}}, [&] {
      const auto shares = create(path);
      const auto depths = create(SplitName(path).with(kDepthPart));
      OrderedQueue queue(task_);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        queue.submit([&, place = windows[i]]() -> OrderedQueue::Finish {
          const WindowRuns runs = runs_in(place, track);
          return [first = shares->add(place.contig, runs.shares),
                  second = depths->add(place.contig, runs.depths)] {
            first();
            second();
          };
        });
        task_.progress().step_reached(static_cast<double>(i) / static_cast<double>(windows.size()));
      }
      queue.drain();
      shares->finish();
      depths->finish();
    });
    return true;
  }

  std::vector<Path> commit() {
    outputs_.commit(&task_);
    return written_;
  }

 private:
  std::unique_ptr<TrackFile> create(const Path& path) {
    const Path& staged = outputs_.add({path, request_.output.overwrite, false, inputs_}).path();
    written_.push_back(path);
    return names_bigwig(path)
               ? create_bigwig(staged, piled_.contigs, task_)
               : create_bedgraph(staged, piled_.contigs, SplitName(path).is_gzipped());
  }

  /// Beyond the regions, only some of the molecules were read.
  numeric::Intervals wanted_in(std::size_t contig, Range window) const {
    if (regions_.empty()) return {window};
    const auto own = regions_.find(contig);
    if (own == regions_.end()) return {};
    return numeric::intersection(
        {std::ranges::upper_bound(own->second, window.begin, {}, &Range::end),
         std::ranges::lower_bound(own->second, window.end, {}, &Range::begin)},
        {window});
  }

  WindowRuns runs_in(TrackPlace place, std::optional<std::size_t> track) const {
    // Where a few reads have a misread base, they alone have a call.
    constexpr Index kMostSpanningPerCall = 20;
    const Index first = place.window * kTrackWindow;
    const Range window{first, std::min(first + kTrackWindow, piled_.contigs[place.contig].second)};
    if (window.empty()) return {};
    const std::vector<BaseCounts> counts = piled_.counts.counts(place, track, window.size());
    WindowRuns runs;
    for (const Range wanted : wanted_in(place.contig, window)) {
      for (Index position = wanted.begin; position < wanted.end; ++position) {
        const auto [having, depth, spanning] = counts[position - first];
        if (depth < request_.options.pileup.min_depth || spanning > kMostSpanningPerCall * depth)
          continue;
        extend(runs.shares, position, static_cast<float>(having) / static_cast<float>(depth));
        extend(runs.depths, position, static_cast<float>(depth));
      }
    }
    return runs;
  }

  const Piled& piled_;
  const StreamRequest& request_;
  const std::vector<Path>& inputs_;
  Task& task_;
  std::map<std::size_t, numeric::Intervals> regions_;
  StagedOutputs outputs_;
  std::vector<Path> written_;
};

bool is_stage_file(const Path& input) {
  if (std::error_code absent; !std::filesystem::is_directory(input, absent))
    return !holds_alignments(input);
  return std::ranges::any_of(std::array{".zgroup", "zarr.json"}, [&](const char* name) {
    std::error_code absent;
    return std::filesystem::exists(input / name, absent);
  });
}

std::vector<Path> write_tracks(const Piled& piled, const StreamRequest& request,
                               const std::vector<Path>& inputs, Task& task) {
  TrackWriter writer(piled, request, inputs, task);
  task.progress().expect(static_cast<double>(piled.tracks.size() + 1));
  if (!writer.write(std::nullopt, request.output.path))
    throw NothingToAnalyse({request.inputs.front().string(), {}}, "no position has a value",
                           "Check [[regions]], [[sites]] and [[min_depth]]");
  FileNames names;
  names.next(kDepthPart);
  std::vector<std::string> empty;
  for (const auto& [value, track] : piled.tracks) {
    if (!writer.write(track, SplitName(request.output.path).with(names.next(value))))
      empty.push_back(value);
  }
  if (!empty.empty())
    task.summary().warn(
        Code::Missing, "[[by]]",
        "no position has a value, and so there is no track, for " + list_names(empty));
  task.inputs().check();
  return writer.commit();
}

}  // namespace

std::vector<Path> write_pileup(StreamRequest request, Task& task) {
  check(request.options);
  names_bigwig(request.output.path);
  if (request.inputs.empty())
    throw UsageError("no input was given", "Name a called BAM file, or an hmm stage");
  std::ranges::for_each(request.inputs, check_exists);
  const bool of_stages = std::ranges::any_of(request.inputs, is_stage_file);
  if (!of_stages) request.inputs = alignment_paths(request.inputs);
  const std::vector<Path> inputs = with_files_named_by(request.options, request.inputs);
  for (const Path& path : {request.output.path, SplitName(request.output.path).with(kDepthPart)})
    Destination{path, request.output.overwrite, false, inputs}.check();
  task.summary().state(
      "feature",
      std::string(kTrackFeatureNames.at(static_cast<std::size_t>(request.options.pileup.feature))));
  return task.inputs().explaining([&] {
    return write_tracks(
        (of_stages ? pile_stages : pile_alignments)(request.inputs, request.options, task), request,
        inputs, task);
  });
}

}  // namespace adata::smf
