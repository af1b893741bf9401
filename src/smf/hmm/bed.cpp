#include "smf/hmm/bed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "adata/convert.hpp"
#include "adata/views.hpp"
#include "formats/format.hpp"
#include "io/input_file.hpp"
#include "model/columns.hpp"
#include "runtime/scratch.hpp"
#include "smf/experiment.hpp"
#include "smf/unsequenced.hpp"
#include "store/plain_output.hpp"

namespace adata::smf {
namespace {

Error unsound_features(const std::string& problem) {
  return {Code::Damaged, {{}, "uns/hmm_features"}, problem, "Run `adata smf hmm` again"};
}

/// Percent-encodes all but letters, digits and `punctuation`, and a first character that would make
/// a spreadsheet's formula or a comment.
std::string bed_text(std::string_view name, std::string_view punctuation) {
  const auto among = [](std::string_view set, char c) { return set.find(c) != set.npos; };
  std::string text;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       (among(punctuation, c) && !(text.empty() && among("=+-@#", c)));
    text += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text.empty() ? "." : text;
}

/// The chosen rows of uns.hmm_features.
class FeatureReader {
 public:
  FeatureReader(const Dataset& dataset, const BedJob& job)
      : table_(find_as<Table>(dataset.uns, "hmm_features")), merged_(job.merged) {
    if (table_ == nullptr) throw unsound_features("is missing");
    std::vector<std::string> known;
    for (const char* column : {"group", "feature_class"}) {
      const std::vector<std::string> names = read_texts(categorical(column).categories);
      known.insert(known.end(), names.begin(), names.end());
      if (const auto found = std::ranges::find(names, job.features); found != names.end()) {
        kinds_ = categorical(column).codes;
        kind_ = found - names.begin();
      }
    }
    if (!kinds_) {
      throw Error(Code::Missing, "has no features called " + job.features,
                  fmt::format("Give --features one of {}", fmt::join(known, ", ")));
    }
  }

  std::vector<std::string> read_names() const { return read_texts(categorical("read").categories); }

  /// Gives `visit` each read that has any, as its position in read_names().
  void for_each_read(Task& task,
                     const std::function<void(Index, const std::vector<Range>&)>& visit) const {
    constexpr Index kBlock = 1 << 18;
    const std::array columns{categorical("read").codes, kinds_, numbers("merged"), numbers("start"),
                             numbers("end")};
    Index read = -1;
    std::vector<Range> blocks;
    for (Index first = 0; first < table_->length(); first += kBlock) {
      task.check_cancelled();
      const Range rows{first, std::min(first + kBlock, table_->length())};
      std::array<Values, 5> values;
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = cast(columns[i]->read_rows(rows), DType::Int64);
      for (Index i = 0; i < rows.size(); ++i) {
        const auto cell = [&](std::size_t column) { return values[column].as<Index>()[i]; };
        if (cell(1) != kind_ || (cell(2) != 0) != merged_) continue;
        if (cell(0) != read && !blocks.empty()) visit(read, std::exchange(blocks, {}));
        read = cell(0);
        const Range block{cell(3), cell(4)};
        if (block.empty() || block.begin < (blocks.empty() ? 0 : blocks.back().end))
          throw unsound_features("has intervals that are empty or out of order");
        blocks.push_back(block);
      }
    }
    if (!blocks.empty()) visit(read, blocks);
  }

 private:
  const Categorical& categorical(const std::string& name) const {
    const auto* column = find_as<Categorical>(table_->columns, name);
    if (column == nullptr) throw unsound_features("lacks the categorical column " + name);
    return *column;
  }

  ArrayPtr numbers(const std::string& name) const {
    const auto* column = find_as<ArrayPtr>(table_->columns, name);
    if (column == nullptr || !is_real((*column)->dtype()))
      throw unsound_features("lacks the numeric column " + name);
    return *column;
  }

  const Table* table_;
  bool merged_;
  ArrayPtr kinds_;
  Index kind_ = 0;
};

std::string bed_line(const std::string& contig, const std::string& read, const std::string& strand,
                     const std::vector<Range>& blocks) {
  constexpr std::size_t kLongestName = 255;
  const Index start = blocks.front().begin;
  std::vector<Index> sizes;
  std::vector<Index> starts;
  for (const Range block : blocks) {
    sizes.push_back(block.size());
    starts.push_back(block.begin - start);
  }
  return fmt::format("{0}\t{1}\t{2}\t{3}\t0\t{4}\t{1}\t{2}\t0\t{5}\t{6}\t{7}\n", contig, start,
                     blocks.back().end, bed_text(read, "_.:/-").substr(0, kLongestName),
                     strand == "top"      ? '+'
                     : strand == "bottom" ? '-'
                                          : '.',
                     blocks.size(), fmt::join(sizes, ","), fmt::join(starts, ","));
}

/// Version 0.2.0 let features cross the gap between mates, which is given in offsets from `origin`.
std::vector<Range> sequenced_blocks(const std::vector<Range>& features, Range gap, Index origin) {
  std::vector<Range> blocks;
  for (const Range feature : features) {
    std::ranges::copy(sequenced_parts(feature, {origin + gap.begin, origin + gap.end}),
                      std::back_inserter(blocks));
  }
  return blocks;
}

struct BedLine {
  std::size_t group;
  Index start;
  /// It waits in scratch space to be sorted.
  Extent text;
};

}  // namespace

void write_bed(const BedJob& job, Destination output, Task& task) {
  check_exists(job.input);
  output.inputs = {job.input};
  output.check();
  std::vector<BedLine> lines;
  std::vector<std::string> contigs;
  within({job.input.string(), {}}, [&] {
    const Experiment experiment(open({job.input}, task), "hmm");
    const FeatureReader features(experiment.dataset, job);
    // A contig keeps all that SAM allows in its name, or no browser would find it.
    for (const ReadGroup& group : experiment.groups)
      contigs.push_back(bed_text(group.contig, "!#$%&*+./:;=?@^_|~-"));
    const std::vector<std::string> names = features.read_names();
    const std::vector<std::string> strands = experiment.texts("Strand");
    std::unordered_map<std::string, Index> rows;
    for (Index row = 0; std::string & name : read_texts(experiment.dataset.obs.index))
      rows.emplace(std::move(name), row++);

    const std::vector<Range> gaps = unsequenced_gaps(experiment, task);
    std::shared_ptr<Scratch::Space> space;
    std::uint64_t used = 0;
    features.for_each_read(task, [&](Index read, const std::vector<Range>& stored) {
      if (read < 0 || read >= std::ssize(names)) throw unsound_features("has rows without a read");
      // A subset of a file keeps the features of the reads that it dropped.
      const auto row = rows.find(names[read]);
      if (row == rows.end()) return;
      const std::size_t group = experiment.places[row->second].first;
      const std::vector<Range> blocks =
          sequenced_blocks(stored, gaps[row->second], experiment.groups[group].first_position);
      if (blocks.empty()) return;
      const std::string line = bed_line(contigs[group], names[read], strands[row->second], blocks);
      if (!space || line.size() > space->extent().size - used) {
        space = task.runtime().scratch().allocate(std::max(line.size(), kMiB));
        used = 0;
      }
      space->write(used, text_bytes(line));
      lines.push_back({group, blocks.front().begin, space->extent().part(used, line.size())});
      used += line.size();
    });
    if (lines.empty()) {
      throw Error(
          Code::NothingLeft,
          fmt::format("has no read with {}{} features", job.merged ? "merged " : "", job.features),
          "Choose others with --features, unless the hmm stage found only one state");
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
