#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adata/base/error.hpp"

namespace adata {

/// Something that the user should know about one element.
struct Note {
  enum class Kind { Info, Renamed, Warning, LeftOut, Error };

  Kind kind;
  std::string element;
  std::string message;

  auto operator<=>(const Note&) const = default;
};

/// A line of the summary, such as where the cell names came from.
struct Fact {
  std::string key;
  std::string value;
  /// Set if the value is a count.
  std::optional<std::int64_t> number;
};

/// Collects what an operation has to tell. The library never prints. Thread-safe.
class Report {
 public:
  /// Sets a fact, replacing an earlier one with this key.
  void state(std::string key, std::string value);
  void count(std::string key, std::int64_t number);

  void info(std::string element, std::string message);
  void warn(std::string element, std::string message);
  void renamed(std::string element, const std::string& new_name, const std::string& reason);
  void left_out(std::string element, std::string reason);

  void error(std::string element, std::string message);

  /// From now on `attempt` records errors instead of throwing them. Validation needs that, and so
  /// has a Context of its own.
  void collect_errors() { collecting_ = true; }

  /// Runs `work`, placing its errors at `origin`. Returns false if one was collected.
  bool attempt(const Origin& origin, const std::function<void()>& work);

  /// Something that we can read but its format forbids. Only validation hears of it.
  void violation(std::string element, std::string message);

  std::vector<Fact> facts() const;

  /// Each distinct note once, by kind and then by element, whichever thread came first.
  std::vector<Note> notes() const;

 private:
  void add(Note note);
  void set(Fact fact);

  bool collecting_ = false;
  mutable std::mutex mutex_;
  std::vector<Fact> facts_;
  std::set<Note> notes_;
};

}  // namespace adata
