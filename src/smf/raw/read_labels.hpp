#pragma once

#include "core/file.hpp"
#include "smf/input/alignment_file.hpp"
#include "smf/input/alignment_paths.hpp"

namespace adata::smf {

/// What a read, its read group and its file's name say of its sample.
struct SampleClues {
  /// Where the barcode is from: a demultiplexer's name for it, the index as it was sequenced, a
  /// barcode in the file's name, or nowhere.
  enum class Source : std::uint8_t { Name, Index, File, None };

  std::size_t file = 0;
  Source source = Source::None;
  std::string barcode;
  /// The read group's alias or SM, unless it is a placeholder.
  std::string declared;
  std::string library;

  auto operator<=>(const SampleClues&) const = default;
};

/// Where a read came from.
struct ReadLabels {
  /// Its place in ReadStore::origins.
  std::size_t origin = 0;
  std::string pod5_origin;
  std::string demux_type;
};

/// Reads the labels of one file's records.
class Labeller {
 public:
  /// `number` is the file's place among the inputs.
  /// A barcode may be in the name of its `origin`, which is normally the file itself.
  Labeller(const AlignmentFile& file, const Path& origin, std::size_t number,
           bool already_demultiplexed);

  /// For a read of each read group that has no BC tag.
  const std::map<std::string, SampleClues, std::less<>>& read_groups() const { return groups_; }

  SampleClues clues_of(const bam1_t& record) const;
  ReadLabels labels_of(const bam1_t& record, std::size_t origin) const;

 private:
  void recognise_dorado_groups();

  bool already_demultiplexed_;
  SampleClues of_file_;
  std::map<std::string, SampleClues, std::less<>> groups_;
};

/// QNAME, less the /1 or /2 of a mate.
std::string molecule_name(const bam1_t& record);

}  // namespace adata::smf
