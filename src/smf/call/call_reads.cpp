#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "adata/smf.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/progress.hpp"
#include "smf/call/bam_output.hpp"
#include "smf/layout/chromatin_tags.hpp"
#include "smf/stream/batches.hpp"
#include "smf/stream/decoded_batch.hpp"

namespace adata::smf {
namespace {

/// What the first pass must find out before anything is written.
class Inspection {
 public:
  explicit Inspection(const Source& source) : source_(source) {}

  void see(const bam1_t& record) {
    const CallOptions& options = source_.options.call;
    if (!options.replace_tags && !options.fit_only) refuse_tags(record);
    // Records without a position come last.
    const std::pair<std::uint32_t, Index> place{record.core.tid,
                                                record.core.tid < 0 ? 0 : record.core.pos};
    is_sorted = is_sorted && place >= latest_;
    latest_ = place;
  }

  bool is_sorted = true;

 private:
  void refuse_tags(const bam1_t& record) const {
    const std::string tag(layout::chromatin_tag_in(record));
    if (tag.empty()) return;
    const bool is_dorados = tag == "ns" && *bam_aux_get(&record, "ns") != 'B';
    throw Error(
        Code::Exists, {source_.path.string(), molecule_name(record)},
        is_dorados ? "has dorado's tag ns, the length of its signal, whose name fibertools uses too"
                   : fmt::format("has the tag {} already", tag),
        "Pass [[replace_tags]] to replace such tags in the output");
  }

  const Source& source_;
  std::pair<std::uint32_t, Index> latest_{0, -1};
};

struct Tagged {
  Index reads = 0;
  Index nucleosomes = 0;
  Index footprints = 0;
  SkipCounts skipped;

  void operator+=(const Tagged& more) {
    reads += more.reads;
    nucleosomes += more.nucleosomes;
    footprints += more.footprints;
    add_counts(more.skipped, skipped);
  }
};

/// Tags the records of batches where they lie, and writes each once those before it are written.
class Tagger {
 public:
  Tagger(const Source& source, const Origins& origins, const SampleModels& models,
         BamOutput& output, Task& task)
      : source_(source),
        origins_(origins),
        models_(models),
        output_(output),
        task_(task),
        pass_(source, task) {}

  void run() {
    // All records since the oldest waiting mate are held.
    constexpr std::size_t kLongestWait = 64 * kMiB;
    const auto takes = [&](const Record& record) {
      unwritten_.push_back(record);
      return true;
    };
    const auto work = [&](const std::vector<MateRecords>& molecules) -> OrderedQueue::Finish {
      return [this, molecules, tagged = tag(molecules)] {
        total_ += tagged;
        write_finished(molecules);
      };
    };
    for_each_batch(pass_, {takes, work, source_.modality() != Modality::Direct, kLongestWait},
                   task_);

    // A contig may have no usable read, and a control is warned of elsewhere.
    if (total_.reads == 0 && !source_.is_restricted() && !total_.skipped.contains("one_state"))
      throw NothingToAnalyse("no read can be called; skipped: " + describe_skipped(total_.skipped),
                             "Check that [[modality]], and any [[models]], are for this enzyme");
    Summary& summary = task_.summary();
    summary.count("records", records_);
    summary.count("called_reads", total_.reads);
    summarise_skipped(total_.skipped, summary);
    summary.count("nucleosomes", total_.nucleosomes);
    summary.count("footprints", total_.footprints);
  }

 private:
  Tagged tag(const std::vector<MateRecords>& molecules) const {
    for (const MateRecords& mates : molecules) {
      for (const Record& record : mates) {
        if (source_.options.call.replace_tags) layout::remove_chromatin_tags(*record);
      }
    }
    DecodedBatch batch(molecules, source_, pass_.contigs(), origins_, models_);
    batch.decode();
    Tagged tagged{.reads = std::ssize(batch.members), .skipped = batch.skipped};
    for (const DecodedBatch::Member& one : batch.members) {
      const Chromatin chromatin = one.chromatin();
      tagged.nucleosomes += std::ssize(chromatin.nucleosomes);
      tagged.footprints += std::ssize(chromatin.footprints);
      for (std::size_t i = 0; i < one.records.size(); ++i) {
        const auto in_mate = [&](Index border) {
          return one.molecule.query_at(one.molecule.mates[i], border);
        };
        layout::write_chromatin_tags(chromatin.moved(in_mate), *one.records[i]);
      }
    }
    return tagged;
  }

