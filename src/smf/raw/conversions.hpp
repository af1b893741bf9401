#pragma once

#include <array>
#include <string>

#include "adata/smf_options.hpp"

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

}  // namespace adata::smf
