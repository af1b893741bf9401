#include "model/algorithms/unique_names.hpp"

#include <set>
#include <unordered_map>

#include "adata/views.hpp"
#include "model/columns.hpp"

namespace adata {

ArrayPtr made_unique(const ArrayPtr& index) {
  std::vector<std::string> names = read_texts(index);
  std::set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, int> repeats;
  for (std::string& name : names) {
    const auto [entry, is_first] = repeats.try_emplace(name, 0);
    if (is_first) continue;
    do {
      name = entry->first + "-" + std::to_string(++entry->second);
    } while (!taken.insert(name).second);
  }
  return text_list(std::move(names));
}

}  // namespace adata
