#include "adata/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "core/text.hpp"

namespace adata {

class Summary::State {
 public:
  void add(const Note& note) {
    const std::scoped_lock lock(mutex);
    if (notes.insert(note).second) pass_on(note);
  }

  void add(const Fact& fact) {
    const std::scoped_lock lock(mutex);
    const auto known = std::ranges::find(facts, fact.key, &Fact::key);
    (known == facts.end() ? facts.emplace_back() : *known) = fact;
    pass_on(fact);
  }

  void add_follower(const std::shared_ptr<State>& follower) {
    const std::scoped_lock lock(mutex);
    std::erase_if(followers_, [](const auto& known) { return known.expired(); });
    if (std::ranges::count(followers_, follower, &std::weak_ptr<State>::lock) > 0) return;
    followers_.push_back(follower);
    for (const Fact& fact : facts) follower->add(fact);
    for (const Note& note : notes) follower->add(note);
  }

  std::string file;
  bool collecting = false;
  std::mutex mutex;
  std::vector<Fact> facts;
  std::set<Note> notes;

 private:
  void pass_on(const auto& news) {
    for (const auto& follower : followers_) {
      if (const auto alive = follower.lock()) alive->add(news);
    }
  }

  std::vector<std::weak_ptr<State>> followers_;
};

Summary::Summary() : state_(std::make_shared<State>()) {}

std::vector<Fact> Summary::facts() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->facts;
}

std::vector<Note> Summary::notes() const {
  const std::scoped_lock lock(state_->mutex);
  return {state_->notes.begin(), state_->notes.end()};
}

void Summary::state(std::string key, std::string value) {
  state_->add(Fact{std::move(key), std::move(value)});
}

void Summary::count(std::string key, std::int64_t number) {
  state_->add(Fact{std::move(key), with_commas(number), number});
}

void Summary::add(Note note) {
  if (note.file.empty()) note.file = state_->file;
  state_->add(note);
}

void Summary::info(Code code, std::string element, std::string message) {
  add({Note::Kind::Info, std::move(element), std::move(message), code});
}

void Summary::warn(Code code, std::string element, std::string message) {
  add({Note::Kind::Warning, std::move(element), std::move(message), code});
}

void Summary::left_out(Code code, std::string element, std::string reason) {
  add({Note::Kind::LeftOut, std::move(element), std::move(reason), code});
}

void Summary::error(Code code, std::string element, std::string message) {
  add({Note::Kind::Error, element.empty() ? "/" : std::move(element), std::move(message), code});
}

void Summary::renamed(std::string element, const std::string& new_name, const std::string& reason) {
  add({Note::Kind::Renamed, std::move(element), fmt::format("now {}, as {}", new_name, reason),
       Code::Renamed});
}

void Summary::collect_errors() { state_->collecting = true; }

bool Summary::attempt(const Origin& origin, const std::function<void()>& work) {
  try {
    within(origin, work);
    return true;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& failure) {
    if (!state_->collecting) throw;
    const std::string& element = failure.origin().element;
    error(failure.code(), element.empty() ? origin.element : element, failure.problem());
    return false;
  }
}

void Summary::violation(Code code, std::string element, std::string message) {
  if (state_->collecting) error(code, std::move(element), std::move(message));
}

Summary Summary::apart(std::string file) const {
  Summary other;
  other.state_->file = std::move(file);
  other.state_->collecting = state_->collecting;
  return other;
}

void Summary::follow(const Summary& other) {
  if (other.state_ != state_) other.state_->add_follower(state_);
}

}  // namespace adata
