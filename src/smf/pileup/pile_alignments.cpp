#include <algorithm>

#include "core/text.hpp"
#include "runtime/progress.hpp"
#include "smf/decoder/length_trainer.hpp"
#include "smf/layout/chromatin_tags.hpp"
#include "smf/model/experiment.hpp"
#include "smf/pileup/piled.hpp"
#include "smf/stream/batches.hpp"
#include "smf/stream/survey.hpp"

namespace adata::smf {
namespace {

using numeric::Intervals;

struct PiledReads {
  Index reads = 0;
  bool any_footprint = false;
  std::set<int> contigs;
  SkipCounts skipped;
};

/// Counts the molecules of one batch.
class BatchPiler {
 public:
  BatchPiler(const Source& source, const Contigs& contigs, const Piled& piled)
      : source_(source), contigs_(contigs), piled_(piled) {}

  /// Where mates overlap, the first speaks for the molecule.
  void add_tags(const MateRecords& records, std::size_t track) {
    const std::size_t contig = contig_of(records);
    Intervals counted;
    SkipReason reason;
    for (const AlignedRead& mate :
         within({{}, molecule_name(*records.front())}, [&] { return aligned_reads(records); })) {
      const auto tags = layout::read_chromatin_tags(mate);
      if (const auto* failure = std::get_if<SkipReason>(&tags)) {
        reason = *failure;
        continue;
      }
      const Chromatin chromatin =
          std::get<Chromatin>(tags).moved([&](Index border) { return mate.reference_at(border); });
      const Intervals own =
          numeric::difference(numeric::intersection(present_in(mate), {chromatin.span()}), counted);
      changes.add(track, contig, kDepth, own);
      changes.add(track, contig, kHaving,
                  numeric::intersection(chromatin.having(source_.options.pileup.feature), own));
      tally.any_footprint |= !chromatin.footprints.empty();
      counted.insert(counted.end(), own.begin(), own.end());
    }
    ++(counted.empty() ? tally.skipped[reason.empty() ? "no_tags" : reason] : tally.reads);
  }

  void add_calls(const MateRecords& records, std::size_t track, const SitePicker& sites) {
    const auto called = call_molecule(records, source_, contigs_);
    const auto* molecule = std::get_if<CalledMolecule>(&called);
    ++(molecule == nullptr ? tally.skipped[std::get<SkipReason>(called)] : tally.reads);
    if (molecule == nullptr) return;
    const std::size_t contig = contig_of(records);
    changes.add(track, contig, kSpanning, molecule->present());
    const OwnCalls own = sites(*molecule);
    const std::vector<Index>& positions = own.sites.positions;
    Index site = 0;
    molecule->for_each_aligned([&](Range axis, Index first) {
      for (; site < std::ssize(positions) && positions[site] < axis.end; ++site) {
        if (positions[site] < axis.begin) continue;
        const Index base = first + positions[site] - axis.begin;
        changes.add(track, contig, kDepth, {base, base + 1});
        if (own.calls.at(0, site) > 0) changes.add(track, contig, kHaving, {base, base + 1});
      }
    });
  }

  TrackChanges changes;
  PiledReads tally;

 private:
  std::size_t contig_of(const MateRecords& records) const {
    return piled_.contig_number(contigs_[records.front()->core.tid].name.reference);
  }

  const Source& source_;
  const Contigs& contigs_;
  const Piled& piled_;
};

class AlignmentPiler {
 public:
  AlignmentPiler(const std::vector<Path>& files, const Options& options, Task& task)
      : options_(options),
        of_calls_(options.pileup.feature == TrackFeature::Modified),
        task_(task),
        sources_(called_sources(files, options, task)),
        piled_(reference_lengths(sources_, task), options, task) {}

  Piled run() {
    task_.progress().expect(3.0 * static_cast<double>(sources_.size()));
    for (Source& source : sources_) {
      if (of_calls_) given_modality(source.options);
      if (!piled_.regions.empty()) source.restrict_to(piled_.regions);
      source.open_fasta(of_calls_, task_);
    }
    if (of_calls_ || !options_.pileup.by.empty()) survey_sources();
    for (const Source& source : sources_) within({source.path.string(), {}}, [&] { pile(source); });
    task_.summary().count("reads", total_.reads);
    summarise_skipped(total_.skipped, task_.summary());
    return std::move(piled_);
  }

