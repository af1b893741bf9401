#include "smf/raw/read_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/error.hpp"
#include "adata/ordered_queue.hpp"
#include "core/text.hpp"
#include "runtime/progress.hpp"
#include "runtime/scratch.hpp"
#include "smf/input/barcodes.hpp"
#include "smf/model/whole_reads.hpp"
#include "smf/raw/contigs.hpp"
#include "smf/raw/mates.hpp"
#include "smf/raw/whole_read_calls.hpp"

namespace adata::smf {
namespace {

struct Undecoded {
  MateRecords mates;
  /// Its place in ReadStore::origins.
  std::size_t origin;
};

/// What one job yields.
struct Batch {
  struct Row {
    std::size_t block;
    ReadRow row;
    /// Along `row.columns` and one base more on each side, if it came from MD tags.
    std::string reference;
    std::vector<WholeReadEntry> whole_read;
  };
  std::vector<Row> rows;
  Tally tally;
};

class FileCollector {
 public:
  FileCollector(const Path& path, std::size_t number, const RegionIndex& blocks,
                const DecodingRules& rules, ReadStore& store, Task& task)
      : file_(path, task),
        labeller_(file_, file_.path(), number, rules.already_demultiplexed),
        rules_(rules),
        store_(store),
        task_(task),
        blocks_(blocks),
        contigs_(file_, rules.modality),
        queue_(task) {}

  const Labeller& labeller() const { return labeller_; }

  /// Reads only the `indexed` regions, if there are any and the file has an index.
  void collect(const std::vector<Region>& indexed) {
    file_.prepare(rules_.fasta, contigs_.spans_of(indexed), task_.runtime().threads());
    while (const Record record = file_.next()) {
      task_.check_cancelled();
      if (const auto reason = reason_to_skip(*record)) {
        ++tally_.skipped[*reason];
      } else {
        pair_up(record);
      }
    }
    for (const Record& alone : waiting_.release_all()) add({alone});
    submit_batch();
    queue_.drain();
    check_reference(file_.path(), tally_, rules_);
    store_.tally.add(tally_);
  }

 private:
  std::vector<std::size_t> blocks_touching(int contig, Range span) const {
    return blocks_.touching(contigs_[contig].name.reference, span);
  }

  /// A mate waits in memory until the other comes. Mates outside every region are dropped one by
  /// one, so that an index changes nothing.
  void pair_up(const Record& record) {
    constexpr Index kFarthestMate = 1'000'000;
    const bam1_core_t& core = record->core;
    if (blocks_touching(core.tid, {core.pos, bam_endpos(record.get())}).empty()) {
      ++tally_.skipped["outside_regions"];
      return;
    }
    tally_.observe(*record);
    if (!expects_mate(*record)) return add({record});
    std::optional<MateRecords> pair = waiting_.pair_up(record);
    if (!pair) return;
    MateRecords& mates = *pair;
    if (mates[0]->core.tid != mates[1]->core.tid ||
        std::abs(mates[0]->core.pos - mates[1]->core.pos) > kFarthestMate) {
      mates.pop_back();
      ++tally_.skipped["distant_mate"];
    }
    add(std::move(mates));
  }

  void add(MateRecords mates) {
    constexpr std::size_t kBatchBytes = kMiB;
    const SampleClues clues = labeller_.clues_of(*mates[0]);
    if (rules_.modality == Modality::Direct && clues.barcode == kUnclassified) {
      ++tally_.skipped["unclassified"];
      return;
    }
    const auto [origin, is_new] = origins_.try_emplace(clues, store_.origins.size());
    if (is_new) store_.origins.push_back({clues});
    ++store_.origins[origin->second].reads;

    contigs_.find_in(rules_.fasta, mates[0]->core.tid);
    for (const Record& mate : mates)
      batch_bytes_ += mate->l_data + (bam_endpos(mate.get()) - mate->core.pos);
    batch_.push_back({std::move(mates), origin->second});
    if (batch_bytes_ >= kBatchBytes) submit_batch();
  }

  void submit_batch() {
    batch_bytes_ = 0;
    queue_.submit([this, molecules = std::exchange(batch_, {})] {
      return [this, batch = decode(molecules)]() mutable { store(std::move(batch)); };
    });
    task_.progress().step_reached(file_.fraction_read());
  }

