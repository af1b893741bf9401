#include "adata/base/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adata/base/text.hpp"

namespace adata {

void Report::state(std::string key, std::string value) { set({std::move(key), std::move(value)}); }

void Report::count(std::string key, std::int64_t number) {
  set({std::move(key), with_commas(number), number});
}

void Report::set(Fact fact) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(facts_, fact.key, &Fact::key);
  if (known == facts_.end()) {
    facts_.push_back(std::move(fact));
  } else {
    *known = std::move(fact);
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

void Report::error(std::string element, std::string message) {
  add({Note::Kind::Error, element.empty() ? "/" : std::move(element), std::move(message)});
}

bool Report::attempt(const Origin& origin, const std::function<void()>& work) {
  try {
    within(origin, work);
    return true;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& failure) {
    if (!collecting_) throw;
    const std::string& element = failure.origin().element;
    error(element.empty() ? origin.element : element, failure.problem());
    return false;
  }
}

void Report::violation(std::string element, std::string message) {
  if (collecting_) error(std::move(element), std::move(message));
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