 private:
  /// Finds each origin's track, and the enzyme's sites.
  void survey_sources() {
    const std::string& by = options_.pileup.by;
    std::vector<std::string> tags;
    if (by.size() == 2) tags.push_back(lower_case(by) == "hp" ? "HP" : by);
    std::vector<SiteType> types = options_.preprocess.sites;
    for (const Source& source : sources_) {
      task_.progress().begin_step("samples", 1);
      const Survey surveyed = within({source.path.string(), {}}, [&] {
        return survey(source, {tags, of_calls_ ? kTellingBases : 0}, task_);
      });
      if (of_calls_) require_calls(source, surveyed, task_.summary());
      if (types.empty()) types = source.options.hmm.hmm_sites;
      if (types.empty()) types = surveyed.access_sites(source.modality());
      origins_.push_back(surveyed.origins);
    }
    if (of_calls_) task_.summary().state("sites", names_of(types));
    types_ = std::move(types);
    const Table labels = label_origins(sources_, origins_, tags, task_);
    tracks_ =
        within({sources_.front().path.string(), {}}, [&] { return piled_.tracks_of(labels, by); });
  }

  void pile(const Source& source) {
    task_.progress().begin_step(source.path.filename(), origins_.empty() ? 3 : 2);
    Pass pass(source, task_);
    const SitePicker sites(source.options, types_, /*with_gcg=*/false);
    PiledReads own;
    const auto work = [&](const std::vector<MateRecords>& molecules) -> OrderedQueue::Finish {
      BatchPiler piler(source, pass.contigs(), piled_);
      for (const MateRecords& records : molecules) {
        const std::size_t track =
            origins_.empty()
                ? 0
                : tracks_[first_origin_ + origins_[source.number].find(*records.front())];
        piler.tally.contigs.insert(records.front()->core.tid);
        of_calls_ ? piler.add_calls(records, track, sites) : piler.add_tags(records, track);
      }
      return [&, tally = piler.tally, pieces = piler.changes.spill(task_.runtime().scratch())] {
        piled_.counts.keep(pieces);
        own.reads += tally.reads;
        own.contigs.insert(tally.contigs.begin(), tally.contigs.end());
        own.any_footprint |= tally.any_footprint;
        add_counts(tally.skipped, own.skipped);
      };
    };
    const bool joins_mates = !of_calls_ || source.modality() != Modality::Direct;
    for_each_batch(pass, {usable_records(source.options, own.skipped), work, joins_mates}, task_);
    refuse_if_empty(own);
    warn_of_repeats(source, own);
    total_.reads += own.reads;
    add_counts(own.skipped, total_.skipped);
    if (!origins_.empty()) first_origin_ += origins_[source.number].keys().size();
  }

  /// A read that reaches two regions is in both of the files that were called for them.
  void warn_of_repeats(const Source& source, const PiledReads& own) {
    std::set<int>& seen = contigs_by_origin_[source.origin];
    if (std::ranges::any_of(own.contigs, [&](int contig) { return seen.contains(contig); }))
      task_.summary().warn(Code::Doubtful, source.path.string(),
                           "comes from the same file and contig as an earlier input, and a read "
                           "that is in both counts twice; call whole contigs");
    seen.insert(own.contigs.begin(), own.contigs.end());
  }

  void refuse_if_empty(const PiledReads& own) const {
    if (own.reads == 0)
      throw NothingToAnalyse("no read can be used; skipped: " + describe_skipped(own.skipped),
                             own.skipped.contains("no_tags")
                                 ? "Run `adata smf call` first, or pass [[feature=modified]]"
                                 : "Check [[regions]], and that the reads are aligned");
    if (options_.pileup.feature == TrackFeature::Footprint && !own.any_footprint)
      throw NothingToAnalyse("no read has a factor's footprint, which fibertools does not call",
                             "Run `adata smf call` with [[replace_tags]] first");
  }

  const Options& options_;
  bool of_calls_;
  Task& task_;
  std::vector<Source> sources_;
  Piled piled_;
  /// These three are empty if there was no need for a survey.
  std::vector<Origins> origins_;
  std::vector<std::size_t> tracks_;
  std::vector<SiteType> types_;
  /// In `tracks_`, that of the file in hand.
  std::size_t first_origin_ = 0;
  PiledReads total_;
  std::map<Path, std::set<int>> contigs_by_origin_;
};

}  // namespace

Piled pile_alignments(const std::vector<Path>& files, const Options& options, Task& task) {
  return AlignmentPiler(files, options, task).run();
}

}  // namespace adata::smf
