#include <algorithm>

#include "core/text.hpp"
#include "ops/concat/parts.hpp"
#include "ops/differ.hpp"

namespace adata {
namespace {

Mapping kept_members(const std::vector<const Mapping*>& inputs, Merge strategy,
                     const std::string& path, std::vector<std::string>& dropped, Task& task) {
  Named<std::vector<const Element*>> by_name;
  for (const Mapping* input : inputs) {
    for (const auto& [name, member] : *input)
      (by_name.contains(name) ? *by_name.find(name) : by_name.set(name, {})).push_back(&member);
  }
  Mapping merged;
  for (const auto& entry : by_name) {
    task.check_cancelled();
    const std::vector<const Element*>& members = entry.value;
    const std::string own = join_path(path, entry.name);
    std::vector<const Mapping*> nested;
    nested.reserve(members.size());
    for (const Element* member : members) nested.push_back(member->as<Mapping>());
    const auto agree = [&] {
      return std::all_of(members.begin() + 1, members.end(), [&](const Element* member) {
        return same_content(*members.front(), *member, task);
      });
    };

    const bool eligible =
        strategy != Merge::Drop && (strategy != Merge::Same || members.size() == inputs.size());
    if (eligible && std::ranges::count(nested, nullptr) == 0) {
      Mapping inner = kept_members(nested, strategy, own, dropped, task);
      if (!inner.empty()) merged.set(entry.name, std::move(inner));
    } else if (eligible && (strategy == Merge::First ||
                            (strategy == Merge::Only ? members.size() == 1 : agree()))) {
      merged.set(entry.name, *members.front());
    } else {
      dropped.push_back(own);
    }
  }
  return merged;
}

}  // namespace

Mapping merge_members(const std::vector<const Mapping*>& inputs, Merge strategy,
                      const std::string& path, const std::string& option, Task& task) {
  std::vector<std::string> dropped;
  Mapping merged = kept_members(inputs, strategy, "", dropped, task);
  if (!dropped.empty())
    task.summary().left_out(Code::Excluded, path,
                            list_names(dropped) + "; " + option + " chooses what is kept");
  return merged;
}

}  // namespace adata
