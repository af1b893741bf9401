#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adata/error.hpp"

namespace adata {

/// Something that the user should know about one element.
struct Note {
  enum class Kind { Info, Renamed, Warning, LeftOut, Error };

  Kind kind;
  std::string element;
  /// It may name options; see `spell_options`.
  std::string message;
  Code code;
  /// The input whose reading gave the note. Empty if it is about the work as a whole.
  std::string file;

  auto operator<=>(const Note&) const = default;
};

/// A line of the summary, such as where the cell names came from.
struct Fact {
  std::string key;
  std::string value;
  /// Set if the value is a count.
  std::optional<std::int64_t> number;
};

/// What a call has to tell, as the library never prints. Copies add to the same summary.
/// Thread-safe.
class Summary {
 public:
  Summary();

  std::vector<Fact> facts() const;

  /// Each distinct note once, by kind and then by element, whichever thread came first.
  std::vector<Note> notes() const;

  /// Sets a fact, replacing an earlier one with this key.
  void state(std::string key, std::string value);
  void count(std::string key, std::int64_t number);

  /// Each of these adds a Note of its kind. `error` only records one, and does not throw.
  void add(Note note);
  void info(Code code, std::string element, std::string message);
  void warn(Code code, std::string element, std::string message);
  void left_out(Code code, std::string element, std::string reason);
  void error(Code code, std::string element, std::string message);
  void renamed(std::string element, const std::string& new_name, const std::string& reason);

  /// From now on `attempt` records errors instead of throwing them, as validation needs.
  void collect_errors();

  /// Runs `work`, placing its errors at `origin`. Returns false if one was collected.
  bool attempt(const Origin& origin, const std::function<void()>& work);

  /// Something that we can read but its format forbids. It is noted only while errors are
  /// collected.
  void violation(Code code, std::string element, std::string message);

  /// An empty summary whose notes name `file`. It collects errors if this one does.
  Summary apart(std::string file) const;

  /// Takes in all that `other` has, and all that it gets for as long as this summary lives.
  /// `other` must not follow this one, directly or through a third.
  void follow(const Summary& other);

 private:
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace adata
