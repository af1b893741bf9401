#include "smf/raw/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "smf/model/experiment.hpp"

namespace adata::smf {
namespace {

/// Whether at most a tenth of the target bases differ from the reference. Conversion changes most.
bool is_hardly_changed(const Tally& tally, Modality modality) {
  const Index changed =
      modality == Modality::Conversion ? tally.calls - tally.modified : tally.modified;
  return 10 * changed <= tally.calls;
}

/// What the reads suggest in place of the modality that was given. Empty if nothing.
std::string other_modality(const Tally& tally, Modality given) {
  if (given != Modality::Deaminase && tally.ambiguity_codes)
    return "The reads have Y or R, as DAF-seq's do: pass [[modality=deaminase]]";
  if (given != Modality::Direct && !tally.mod_groups.empty())
    return "The reads have MM tags: pass [[modality=direct]] if those hold the calls";
  if (given != Modality::Conversion && tally.bisulfite_aligner)
    return "The reads are from a bisulfite aligner: pass [[modality=conversion]]";
  return {};
}

std::string remedy_for_no_calls(const Tally& tally, const DecodingRules& rules) {
  if (std::string other = other_modality(tally, rules.modality); !other.empty()) return other;
  if (rules.modality != Modality::Direct) {
    return rules.fasta == nullptr
               ? "Check [[modality]], and pass [[fasta]] with the unconverted reference"
               : "Check [[modality]], and that [[fasta]] is neither converted nor masked there";
  }
  if (tally.mod_groups.empty())
    return "The reads have no MM tags: align them so that MM and ML are kept (samtools fastq -T "
           "MM,ML, minimap2 -y), or pass [[modality=conversion]] or deaminase";
  return fmt::format("Their MM tags have {}, and [[mod_codes]] is {}: pass the enzyme's code",
                     fmt::join(tally.mod_groups, ", "), fmt::join(rules.mod_codes, ","));
}

/// Empty for the reasons that are in the nature of alignments.
std::string remedy_for(SkipReason reason, const Tally& tally, const DecodingRules& rules) {
  if (reason == "no_calls") return remedy_for_no_calls(tally, rules);
  if (reason == "no_reference") return "Pass [[fasta]], as the reads have no MD tags";
  if (reason == "stale_tags")
    return "The reads were trimmed or hard-clipped after MM was written: align with minimap2 -Y, "
           "or run modkit repair";
  if (reason == "unclassified")
    return "Demultiplex the reads with the kit that they were made with";
  if (reason == "marked_duplicate")
    return "Reads of an amplicon all look alike to a duplicate marker: give the file from before "
           "it";
  if (reason == "unconverted")
    return "Check that [[fasta]] is the unconverted reference, or see [[max_unconverted]]";
  if (reason == "chimera") return "Check the reference, or see [[chimera_events]]";
  if (reason == "failed_qc") return "An earlier tool gave them the flag 0x200: check why";
  if (reason == "duplex_parent") return "Give the file that has their duplex reads too";
  return {};
}

std::string in_words(SkipReason reason) { return replace_all(std::string(reason), '_', ' '); }

NothingToAnalyse no_usable_read(const Path& file, const Tally& tally, const DecodingRules& rules) {
  std::string remedy = tally.skipped.contains("unmapped") && tally.skipped.size() == 1
                           ? "Align the reads first"
                           : "No read lies in the regions: check [[regions]] and its genome build";
  Index most = 0;
  for (const auto& [reason, count] : tally.skipped) {
    if (std::string own = remedy_for(reason, tally, rules); !own.empty() && count > most) {
      most = count;
      remedy = std::move(own);
    }
  }
  return {{file.string(), {}},
          "no read can be used; skipped: " + describe_skipped(tally.skipped),
          remedy};
}

}  // namespace

void add_counts(const SkipCounts& more, SkipCounts& all) {
  for (const auto& [reason, count] : more) all[reason] += count;
}

void summarise_skipped(const SkipCounts& skipped, Summary& summary) {
  for (const auto& [reason, count] : skipped)
    summary.count(fmt::format("skipped_{}", reason), count);
}

std::string describe_skipped(const SkipCounts& skipped) {
  std::vector<std::string> reasons;
  reasons.reserve(skipped.size());
  for (const auto& [reason, count] : skipped)
    reasons.push_back(with_commas(count) + " " + in_words(reason));
  return list_names(reasons);
}

void Tally::add(const Molecule& molecule) {
  ++molecules;
  calls_a |= molecule.calls_a;
  calls_c |= molecule.calls_c;
  for (const Call call : molecule.calls) {
    calls += static_cast<Index>(call != kNoCall);
    modified += static_cast<Index>(call != kNoCall) & static_cast<Index>(call > kCertain / 2);
  }
}

void Tally::add(const Tally& other) {
  molecules += other.molecules;
  calls += other.calls;
  modified += other.modified;
  add_counts(other.skipped, skipped);
  calls_a |= other.calls_a;
  calls_c |= other.calls_c;
  mod_groups.insert(other.mod_groups.begin(), other.mod_groups.end());
  ambiguity_codes |= other.ambiguity_codes;
  bisulfite_aligner |= other.bisulfite_aligner;
}

void Tally::observe(const bam1_t& record) {
  constexpr Index kEnoughReads = 100;
  constexpr std::size_t kLongestHead = 12;
  if (++observed > kEnoughReads) return;
  for (const char* tag : {"MM", "Mm"}) {
    for (const std::string& group : split_trimmed(text_tag(record, tag), ";")) {
      if (!group.empty())
        mod_groups.insert(group.substr(0, std::min(group.find_first_of(",.?"), kLongestHead)));
    }
  }
  // Of Bismark, of bwa-meth and BISCUIT, and of QuasR.
  for (const char* tag : {"XR", "YD", "XQ"})
    bisulfite_aligner |= bam_aux_get(&record, tag) != nullptr;
  for (int i = 0; i < record.core.l_qseq; ++i) {
    const char base = seq_nt16_str[bam_seqi(bam_get_seq(&record), i)];
    ambiguity_codes |= base == 'Y' || base == 'R';
  }
}

void check_reference(const Path& file, const Tally& tally, const DecodingRules& rules) {
  const auto found = tally.skipped.find("unlike_reference");
  if (const Index unlike = found != tally.skipped.end() ? found->second : 0;
      unlike > tally.molecules) {
    throw Error(Code::Mismatch, {rules.fasta->path().string(), {}},
                fmt::format("does not match {} of the {} in {}", with_commas(unlike),
                            counted(unlike + tally.molecules, "read"), file.string()),
                "Give [[fasta]] the reference that they were aligned to");
  }
  const bool may_be_converted = rules.modality == Modality::Conversion ||
                                (rules.modality == Modality::Deaminase && tally.bisulfite_aligner);
  if (rules.fasta != nullptr || !may_be_converted || tally.molecules == 0 ||
      !is_hardly_changed(tally, rules.modality))
    return;
  const std::string other = other_modality(tally, rules.modality);
  throw Error(Code::Mismatch, {file.string(), {}},
              "by its MD tags hardly a base was changed; those of bwa-meth and QuasR describe the "
              "converted genome",
              "Pass [[fasta]] with the unconverted reference" +
                  (other.empty() || tally.bisulfite_aligner ? "" : ". " + other));
}

void summarise_reads(const Path& file, const Tally& tally, const DecodingRules& rules,
                     Summary& summary) {
  if (tally.molecules == 0) throw no_usable_read(file, tally, rules);
  if ((rules.modality == Modality::Deaminase ? tally.modified : tally.calls) == 0) {
    throw NothingToAnalyse({file.string(), {}},
                           rules.modality == Modality::Deaminase
                               ? "no read differs from the reference as a deaminated one would"
                               : "no read has a call",
                           remedy_for_no_calls(tally, rules));
  }
  summary.count("reads", tally.molecules);
  summarise_skipped(tally.skipped, summary);
  for (const auto& [reason, count] : tally.skipped) {
    const std::string remedy = remedy_for(reason, tally, rules);
    // Parents normally outnumber the duplex reads, each of which has two.
    if (count > tally.molecules && !remedy.empty() && reason != "duplex_parent")
      summary.warn(Code::Doubtful, "reads",
                   fmt::format("most were skipped: {}. {}", in_words(reason), remedy));
  }
  // A deaminase may really change few bases, so its reads are doubted only if they have MM tags
  // too.
  const bool should_change = rules.modality == Modality::Conversion ||
                             (rules.modality == Modality::Deaminase && !tally.mod_groups.empty());
  if (should_change && is_hardly_changed(tally, rules.modality))
    summary.warn(Code::Doubtful, "reads",
                 "few bases are changed. " + remedy_for_no_calls(tally, rules));
}

}  // namespace adata::smf
