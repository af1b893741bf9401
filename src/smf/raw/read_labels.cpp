#include "smf/raw/read_labels.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"
#include "smf/input/barcodes.hpp"

namespace adata::smf {
namespace {

using Source = SampleClues::Source;

/// One index or two, such as ACGTACGT-TTGANCAA. A shorter word may be an alias, such as GATA.
bool is_index_sequence(std::string_view text) {
  constexpr std::size_t kShortestIndex = 6;
  return text.size() >= kShortestIndex && text.find_first_not_of("ACGTN-+") == text.npos;
}

std::string declared_sample(const ReadGroupLine& line) {
  // What sequencers and pipelines write when nobody has named the sample.
  constexpr std::array<std::string_view, 8> kPlaceholders{
      "unnamedsample", "no_sample", "no_sample_id", "unknown", "sample", "none", "null", "na"};
  if (!line.alias.empty() && !is_bare_barcode(line.alias)) return line.alias;
  return std::ranges::count(kPlaceholders, lower_case(line.sample)) > 0 ? "" : line.sample;
}

/// dorado ends a read group's id with its barcode.
std::string barcode_in_group(std::string_view id) {
  return id.ends_with(kUnclassified) ? std::string(kUnclassified) : barcode_in(id);
}

/// PacBio's lima ends a read group's id with a pair of barcodes, as in 7be8b5ca/2--2.
std::string barcode_pair_in(const std::string& id) {
  const std::size_t slash = id.find('/');
  return id.find("--", slash) == std::string::npos ? "" : id.substr(slash + 1);
}

void give_barcode(SampleClues& clues, Source source, std::string_view barcode) {
  if (barcode.empty()) return;
  clues.source = source;
  clues.barcode = barcode;
}

/// At how many ends the demultiplexer found the barcode, if it says.
std::optional<int> barcoded_ends(const bam1_t& record) {
  constexpr std::array<std::string_view, 4> kOneEnd{"left_only", "right_only", "read_start_only",
                                                    "read_end_only"};
  constexpr double kPassingScore = 0.65;
  if (const std::string_view ends = text_tag(record, "BM"); !ends.empty()) {
    return ends == "both" ? 2 : static_cast<int>(std::ranges::count(kOneEnd, ends));
  }
  const std::uint8_t* scores = bam_aux_get(&record, "bi");
  if (scores == nullptr || bam_auxB_len(scores) < 7) return std::nullopt;
  return static_cast<int>(bam_auxB2f(scores, 3) > kPassingScore) +
         static_cast<int>(bam_auxB2f(scores, 6) > kPassingScore);
}

}  // namespace

Labeller::Labeller(const AlignmentFile& file, const Path& origin, std::size_t number,
                   bool already_demultiplexed)
    : already_demultiplexed_(already_demultiplexed), of_file_{number} {
  const ReadSet set = read_set_of(origin);
  give_barcode(of_file_, Source::File,
               set.barcode.empty() && already_demultiplexed ? set.name : set.barcode);

  // Where a file has only one pair or index, its name is the better label.
  std::set<std::string> pairs;
  std::set<std::string> indexes;
  for (const ReadGroupLine& line : file.read_groups()) {
    pairs.insert(barcode_pair_in(line.id));
    indexes.insert(line.index_sequence);
  }
  for (const ReadGroupLine& line : file.read_groups()) {
    SampleClues& clues = groups_[line.id] = of_file_;
    clues.declared = declared_sample(line);
    clues.library = line.library;
    // From the weakest evidence to the strongest.
    if (indexes.size() > 1) give_barcode(clues, Source::Index, line.index_sequence);
    if (pairs.size() > 1) give_barcode(clues, Source::Name, barcode_pair_in(line.id));
    give_barcode(clues, Source::Name, barcode_in_group(line.id));
    give_barcode(clues, Source::Name, line.alias);
  }
  recognise_dorado_groups();
}

/// dorado has a group RUN_MODEL_BARCODE for each barcode or alias, and leaves the reads that it
/// could not classify in RUN_MODEL.
void Labeller::recognise_dorado_groups() {
  for (auto& [id, clues] : groups_) {
    for (std::size_t cut = id.find('_'); cut != std::string::npos; cut = id.find('_', cut + 1)) {
      const auto plain = groups_.find(id.substr(0, cut));
      if (plain == groups_.end()) continue;
      // A model's name has an @, and a duplex group adds a second model.
      const bool follows_model = id.rfind('@') < cut;
      if (clues.source != Source::Name && follows_model)
        give_barcode(clues, Source::Name, id.substr(cut + 1));
      if (clues.source == Source::Name && plain->second.source == Source::None)
        give_barcode(plain->second, Source::Name, kUnclassified);
    }
  }
}

SampleClues Labeller::clues_of(const bam1_t& record) const {
  const std::string_view id = text_tag(record, "RG");
  const auto group = groups_.find(id);
  SampleClues clues = group != groups_.end() ? group->second : of_file_;
  if (group == groups_.end()) give_barcode(clues, Source::Name, barcode_in_group(id));
  const std::string_view tag = text_tag(record, "BC");
  if (!is_index_sequence(tag)) {
    give_barcode(clues, Source::Name, tag);
  } else if (clues.source == Source::None) {
    give_barcode(clues, Source::Index, tag);
  }
  return clues;
}

ReadLabels Labeller::labels_of(const bam1_t& record, std::size_t origin) const {
  constexpr std::array<const char*, 3> kDemuxTypes{"unclassified", "single", "double"};
  ReadLabels labels{origin};
  // PacBio's fn is an integer, a count of passes, and so is not found here.
  const std::string_view signal_file = text_tag(record, "fn");
  labels.pod5_origin =
      signal_file.empty() ? "unknown" : signal_file.substr(signal_file.rfind('/') + 1);
  const std::optional<int> ends = barcoded_ends(record);
  labels.demux_type = already_demultiplexed_ ? "already" : ends ? kDemuxTypes.at(*ends) : "unknown";
  escape_invalid_utf8(labels.pod5_origin);
  return labels;
}

std::string molecule_name(const bam1_t& record) {
  std::string name = bam_get_qname(&record);
  if ((record.core.flag & BAM_FPAIRED) != 0 && (name.ends_with("/1") || name.ends_with("/2")))
    name.resize(name.size() - 2);
  escape_invalid_utf8(name);
  return name;
}

}  // namespace adata::smf
