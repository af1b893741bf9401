#pragma once

#include <variant>

#include "smf/model/chromatin.hpp"
#include "smf/raw/molecule.hpp"

// fibertools' tags: the arrays ns, nl, as and al, and the molecular annotations Ma and Aq. They
// count along the read as it was sequenced, whereas a Chromatin here counts along SEQ.
namespace adata::smf::layout {

/// The first of these tags, or of their companions, that the record has. Empty if it has none.
std::string_view chromatin_tag_in(const bam1_t& record);

void remove_chromatin_tags(bam1_t& record);

/// The record must have none yet.
void write_chromatin_tags(const Chromatin& chromatin, bam1_t& record);

/// Without the scores. As in fibertools and IGV, annotations take precedence over the arrays.
std::variant<Chromatin, SkipReason> read_chromatin_tags(const AlignedRead& read);

}  // namespace adata::smf::layout
