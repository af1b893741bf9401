#pragma once

#include <set>

#include "adata/summary.hpp"
#include "smf/raw/molecule.hpp"

// Whether the reads fit the modality and the reference, and if not, the likely cause.
namespace adata::smf {

/// What became of some reads.
struct Tally {
  Index molecules = 0;
  std::map<SkipReason, Index> skipped;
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
