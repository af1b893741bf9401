#pragma once

#include <array>
#include <string>

#include "adata/smf_options.hpp"

// Chemistries that change bases, conversion and deamination, and the strand that they acted on.
namespace adata::smf {

/// A chemistry that changes every unmodified base of one kind, as seen on the top strand.
struct Conversion {
  std::string_view name;
  char base;
  char becomes;
};

inline constexpr std::array<Conversion, 2> kConversions{
    {{kConversionTypeNames[0], 'C', 'T'}, {kConversionTypeNames[1], 'A', 'G'}}};
inline constexpr std::string_view kUnconvertedSuffix = "_unconverted_top";

inline const Conversion& conversion_of(ConversionType type) {
  return kConversions.at(static_cast<std::size_t>(type));
}

/// What the name of a record in a converted FASTA says, as in amp_5mC_bottom.
struct RecordName {
  std::string reference;
  /// False for the name of a plain contig.
  bool is_derived = false;
  /// Null unless it is converted.
  const Conversion* conversion = nullptr;
  bool bottom = false;
};

RecordName parse_record_name(const std::string& name);

/// A changed base. For example, a reference C read as T speaks for the top strand, and a G read as
/// A for the bottom.
struct StrandVote {
  Index position;
  bool top;

  auto operator<=>(const StrandVote&) const = default;
};

struct StrandEvidence {
  Index top = 0;
  Index bottom = 0;
  /// The share of votes that agree with their side's majority, under the best cut in two.
  double purity = 1;
  /// The middle of the best cut between opposite majorities, or -1. One stray vote at an end makes
  /// such a cut, so alone it proves nothing.
  Index switch_position = -1;
};

/// The votes must be in order of position.
StrandEvidence weigh_votes(const std::vector<StrandVote>& votes);

}  // namespace adata::smf
