#include "formats/loom/write/flat_names.hpp"

#include "core/text.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::loom {

std::optional<std::string> FlatNames::add(const std::string& name, const std::string& source,
                                          Element element) {
  std::string stored = hdf5_name_for(name);
  if (stored != name) {
    stored = unique_name(stored, [&](const std::string& candidate) {
      return members_.contains(candidate) || expected_.contains(candidate);
    });
    summary_.renamed(source, join_path(group_, stored), "the name cannot be stored");
  }
  const auto [holder, is_new] = sources_.emplace(stored, source);
  if (!is_new) {
    summary_.left_out(Code::NameTaken, source,
                      join_path(group_, stored) + " is taken by " + holder->second);
    return std::nullopt;
  }
  members_.set(stored, std::move(element));
  return stored;
}

}  // namespace adata::loom
