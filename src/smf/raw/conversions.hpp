#pragma once

#include <array>
#include <string>

namespace adata::smf {

/// A chemistry that changes every unmodified base of one kind, as seen on the top strand.
struct Conversion {
  std::string_view name;
  char base;
  char becomes;
};

inline constexpr std::array<Conversion, 2> kConversions{{{"5mC", 'C', 'T'}, {"6mA", 'A', 'G'}}};
inline constexpr std::string_view kUnconvertedSuffix = "_unconverted_top";

/// In any letter case. Anything else is a UsageError.
const Conversion& conversion_named(const std::string& name);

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

}  // namespace adata::smf
