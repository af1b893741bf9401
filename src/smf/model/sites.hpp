#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "adata/smf_options.hpp"

// The vocabulary that all stages share.
namespace adata::smf {

inline std::string_view name_of(Modality modality) {
  return kModalityNames.at(static_cast<std::size_t>(modality));
}

/// In any letter case. Anything else is a UsageError.
Modality modality_named(const std::string& name);

inline constexpr std::array kSiteTypes{SiteType::GpC,    SiteType::CpG, SiteType::Ambiguous,
                                       SiteType::OtherC, SiteType::C,   SiteType::A};

std::string_view name_of(SiteType type);
/// "GpC,CpG", as a setting lists them.
std::string names_of(const std::vector<SiteType>& types);
/// Without repeats.
std::vector<SiteType> site_types_named(const std::vector<std::string>& names);

/// A bit for each SiteType.
using SiteFlags = std::uint8_t;

constexpr SiteFlags flag_of(SiteType type) { return 1U << static_cast<unsigned>(type); }

SiteFlags flags_of(const std::vector<SiteType>& types);

/// Adds GCG sites to GpC or CpG. They cannot say which enzyme acted, but they do tell reads apart.
SiteFlags with_ambiguous(SiteFlags flags);

inline std::string name_of(TransitionModel kind) {
  return std::string(kTransitionModelNames.at(static_cast<std::size_t>(kind)));
}

inline std::string name_of(FeatureGroup group) {
  return std::string(kFeatureGroupNames.at(static_cast<std::size_t>(group)));
}

char complement(char base);

/// The strand that a molecule's calls are on. A PacBio or duplex read has calls on both, and which
/// way it happens to be aligned means nothing.
enum class Strand { Top, Bottom, Both };

constexpr Strand strand_of(bool bottom) { return bottom ? Strand::Bottom : Strand::Top; }
std::string_view name_of(Strand strand);

/// By its neighbours on its own strand.
constexpr SiteType type_of_c(bool follows_g, bool precedes_g) {
  if (follows_g) return precedes_g ? SiteType::Ambiguous : SiteType::GpC;
  return precedes_g ? SiteType::CpG : SiteType::OtherC;
}

/// The enzyme's likely site types, from the modality and the bases that have calls: A, C or AC.
std::vector<SiteType> usual_sites(Modality modality, std::string_view called_bases);

/// Those of an enzyme's site types that show access. Beside GpC, CpG is the cell's own methylation.
std::vector<SiteType> showing_access(std::vector<SiteType> types);

/// Whether the middle of three top-strand bases is such a site on the given strand. A zero stands
/// for what lies beyond the reference, so that its first and last base are never sites.
bool is_site(SiteType type, Strand strand, char before, char base, char after);

/// "amp_top".
std::string reference_strand(std::string_view reference, Strand strand);

/// "amp_top_GpC_site".
std::string site_column(std::string_view reference, Strand strand, SiteType type);

}  // namespace adata::smf
