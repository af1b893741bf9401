#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "adata/smf.hpp"
#include "formats/format.hpp"
#include "io/file_name.hpp"
#include "io/input_file.hpp"
#include "model/columns.hpp"
#include "runtime/scratch.hpp"
#include "smf/hmm/read_intervals.hpp"
#include "smf/layout/bed_text.hpp"
#include "smf/layout/experiment.hpp"
#include "smf/layout/features.hpp"
#include "smf/layout/molecules.hpp"
#include "store/plain_output.hpp"

namespace adata::smf {
namespace {

/// Gives `visit` each read that has any of the chosen features, and their positions.
void for_each_read_with(const layout::StoredFeatures& features, const BedRequest& request,
                        const Experiment& experiment, Task& task,
                        const std::function<void(Index row, const std::vector<Range>&)>& visit) {
  std::vector<std::string> known = features.groups();
  std::ranges::copy(features.classes(), std::back_inserter(known));
  if (std::ranges::count(known, request.features) == 0) {
    throw Error(Code::Missing, "has no features called " + request.features,
                fmt::format("Give [[features]] one of {}", fmt::join(known, ", ")));
  }
  ReadIntervals reads(experiment, visit);
  Index row = -1;
  std::vector<Range> blocks;
  features.for_each(task, [&](const Feature& one) {
    if (one.merged != request.merged || (features.classes()[one.size_class] != request.features &&
                                         name_of(one.group) != request.features))
      return;
    if (one.row != row && !blocks.empty()) reads.add(row, std::exchange(blocks, {}));
    row = one.row;
    const Range block = experiment.group_of(row).positions_of(one.offsets());
    if (!blocks.empty() && block.begin < blocks.back().end)
      throw features.unsound("has intervals that are out of order");
    blocks.push_back(block);
  });
  if (!blocks.empty()) reads.add(row, blocks);
  reads.finish();
}

std::string bed_line(const std::string& contig, const std::string& read, Strand strand,
                     const std::vector<Range>& blocks) {
  const Index start = blocks.front().begin;
  std::vector<Index> sizes;
  std::vector<Index> starts;
  for (const Range block : blocks) {
    sizes.push_back(block.size());
    starts.push_back(block.begin - start);
  }
  return fmt::format("{0}\t{1}\t{2}\t{3}\t0\t{4}\t{1}\t{2}\t0\t{5}\t{6}\t{7}\n", contig, start,
                     blocks.back().end, layout::bed_name(read),
                     strand == Strand::Top      ? '+'
                     : strand == Strand::Bottom ? '-'
                                                : '.',
                     blocks.size(), fmt::join(sizes, ","), fmt::join(starts, ","));
}

struct BedLine {
  std::size_t group;
  Index start;
  /// It waits in scratch space to be sorted.
  Extent text;
};

}  // namespace

void write_bed(const BedRequest& request, Task& task) {
  check_exists(request.input);
  const Destination output = destination_of(request.output, request.input);
  output.check();
  if (const std::string extension = SplitName(request.output.path).kind();
      extension != ".bed" && extension != ".bed12")
    throw UsageError({request.output.path.string(), {}}, "is not the name of a BED file",
                     "End it in .bed or .bed.gz. For bigWig or bedGraph, use `adata smf pileup`");
  std::vector<BedLine> lines;
  std::vector<std::string> contigs;
  within({request.input.string(), {}}, [&] {
    const Dataset dataset = open({request.input}, task);
    layout::check_stage(dataset, "hmm");
    const auto experiment = layout::read_located_experiment(dataset, task);
    const auto features = layout::StoredFeatures::find(dataset, *experiment, task.summary());
    if (!features)
      throw Error(Code::Missing, "has no table of features", "Run `adata smf hmm` again");
    for (const ReadGroup& group : experiment->groups)
      contigs.push_back(layout::bed_contig(group.contig));
    const std::vector<std::string> names = read_texts(experiment->annotations.index);

    std::shared_ptr<Scratch::Space> space;
    std::uint64_t used = 0;
    for_each_read_with(
        *features, request, *experiment, task, [&](Index row, const std::vector<Range>& blocks) {
          const std::size_t group = experiment->reads[row].group;
          const std::string name =
              layout::read_name(names[row], experiment->groups[group].reference);
          const std::string line =
              bed_line(contigs[group], name, experiment->groups[group].strand, blocks);
          if (!space || line.size() > space->extent().size - used) {
            space = task.runtime().scratch().allocate(std::max(line.size(), kMiB));
            used = 0;
          }
          space->write(used, text_bytes(line));
          lines.push_back({group, blocks.front().begin, space->extent().part(used, line.size())});
          used += line.size();
        });
    if (lines.empty()) {
      throw Error(Code::NothingLeft,
                  fmt::format("has no read with {}{} features", request.merged ? "merged " : "",
                              request.features),
                  "Choose others with [[features]], unless the hmm stage found only one state");
    }
  });

  std::ranges::stable_sort(
      lines, {}, [&](const BedLine& line) { return std::tie(contigs[line.group], line.start); });
  const auto copy_lines = [&](const ByteSink& sink) {
    for (const BedLine& line : lines) sink(as_text(line.text.read_all()));
  };
  save_bytes(output, copy_lines, task);
  task.summary().count("reads", std::ssize(lines));
}

}  // namespace adata::smf
