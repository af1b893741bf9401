#include "smf/model/sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "adata/error.hpp"
#include "core/text.hpp"

namespace adata::smf {
namespace {

template <class Enum>
Enum named_among(std::span<const std::string_view> names, const std::string& name,
                 const char* what) {
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw UsageError(fmt::format("'{}' is no {}", name, what),
                   fmt::format("Choose from {}", fmt::join(names, ", ")));
}

}  // namespace

Modality modality_named(const std::string& name) {
  return named_among<Modality>(kModalityNames, name, "modality");
}

std::string_view name_of(SiteType type) {
  return kSiteTypeNames.at(static_cast<std::size_t>(type));
}

SiteFlags flags_of(const std::vector<SiteType>& types) {
  SiteFlags flags = 0;
  for (const SiteType type : types) flags |= flag_of(type);
  return flags;
}

SiteFlags with_ambiguous(SiteFlags flags) {
  return (flags & (flag_of(SiteType::GpC) | flag_of(SiteType::CpG))) != 0
             ? flags | flag_of(SiteType::Ambiguous)
             : flags;
}

char complement(char base) {
  constexpr std::string_view kBases = "ACGT";
  const std::size_t position = kBases.find(base);
  return position == std::string_view::npos ? base : kBases[3 - position];
}

std::vector<SiteType> site_types_named(const std::vector<std::string>& names) {
  std::vector<SiteType> types;
  for (const std::string& name : names) {
    const auto type = named_among<SiteType>(kSiteTypeNames, name, "site type");
    if (std::ranges::count(types, type) == 0) types.push_back(type);
  }
  return types;
}

std::string names_of(const std::vector<SiteType>& types) {
  std::string names;
  for (const SiteType type : types)
    names += (names.empty() ? "" : ",") + std::string(name_of(type));
  return names;
}

std::string_view name_of(Strand strand) {
  return strand == Strand::Top ? "top" : strand == Strand::Bottom ? "bottom" : "both";
}

bool is_site(SiteType type, Strand strand, char before, char base, char after) {
  if (before == 0 || after == 0) return false;
  if (strand != Strand::Top &&
      is_site(type, Strand::Top, complement(after), complement(base), complement(before)))
    return true;
  if (strand == Strand::Bottom) return false;
  if (type == SiteType::A) return base == 'A';
  if (base != 'C') return false;
  return type == SiteType::C || type == type_of_c(before == 'G', after == 'G');
}

std::vector<SiteType> usual_sites(Modality modality, std::string_view called_bases) {
  if (modality == Modality::Deaminase) return {SiteType::C};
  if (modality == Modality::Direct ? called_bases != "C" : called_bases == "A")
    return {SiteType::A};
  return {SiteType::GpC, SiteType::CpG};
}

std::vector<SiteType> showing_access(std::vector<SiteType> types) {
  if (std::ranges::count(types, SiteType::GpC) > 0) std::erase(types, SiteType::CpG);
  return types;
}

std::string reference_strand(std::string_view reference, Strand strand) {
  return fmt::format("{}_{}", reference, name_of(strand));
}

std::string site_column(std::string_view reference, Strand strand, SiteType type) {
  // The writer would replace the slashes anyway, and later stages must find the column.
  return replace_all(
      replace_all(fmt::format("{}_{}_site", reference_strand(reference, strand), name_of(type)),
                  '/', '_'),
      '\\', '_');
}

}  // namespace adata::smf
