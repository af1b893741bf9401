#include "smf/model/group_notes.hpp"

#include "core/text.hpp"

namespace adata::smf {
namespace {

constexpr Index kMostGroupsNamed = 8;

}  // namespace

void GroupNotes::put_into(Summary& summary) const {
  if (std::ssize(notes_) <= kMostGroupsNamed) {
    for (const Note& note : notes_) summary.add(note);
    return;
  }
  Note first = notes_.front();
  first.message += " (likewise in " + counted(std::ssize(notes_) - 1, "other group") + ")";
  summary.add(std::move(first));
}

std::string list_groups(std::vector<std::string> names) {
  const Index more = std::ssize(names) - kMostGroupsNamed;
  if (more <= 0) return list_names(names);
  names.resize(kMostGroupsNamed);
  return list_names(names) + " and " + with_commas(more) + " more";
}

}  // namespace adata::smf
