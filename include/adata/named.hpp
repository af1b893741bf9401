#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace adata {

/// `name`, or else the first of name_1, name_2, ... that is not taken.
std::string unique_name(const std::string& name,
                        const std::function<bool(const std::string&)>& taken);

/// Values under distinct names, kept in the order added.
template <class T>
class Named {
 public:
  struct Entry {
    std::string name;  ///< Not to be changed through an iterator.
    T value;
  };

  Named() = default;
  Named(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) set(entry.name, entry.value);
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  bool contains(std::string_view name) const { return positions_.contains(name); }

  const T* find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &entries_[found->second].value;
  }
  T* find(std::string_view name) { return const_cast<T*>(std::as_const(*this).find(name)); }

  /// Adds a value at the end, or replaces one in its place.
  T& set(std::string name, T value) {
    if (T* known = find(name)) return *known = std::move(value);
    positions_.emplace(name, entries_.size());
    entries_.push_back({std::move(name), std::move(value)});
    return entries_.back().value;
  }

  /// Removes a value and returns it.
  std::optional<T> take(std::string_view name) {
    const auto found = positions_.find(name);
    if (found == positions_.end()) return std::nullopt;
    const std::size_t position = found->second;
    std::optional<T> value = std::move(entries_[position].value);
    positions_.erase(found);
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(position));
    for (auto& other : positions_) other.second -= other.second > position ? 1 : 0;
    return value;
  }

  /// `name`, with a numeric suffix if it is taken.
  std::string free_name(const std::string& name) const {
    return unique_name(name, [&](const std::string& candidate) { return contains(candidate); });
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(size());
    for (const Entry& entry : entries_) all.push_back(entry.name);
    return all;
  }

 private:
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace adata