  Batch decode(const std::vector<Undecoded>& molecules) const {
    Batch batch;
    Buffer<Call> calls;
    for (const Undecoded& read : molecules) {
      const bam1_t& first = *read.mates.front();
      const int contig = first.core.tid;
      auto decoded = within({file_.path().string(), molecule_name(first)}, [&] {
        std::vector<AlignedRead> mates = aligned_reads(read.mates);
        return decode_molecule(mates, contigs_[contig], rules_);
      });
      auto* molecule = std::get_if<Molecule>(&decoded);
      if (molecule == nullptr) {
        ++batch.tally.skipped[std::get<SkipReason>(decoded)];
        continue;
      }
      molecule->facts.labels = labeller_.labels_of(first, read.origin);
      batch.tally.add(*molecule);
      for (const std::size_t block : blocks_touching(contig, molecule->facts.span))
        batch.rows.push_back(cut_to(block, *molecule, calls));
    }
    const auto space = task_.runtime().scratch().allocate(calls.size() * sizeof(Call));
    space->write(0, std::as_bytes(std::span(calls)));
    for (Batch::Row& placed : batch.rows) placed.row.calls.source = space;
    return batch;
  }

  Batch::Row cut_to(std::size_t block, const Molecule& molecule, Buffer<Call>& calls) const {
    const Range span = molecule.facts.span;
    const Range region = store_.blocks[block].region.span;
    const Range inside{std::max(span.begin, region.begin), std::min(span.end, region.end)};
    const auto own = std::span(molecule.calls).subspan(inside.begin - span.begin, inside.size());
    Index sum = 0;
    for (const Call call : own) sum += call == kNoCall ? 0 : call;

    Batch::Row placed{block,
                      {molecule.facts,
                       {inside.begin - region.begin, inside.end - region.begin},
                       {nullptr, calls.size() * sizeof(Call), own.size_bytes()},
                       static_cast<double>(sum) / kCertain}};
    append(calls, own);
    placed.whole_read = whole_read_entries(molecule, inside);
    if (rules_.fasta == nullptr)
      placed.reference =
          ("N" + molecule.reference + "N").substr(inside.begin - span.begin, inside.size() + 2);
    return placed;
  }

  void store(Batch batch) {
    tally_.add(batch.tally);
    for (Batch::Row& placed : batch.rows) {
      RegionReads& block = store_.blocks[placed.block];
      if (block.sequence.empty()) start_sequence(block, placed.row.facts.reference_length);
      for (std::size_t i = 0; i < placed.reference.size(); ++i) {
        char& known = block.sequence[placed.row.columns.begin + i];
        if (known == 'N') known = placed.reference[i];
      }
      keep_whole_read(block, placed);
      block.rows.push_back(std::move(placed.row));
    }
  }

  /// Each region keeps its own, since it may get a file of its own.
  void keep_whole_read(RegionReads& block, Batch::Row& placed) const {
    if (placed.whole_read.empty()) return;
    Index& bases = block.whole_read_bases[placed.row.facts.labels.origin];
    if (bases >= kWholeReadBases) return;
    bases += std::min(placed.row.facts.span.size(), kWholeReadWindow);
    placed.row.whole_read =
        task_.runtime().scratch().keep(std::as_bytes(std::span(placed.whole_read)));
  }

  void start_sequence(RegionReads& block, Index contig_length) const {
    const Range span{block.region.span.begin - 1, block.region.span.end + 1};
    block.sequence.assign(span.size(), 'N');
    if (const Fasta* fasta = rules_.fasta)
      block.sequence = fasta->bases(fasta_record_for(*fasta, block.region.contig), span);
    if (span.begin < 0) block.sequence.front() = 0;
    if (span.end > contig_length) block.sequence.back() = 0;
  }

  AlignmentFile file_;
  Labeller labeller_;
  const DecodingRules& rules_;
  ReadStore& store_;
  Task& task_;
  const RegionIndex& blocks_;
  Contigs contigs_;
  WaitingMates waiting_;
  std::map<SampleClues, std::size_t> origins_;
  Tally tally_;
  std::vector<Undecoded> batch_;
  std::size_t batch_bytes_ = 0;
  OrderedQueue queue_;
};

}  // namespace

ReadStore collect_reads(const std::vector<Path>& files, const std::vector<Region>& regions,
                        bool use_indexes, const DecodingRules& rules, Task& task) {
  ReadStore store;
  for (const Region& region : regions) store.blocks.push_back({region});
  task.progress().expect(static_cast<double>(files.size()));
  const RegionIndex blocks(regions);
  std::vector<SampleClues> in_headers;
  for (std::size_t i = 0; i < files.size(); ++i) {
    task.progress().begin_step(files[i].filename(), 1);
    FileCollector collector(files[i], i, blocks, rules, store, task);
    collector.collect(use_indexes ? regions : std::vector<Region>());
    for (const auto& group : collector.labeller().read_groups()) in_headers.push_back(group.second);
  }
  name_samples(store.origins, in_headers, files, task.summary());
  return store;
}

}  // namespace adata::smf
