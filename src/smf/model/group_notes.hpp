#pragma once

#include "adata/summary.hpp"

namespace adata::smf {

/// The same remark on any number of groups. A few get a note each, and many get one between them.
class GroupNotes {
 public:
  GroupNotes(Note::Kind kind, Code code) : kind_(kind), code_(code) {}

  void add(std::string group, std::string message) {
    notes_.push_back({kind_, std::move(group), std::move(message), code_});
  }
  void put_into(Summary& summary) const;

 private:
  Note::Kind kind_;
  Code code_;
  std::vector<Note> notes_;
};

/// The first few of them, and how many more there are.
std::string list_groups(std::vector<std::string> names);

}  // namespace adata::smf
