#pragma once

#include "numeric/intervals.hpp"
#include "smf/decoder/length_decoder.hpp"
#include "smf/raw/mates.hpp"
#include "smf/stream/source.hpp"

namespace adata::smf {

/// A molecule's calls on its *axis*. That is SEQ for direct calls, which so need no reference, and
/// for the others the reference from the first aligned base.
struct CalledMolecule : Molecule {
  /// They refer to the records.
  std::vector<AlignedRead> mates;
  bool is_along_read = false;

  /// A border on the axis as one on the reference, and back.
  Index reference_at(Index border) const;
  Index axis_at(Index reference_border) const;
  /// The same in one mate's SEQ.
  Index query_at(const AlignedRead& mate, Index border) const;
  /// Between the mates, on the axis.
  Range gap() const;
  /// `present_in` any of its mates.
  numeric::Intervals present() const;

  /// Gives `visit` each stretch of the axis that is aligned, and where it begins on the reference.
  template <class Visit>
  void for_each_aligned(const Visit& visit) const {
    if (!is_along_read) return visit(Range{0, facts.span.size()}, facts.span.begin);
    for (const AlignedRead::Match& match : mates.front().matches)
      visit(Range{match.query, match.query + match.length}, match.reference);
  }
};

/// The stretches of the reference that a read has, across deletions too short for a nucleosome to
/// notice.
numeric::Intervals present_in(const AlignedRead& read);

/// It refuses a molecule whose chemistry failed, by the rules of preprocess.
std::variant<CalledMolecule, SkipReason> call_molecule(const MateRecords& records,
                                                       const Source& source,
                                                       const Contigs& contigs);

/// Picks a molecule's calls at the sites that a model reads, and makes them binary.
class SitePicker {
 public:
  SitePicker(const Options& options, const std::vector<SiteType>& types, bool with_gcg);

  double threshold() const { return threshold_; }
  OwnCalls operator()(const Molecule& molecule) const;

 private:
  ContextChannels channels_;
  double threshold_;
};

}  // namespace adata::smf
