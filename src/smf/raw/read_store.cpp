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
#include "smf/raw/whole_read_calls.hpp"

namespace adata::smf {
namespace {

/// One read, or two mates.
using MateRecords = std::vector<Record>;

struct Undecoded {
  MateRecords mates;
  /// Its place in ReadStore::origins.
  std::size_t origin;
};

RecordName name_for(const std::string& contig, Modality modality) {
  return modality == Modality::Conversion ? parse_record_name(contig) : RecordName{contig};
}

std::optional<SkipReason> reason_to_skip(const bam1_t& record) {
  const auto flag = record.core.flag;
  if ((flag & BAM_FUNMAP) != 0 || record.core.tid < 0 || record.core.pos < 0) return "unmapped";
  if ((flag & BAM_FSECONDARY) != 0) return "secondary";
  if ((flag & BAM_FSUPPLEMENTARY) != 0) return "supplementary";
  if ((flag & BAM_FQCFAIL) != 0) return "failed_qc";
  if ((flag & BAM_FDUP) != 0) return "marked_duplicate";
  // dorado keeps the two reads that a duplex read was made from.
  if (const std::uint8_t* duplex = bam_aux_get(&record, "dx");
      duplex != nullptr && bam_aux2i(duplex) == -1)
    return "duplex_parent";
  if (record.core.l_qseq == 0 || record.core.n_cigar == 0) return "no_sequence";
  return std::nullopt;
}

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

/// Among the waiting records of one name, the other end of `record`. Names may repeat, as they do
/// in merged files, so one at the mate's stated position is preferred.
template <class Iterator>
Iterator find_mate(Iterator first, Iterator last, const bam1_t& record) {
  constexpr int kEnds = BAM_FREAD1 | BAM_FREAD2;
  Iterator found = last;
  for (; first != last; ++first) {
    const bam1_core_t& other = first->second->core;
    if ((other.flag & record.core.flag & kEnds) != 0) continue;
    if (other.pos == record.core.mpos && other.mpos == record.core.pos) return first;
    if (found == last) found = first;
  }
  return found;
}

/// A converted FASTA has the original under another name.
std::string fasta_record_for(const Fasta& fasta, const std::string& reference) {
  return fasta.length_of(reference) ? reference : reference + std::string(kUnconvertedSuffix);
}

class FileCollector {
 public:
  FileCollector(const Path& path, std::size_t number, const RegionIndex& blocks,
                const DecodingRules& rules, ReadStore& store, Task& task)
      : file_(path, task),
        labeller_(file_, number, rules.already_demultiplexed),
        rules_(rules),
        store_(store),
        task_(task),
        blocks_(blocks),
        queue_(task) {
    for (const auto& [name, length] : file_.contigs())
      contigs_.push_back({name_for(name, rules.modality), length});
  }

  const Labeller& labeller() const { return labeller_; }

  void collect(bool use_index) {
    file_.prepare(rules_.fasta, use_index ? spans_by_contig() : std::map<int, std::vector<Range>>(),
                  task_.runtime().threads());
    while (const Record record = file_.next()) {
      task_.check_cancelled();
      if (const auto reason = reason_to_skip(*record)) {
        ++tally_.skipped[*reason];
      } else {
        pair_up(record);
      }
    }
    for (const auto& waiting : waiting_) add({waiting.second});
    submit_batch();
    queue_.drain();
    check_reference(file_.path(), tally_, rules_);
    store_.tally.add(tally_);
  }

 private:
  std::map<int, std::vector<Range>> spans_by_contig() const {
    std::map<int, std::vector<Range>> spans;
    for (int i = 0; i < std::ssize(contigs_); ++i) {
      for (const std::size_t block : blocks_touching(i, {0, contigs_[i].length}))
        spans[i].push_back(store_.blocks[block].region.span);
    }
    return spans;
  }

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
    if ((core.flag & BAM_FPAIRED) == 0 || (core.flag & BAM_FMUNMAP) != 0) return add({record});
    const std::string key = fmt::format("{} {}", molecule_name(*record), text_tag(*record, "RG"));
    const auto [first, last] = waiting_.equal_range(key);
    const auto waiting = find_mate(first, last, *record);
    if (waiting == last) {
      waiting_.emplace_hint(last, key, record);
      return;
    }
    MateRecords mates{waiting->second, record};
    waiting_.erase(waiting);
    if ((core.flag & BAM_FREAD1) != 0) std::swap(mates[0], mates[1]);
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

    find_in_fasta(contigs_[mates[0]->core.tid]);
    for (const Record& mate : mates)
      batch_bytes_ += mate->l_data + (bam_endpos(mate.get()) - mate->core.pos);
    batch_.push_back({std::move(mates), origin->second});
    if (batch_bytes_ >= kBatchBytes) submit_batch();
  }

  /// Done when a contig's first read comes, so that the FASTA needs only those in use.
  void find_in_fasta(Contig& contig) const {
    const std::string& name = contig.name.reference;
    if (!contig.fasta_record.empty() || (rules_.fasta == nullptr && !contig.name.is_derived))
      return;
    if (rules_.fasta == nullptr) {
      throw Error(Code::WrongFormat, {file_.path().string(), name},
                  "its reads are aligned to converted records, which hide the original bases",
                  "Pass [[fasta]]");
    }
    const std::string record = fasta_record_for(*rules_.fasta, name);
    const std::optional<Index> length = rules_.fasta->length_of(record);
    if (length != contig.length) {
      throw Error(Code::Mismatch, {rules_.fasta->path().string(), name},
                  length ? fmt::format("has {}, but {} in {}", counted(*length, "base"),
                                       with_commas(contig.length), file_.path().string())
                         : "is not there, but has reads in " + file_.path().string(),
                  parse_record_name(name).is_derived
                      ? "For reads on converted records, pass [[modality=conversion]]"
                      : "Give the FASTA that the reads were aligned to");
    }
    contig.fasta_record = record;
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
      auto decoded = within({file_.path().string(), molecule_name(first)},
                            [&] { return decode_molecule(read.mates, contigs_[contig], rules_); });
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
  std::vector<Contig> contigs_;
  std::multimap<std::string, Record> waiting_;
  std::map<SampleClues, std::size_t> origins_;
  Tally tally_;
  std::vector<Undecoded> batch_;
  std::size_t batch_bytes_ = 0;
  OrderedQueue queue_;
};

}  // namespace

References read_references(const std::vector<Path>& files, Modality modality, const Task& task) {
  References references;
  Named<Index>& lengths = references.lengths;
  for (const Path& path : files) {
    const AlignmentFile file(path, task);
    for (const auto& [contig, length] : file.contigs()) {
      const std::string name = name_for(contig, modality).reference;
      if (const Index* known = lengths.find(name); known != nullptr && *known != length) {
        throw Error(Code::Mismatch, {path.string(), contig},
                    fmt::format("has {} here and {} elsewhere", counted(length, "base"),
                                with_commas(*known)),
                    "Align all reads to one reference");
      }
      lengths.set(name, length);
      if (file.is_cram()) references.in_crams.insert(contig);
    }
  }
  return references;
}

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
    collector.collect(use_indexes);
    for (const auto& group : collector.labeller().read_groups()) in_headers.push_back(group.second);
  }
  name_samples(store.origins, in_headers, files, task.summary());
  return store;
}

}  // namespace adata::smf
