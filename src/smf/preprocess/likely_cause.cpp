#include "smf/preprocess/likely_cause.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace adata::smf {

std::string cause_of_few_calls(const ReadCalls& calls, const std::vector<SiteType>& targets) {
  std::vector<SiteType> called;
  for (const SiteType type : {SiteType::GpC, SiteType::CpG, SiteType::C, SiteType::A}) {
    const SiteStatistics& sites = calls.of(type);
    const Index spanned = std::reduce(sites.in_span.begin(), sites.in_span.end());
    if (2 * sites.total().called > spanned) called.push_back(type);
  }
  if (called.empty() || std::ranges::is_permutation(called, targets)) {
    return "Few sites of the reference have calls. Check that [[fasta]] is the reference that the "
           "reads were aligned to, that the region has such sites, and that [[modality]] matches "
           "the "
           "reads' encoding";
  }
  return fmt::format(
      "The site type is the likely cause: the reads have calls at {}, and [[sites]] is {}",
      names_of(called), names_of(targets));
}

std::string cause_of_modified_share(Modality modality, SiteType type, double share) {
  const bool few = share < 0.5;
  const char* cause = nullptr;
  if (modality == Modality::Direct) {
    cause = few ? "Either the sample is untreated, or the enzyme has another site type ([[sites]]) "
                  "or encoding ([[modality]], [[mod_codes]])"
                : "Either the DNA is naked, or the encoding lists only modified bases: check the "
                  "MM tags for a '?'";
  } else if (modality == Modality::Conversion) {
    cause =
        few ? "Either the sample is untreated, or the enzyme has another site type ([[sites]])"
            : "Either the reference is a converted one (pass the original as [[fasta]]), or the "
              "reads have another encoding ([[modality]]), or the DNA is naked";
  } else {
    cause =
        few ? "Either the sample is untreated, or the reads have another encoding "
              "([[modality]]), or the reference is wrong ([[fasta]])"
            : "Either the reads are bisulfite converted ([[modality=conversion]]), or the DNA is "
              "naked";
  }
  return fmt::format("{:.1f}% of {} calls are modified. {}", 100 * share, name_of(type), cause);
}

std::string cause_of_no_conversion() {
  return "The reads do not look converted. Either the reference is a converted one or the wrong "
         "one (pass the original as [[fasta]]), or the reads have another encoding ([[modality]])";
}

}  // namespace adata::smf
