#include "formats/loom/name_positions.hpp"

#include "model/columns.hpp"

namespace adata::loom {

NamePositions::NamePositions(const ArrayPtr& names) {
  std::int32_t position = 0;
  for (std::string& name : read_texts(names)) {
    const auto [entry, is_first] = positions_.emplace(std::move(name), position++);
    if (!is_first) entry->second = Selection::kGap;
  }
}

std::int32_t NamePositions::operator()(const std::string& name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? found->second : Selection::kGap;
}

}  // namespace adata::loom
