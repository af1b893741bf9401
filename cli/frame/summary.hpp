#pragma once

#include "adata/convert.hpp"
#include "core/json.hpp"

namespace adata::cli {

struct SummaryStyle {
  /// Only warnings and what was left out.
  bool quiet = false;
  /// One JSON object on standard output, in place of the text on standard error.
  bool json = false;
};

/// The facts and the notes.
void print_facts_and_notes(const Summary& summary, bool quiet);
/// The same, as further members of a JSON object.
Json with_summary(Json object, const Summary& summary);

/// What was read, and then the summary.
void print_reading(const Path& input, const Outcome& outcome, const Summary& summary, bool quiet);

void print_summary(const Path& input, const Output& output, const Outcome& outcome,
                   const Summary& summary, SummaryStyle style);

/// "3 cells x 4 genes".
std::string in_nouns(const Shape& shape, const Outcome& outcome);

/// A message of the library, with its options spelled as flags.
std::string with_flags(std::string_view message);

void print_json(const Json& json);
Json note_as_json(const Note& note);

/// To standard error and, with `json`, to standard output too.
void print_failure(bool json, std::string_view code, const std::string& message,
                   const Origin& origin);

}  // namespace adata::cli
