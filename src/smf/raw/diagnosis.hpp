#pragma once

#include <set>

#include "adata/summary.hpp"
#include "smf/raw/molecule.hpp"

// Whether the reads fit the modality and the reference, and if not, the likely cause.
namespace adata::smf {

using SkipCounts = std::map<SkipReason, Index>;

void add_counts(const SkipCounts& more, SkipCounts& all);
void summarise_skipped(const SkipCounts& skipped, Summary& summary);
/// "3 unmapped, 5 no tags".
std::string describe_skipped(const SkipCounts& skipped);

/// What became of some reads.
struct Tally {
  Index molecules = 0;
  SkipCounts skipped;
  /// The molecules' calls, and those of them that are above one half.
  Index calls = 0;
  Index modified = 0;
  /// Whether any molecule has calls at A, and at C.
  bool calls_a = false;
  bool calls_c = false;

  // How the first reads of each file carry their marks, as `observe` found.
  Index observed = 0;
  /// The heads of MM's groups, such as "C+m".
  std::set<std::string> mod_groups;
  /// Y or R, as DAF-seq pipelines write a deaminated base.
  bool ambiguity_codes = false;
  /// The tags of a bisulfite aligner.
  bool bisulfite_aligner = false;

  /// "A", "C" or "AC".
  std::string called_bases() const {
    return std::string(calls_a ? "A" : "") + (calls_c ? "C" : "");
  }

  void observe(const bam1_t& record);
  void add(const Molecule& molecule);
  void add(const Tally& other);
};

/// Refuses a file whose calls would be wrong: one whose reads are unlike the FASTA, or whose MD
/// tags describe a converted genome.
void check_reference(const Path& file, const Tally& tally, const DecodingRules& rules);

/// Counts the reads in the summary. Throws NothingToAnalyse if none has a call.
void summarise_reads(const Path& file, const Tally& tally, const DecodingRules& rules,
                     Summary& summary);

}  // namespace adata::smf
