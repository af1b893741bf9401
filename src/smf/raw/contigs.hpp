#pragma once

#include <set>

#include "smf/raw/molecule.hpp"

namespace adata::smf {

/// The contigs of one file, by the numbers that its records give them. Those of a converted FASTA
/// stand for their original *reference*.
class Contigs {
 public:
  Contigs(const AlignmentFile& file, Modality modality);

  const Contig& operator[](int number) const { return contigs_[number]; }
  /// For AlignmentFile::prepare.
  std::map<int, std::vector<Range>> spans_of(const std::vector<Region>& regions) const;
  /// Call when a contig's first read comes, so that the FASTA needs only the contigs in use.
  void find_in(const Fasta* fasta, int number);

 private:
  std::string file_;
  std::vector<Contig> contigs_;
};

/// A converted FASTA has the original under another name.
std::string fasta_record_for(const Fasta& fasta, const std::string& reference);

/// What the files' headers say.
struct References {
  /// By name, less any conversion suffix.
  Named<Index> lengths;
  /// A CRAM may need any contig of its header, whatever the regions.
  std::set<std::string> in_crams;

  /// Throws if a reference has another length than before.
  void add(const AlignmentFile& file, Modality modality);
  /// The records that a FASTA may be asked for, to read these regions.
  std::set<std::string> fasta_records(const std::vector<Region>& regions) const;
};

}  // namespace adata::smf
