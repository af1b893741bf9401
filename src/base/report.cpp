#include "adata/base/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace adata {

void Report::state(std::string key, std::string value) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(facts_, key, &Fact::key);
  if (known == facts_.end()) {
    facts_.push_back({std::move(key), std::move(value)});
  } else {
    known->value = std::move(value);
  }
}

void Report::info(std::string element, std::string message) {
  add({Note::Kind::Info, std::move(element), std::move(message)});
}

void Report::warn(std::string element, std::string message) {
  add({Note::Kind::Warning, std::move(element), std::move(message)});
}

void Report::renamed(std::string element, const std::string& new_name, const std::string& reason) {
  add({Note::Kind::Renamed, std::move(element), fmt::format("now {}, as {}", new_name, reason)});
}

void Report::left_out(std::string element, std::string reason) {
  add({Note::Kind::LeftOut, std::move(element), std::move(reason)});
}

std::vector<Fact> Report::facts() const {
  const std::scoped_lock lock(mutex_);
  return facts_;
}

std::vector<Note> Report::notes() const {
  const std::scoped_lock lock(mutex_);
  return {notes_.begin(), notes_.end()};
}

void Report::add(Note note) {
  const std::scoped_lock lock(mutex_);
  notes_.insert(std::move(note));
}

}  // namespace adata
