#pragma once

#include <variant>

#include "smf/model/sites.hpp"
#include "smf/raw/aligned_read.hpp"
#include "smf/raw/base_mods.hpp"
#include "smf/raw/conversions.hpp"
#include "smf/raw/read_labels.hpp"

namespace adata::smf {

/// A whole molecule's calls at one type of site, whatever part of it a region holds.
struct SiteCount {
  std::int32_t called = 0;
  /// Those above one half.
  std::int32_t modified = 0;
};

/// What obs says of a molecule: one read, or a pair of mates.
struct MoleculeFacts {
  std::string name;
  ReadLabels labels;
  /// The typed_tag of each of DecodingRules::tags.
  std::vector<std::string> tags;
  const char* pair_state = "single";
  /// The conversion, for that modality.
  std::string_view dataset;
  Strand strand = Strand::Top;
  /// The bases, "A", "C" or "A+C", that have calls on the other strand too.
  const char* both_strands = "none";
  Range span;
  /// The longest stretch of the span that no read covers: the gap between mates, or a CIGAR's N.
  Range unsequenced;
  Index read_length = 0;
  Index mapped_length = 0;
  Index reference_length = 0;
  double read_quality = 0;
  Index mapping_quality = 0;
  Index longest_insertion = 0;
  Index longest_deletion = 0;
  StrandEvidence evidence;
  /// By SiteType.
  std::array<SiteCount, kSiteTypes.size()> site_counts{};
};

struct Molecule {
  MoleculeFacts facts;
  /// Both run along `facts.span`.
  std::vector<Call> calls;
  std::string reference;
  bool calls_a = false;
  bool calls_c = false;
};

/// Why a molecule gets no row, as the summary counts it.
using SkipReason = std::string_view;

/// How one contig of a file's header is to be read.
struct Contig {
  RecordName name;
  Index length;
  /// Its record in the FASTA; empty if the reference comes from MD tags.
  std::string fasta_record;
};

struct DecodingRules {
  Modality modality;
  std::vector<std::string> mod_codes;
  /// For conversion reads on plain contigs. Null if the options name several.
  const Conversion* conversion;
  bool already_demultiplexed;
  const Fasta* fasta;
  std::vector<std::string> tags;
  /// Whether MoleculeFacts::site_counts are wanted.
  bool counts_sites = true;
};

/// Throws a UsageError if the options have none.
Modality given_modality(const Options& options);

DecodingRules decoding_rules(Modality modality, const RawOptions& options, const Fasta* fasta);

/// `mates` are one or two records on `contig`. Their sequences get plain bases for = and for a
/// deaminase's Y and R.
std::variant<Molecule, SkipReason> decode_molecule(std::vector<AlignedRead>& mates,
                                                   const Contig& contig,
                                                   const DecodingRules& rules);

/// Direct calls along SEQ, which stands for the reference, so that the read need not be aligned. Of
/// the facts, it has only the span and the strands.
std::variant<Molecule, SkipReason> decode_along_read(const AlignedRead& read,
                                                     const DecodingRules& rules);

}  // namespace adata::smf
