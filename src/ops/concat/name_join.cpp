#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "adata/views.hpp"
#include "model/columns.hpp"
#include "ops/concat/parts.hpp"

namespace adata {
namespace {

/// Every input's names as numbers, with each distinct list of them held once.
struct NumberedNames {
  std::vector<std::string> names;
  /// Each list, and the inputs that have it.
  std::map<std::vector<std::int32_t>, std::vector<std::size_t>> lists;

  explicit NumberedNames(const std::vector<ConcatInput>& inputs) {
    std::unordered_map<std::string, std::int32_t> numbers;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      std::vector<std::int32_t> list;
      for (const std::string& name : read_texts(inputs[i].dataset.var.index)) {
        const auto [entry, is_new] =
            numbers.try_emplace(name, static_cast<std::int32_t>(names.size()));
        if (is_new) names.push_back(name);
        list.push_back(entry->second);
      }
      lists[std::move(list)].push_back(i);
    }
  }
};

}  // namespace

JoinedNames join_names(const std::vector<ConcatInput>& inputs, Join join, const std::string& side) {
  const NumberedNames numbered(inputs);
  const ArrayPtr& first = inputs.front().dataset.var.index;
  JoinedNames joined{first, std::vector(inputs.size(), Selection::of_range({0, first->length()},
                                                                           first->length()))};
  if (numbered.lists.size() == 1) return joined;

  std::vector<std::size_t> lists_with(numbered.names.size());
  for (const auto& [list, owners] : numbered.lists) {
    std::vector<bool> seen(numbered.names.size());
    for (const std::int32_t name : list) {
      if (seen[name]) {
        throw Error(
            Code::RepeatedNames, {inputs[owners.front()].file, side},
            fmt::format(
                "has the name {} more than once, so it cannot be matched to the other inputs",
                numbered.names[name]),
            "Make the names distinct, as gene ids are");
      }
      seen[name] = true;
      ++lists_with[name];
    }
  }
  // The first input's names were numbered first, and in its order.
  std::vector<std::int64_t> kept;
  for (Index name = 0; name < std::ssize(lists_with); ++name) {
    const bool in_all = lists_with[name] == numbered.lists.size();
    joined.partial += in_all ? 0 : 1;
    if (in_all || join == Join::Outer) kept.push_back(name);
  }
  if (kept.empty()) {
    const auto example = [](const ConcatInput& input) {
      return example_names(*input.dataset.var.index) + " in " + input.file;
    };
    throw Error(Code::Unmatched, {inputs.front().file, side},
                fmt::format("no name is in all inputs; they have, for example, {}, and {}",
                            example(inputs.front()), example(inputs.back())),
                "Name them alike, for example with [[var_names]], or pass [[join=outer]]");
  }
  if (join == Join::Outer)
    std::ranges::sort(kept, {},
                      [&](Index name) -> const std::string& { return numbered.names[name]; });
  joined.names = in_memory(gather(Values(numbered.names), kept));

  for (const auto& [list, owners] : numbered.lists) {
    std::vector<std::int32_t> position(numbered.names.size(), Selection::kGap);
    for (std::int32_t i = 0; i < std::ssize(list); ++i) position[list[i]] = i;
    std::vector<std::int32_t> positions(kept.size());
    std::ranges::transform(kept, positions.begin(), [&](Index name) { return position[name]; });
    const Selection selection(std::move(positions), std::ssize(list));
    for (const std::size_t input : owners) joined.positions[input] = selection;
  }
  return joined;
}

}  // namespace adata
