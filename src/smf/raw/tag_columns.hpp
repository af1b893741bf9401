#pragma once

#include "adata/element.hpp"
#include "smf/input/alignment_file.hpp"

// The tags of RawOptions::tags, such as a haplotype's HP, as columns of obs.
namespace adata::smf {

/// A tag's value as text after a letter for its type: i, f or Z. Empty if the record lacks it.
std::string typed_tag(const bam1_t& record, const std::string& tag);

/// From each row's typed_tag: floats, or else a categorical of integers or of text.
Element tag_column(std::vector<std::string> values);

}  // namespace adata::smf
