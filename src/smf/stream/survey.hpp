#pragma once

#include "adata/element.hpp"
#include "smf/raw/diagnosis.hpp"
#include "smf/raw/samples.hpp"
#include "smf/stream/called_molecule.hpp"

// The first pass over a file. It reads every record, so that what it finds does not depend on an
// index, on the compression, or on whether the file came through a pipe.
namespace adata::smf {

/// Tells the records of one file apart by their clues to a sample, and their values of some tags.
class Origins {
 public:
  Origins(const Source& source, const AlignmentFile& file, std::vector<std::string> tags);

  struct Key {
    SampleClues clues;
    /// Each one's typed_tag.
    std::vector<std::string> tags;

    auto operator<=>(const Key&) const = default;
  };

  /// The number of the record's origin, which may be a new one.
  std::size_t add(const bam1_t& record);
  /// The same for a record that was added. Thread-safe.
  std::size_t find(const bam1_t& record) const;

  const std::vector<Key>& keys() const { return keys_; }
  /// Without their names yet.
  const std::vector<ReadOrigin>& counted() const { return counted_; }
  std::vector<SampleClues> in_header() const;
  /// Each origin's sample, as it would be named if this file were the only one.
  std::vector<std::string> samples(const Path& file) const;

 private:
  Key key_of(const bam1_t& record) const;

  Labeller labeller_;
  std::vector<std::string> tags_;
  std::map<Key, std::size_t> numbers_;
  std::vector<Key> keys_;
  std::vector<ReadOrigin> counted_;
};

struct SurveyPlan {
  /// The tags that divide origins.
  std::vector<std::string> tags;
  /// About how many bases of each origin are picked.
  Index picked_bases = 0;
  /// Sees each record in turn, if it is set.
  std::function<void(const bam1_t&)> inspect{};
};

struct PickedMolecule {
  std::size_t origin;
  std::uint64_t hash;
  /// Only its calls, their bases and their strand.
  Molecule molecule;
  /// Where it is aligned, or -1.
  int contig;
  Range span;
};

struct Survey {
  Origins origins;
  /// In order of hash.
  std::vector<PickedMolecule> picked;
  /// Of those that were picked, usable or not.
  Tally tally;

  /// The enzyme's likely site types that show access.
  std::vector<SiteType> access_sites(Modality modality) const;
};

/// It refuses reads that do not fit their reference.
Survey survey(const Source& source, const SurveyPlan& plan, Task& task);

/// Throws, with the likely cause, unless the picked reads have calls. Warns if most have none.
void require_calls(const Source& source, const Survey& surveyed, Summary& summary);

/// A row for each origin of each file in turn, with its barcode, its sample, its tags and the
/// columns of any sample sheet.
Table label_origins(const std::vector<Source>& sources, const std::vector<Origins>& origins,
                    const std::vector<std::string>& tags, Task& task);

}  // namespace adata::smf
