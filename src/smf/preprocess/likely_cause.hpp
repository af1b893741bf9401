#pragma once

#include "smf/preprocess/read_calls.hpp"

// Why nearly all reads fail a filter on their calls. Each gives a sentence for the user.
namespace adata::smf {

std::string cause_of_few_calls(const ReadCalls& calls, const std::vector<SiteType>& targets);

/// `share` is the modified share of all calls at sites of this type.
std::string cause_of_modified_share(Modality modality, SiteType type, double share);

std::string cause_of_no_conversion();

}  // namespace adata::smf