  void write_finished(const std::vector<MateRecords>& molecules) {
    for (const MateRecords& mates : molecules) {
      for (const Record& record : mates) finished_.insert(record.get());
    }
    for (; !unwritten_.empty() && finished_.erase(unwritten_.front().get()) > 0;
         unwritten_.pop_front()) {
      output_.write(*unwritten_.front());
      ++records_;
    }
  }

  const Source& source_;
  const Origins& origins_;
  const SampleModels& models_;
  BamOutput& output_;
  Task& task_;
  Pass pass_;
  std::deque<Record> unwritten_;
  std::unordered_set<const bam1_t*> finished_;
  Index records_ = 0;
  Tagged total_;
};

/// `*` stands for the records that have no position, as in samtools.
void restrict_call(Source& source, const Task& task) {
  const std::string& wanted = source.options.raw.regions;
  if (wanted.empty()) return;
  const bool is_unplaced = wanted == "*";
  source.restrict_to(
      is_unplaced ? std::vector<Region>() : named_regions(wanted, source.references.lengths, task),
      is_unplaced);
}

/// It keeps the given models of other samples, so that the parts of one file have the same header.
layout::CalledHeader header_of(const Source& source, const SampleModels& models,
                               const std::optional<GivenModels>& given) {
  Options options = source.options;
  options.hmm.hmm_sites = models.types();
  layout::CalledHeader called{settings_of_calls(options), models.with_gcg(), models.records(),
                              source.origin.string()};
  if (!given || !given->is_trusted) return called;
  for (const ModelRecord& model : given->content.models) {
    if (std::ranges::count(called.models, model.cohort, &ModelRecord::cohort) == 0)
      called.models.push_back(model);
  }
  std::ranges::sort(called.models, {}, &ModelRecord::cohort);
  return called;
}

void call_file(const StreamRequest& request, const std::vector<Path>& inputs, Task& task) {
  const Options& options = request.options;
  std::optional<GivenModels> given;
  if (!options.hmm.models.empty()) given = read_given_models(options.hmm.models, task);
  if (!given || given->is_from_stage) given_modality(options);
  Source source(request.inputs.front(), 0, options,
                given ? std::optional(given->content) : std::nullopt, task);
  restrict_call(source, task);
  source.open_fasta(/*for_calls=*/true, task);
  // One contig may well be unlike the rest of its sample, or have no usable read.
  if (given) given->is_trusted = source.is_restricted() && !given->is_from_stage;

  Progress& progress = task.progress();
  progress.expect(options.call.fit_only ? 1 : 6);
  progress.begin_step("models", 1);
  Inspection inspection(source);
  Survey surveyed = survey(
      source,
      {{}, SampleModels::bases_needed(given), [&](const bam1_t& one) { inspection.see(one); }},
      task);
  if (!given || !given->is_trusted) require_calls(source, surveyed, task.summary());
  const SampleModels models(source, surveyed, given, task);
  surveyed.picked = {};

  const AlignmentFile file(source.path, task);
  const bool is_aligned = !file.contigs().empty();
  if (is_aligned && !inspection.is_sorted && !options.call.fit_only)
    task.summary().info(Code::Missing, "index",
                        "none is written, as the reads are not sorted by position");
  BamOutput output(request.output, inputs,
                   *layout::header_with(file, header_of(source, models, given), request.argv),
                   is_aligned && inspection.is_sorted && !options.call.fit_only, task);
  progress.begin_step("reads", 5);
  if (!options.call.fit_only) Tagger(source, surveyed.origins, models, output, task).run();
  task.inputs().check();
  output.commit();
}

}  // namespace

void write_called_reads(StreamRequest request, Task& task) {
  check(request.options);
  request.inputs = alignment_paths(request.inputs);
  if (request.inputs.size() != 1)
    throw UsageError("`call` takes one file of alignments",
                     "Call each, or merge them with samtools");
  const std::vector<Path> inputs = with_files_named_by(request.options, request.inputs);
  BamOutput::check(request.output, inputs);
  within({request.inputs.front().string(), {}},
         [&] { task.inputs().explaining([&] { call_file(request, inputs, task); }); });
}

}  // namespace adata::smf
