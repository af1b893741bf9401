#include "adata/cli/summary.hpp"

#include <fmt/core.h>

#include <array>

#include "adata/cli/terminal.hpp"

namespace adata::cli {
namespace {

struct KindWords {
  Note::Kind kind;
  const char* label;
  const char* json_key;
};

constexpr std::array<KindWords, 4> kKinds{{
    {Note::Kind::Info, "Note", "notes"},
    {Note::Kind::Renamed, "Renamed", "renamed"},
    {Note::Kind::Warning, "Warning", "warnings"},
    {Note::Kind::LeftOut, "Left out", "left_out"},
}};

void print_notes(const Report& report, bool quiet) {
  // Losses are always listed in full. Of the rest, a thousand renamed regulons would bury them.
  constexpr int kMostOfAKind = 12;
  const std::vector<Note> notes = report.notes();
  for (const KindWords& words : kKinds) {
    if (quiet && words.kind < Note::Kind::Warning) continue;
    int count = 0;
    const bool capped = words.kind < Note::Kind::Warning;
    for (const Note& note : notes) {
      if (note.kind != words.kind || (capped && ++count > kMostOfAKind)) continue;
      print_message(fmt::format("{}: {}: {}", words.label, note.element, note.message));
    }
    if (count > kMostOfAKind) {
      print_message(
          fmt::format("{}: {} more, which --json lists", words.label, count - kMostOfAKind));
    }
  }
}

std::string in_nouns(const Shape& shape, const Outcome& outcome) {
  return counted(shape[0], outcome.row_noun) + " x " + counted(shape[1], outcome.column_noun);
}

void print_json(const Path& input, const Output& output, const Outcome& outcome,
                const Report& report) {
  Json summary{{"input", input.string()},
               {"input_format", outcome.input_format},
               {"output", output.path.string()},
               {"output_format", output_format(output.path, output.format).name},
               {"dry_run", output.dry_run},
               {"n_obs", outcome.written.value_or(outcome.shape)[0]},
               {"n_vars", outcome.written.value_or(outcome.shape)[1]}};
  summary.update(report_as_json(report));
  print_data(json_text(summary, 2) + "\n");
}

}  // namespace

void print_report(const Report& report, bool quiet) {
  if (!quiet) {
    std::size_t width = 0;
    for (const Fact& fact : report.facts()) width = std::max(width, fact.key.size());
    for (const Fact& fact : report.facts())
      print_message(fmt::format("  {:<{}}  {}", fact.key, width, fact.value));
  }
  print_notes(report, quiet);
}

Json report_as_json(const Report& report) {
  Json summary = Json::object();
  for (const Fact& fact : report.facts())
    summary[fact.key] = fact.number ? Json(*fact.number) : Json(fact.value);
  const std::vector<Note> notes = report.notes();
  for (const KindWords& words : kKinds) {
    auto& list = summary[words.json_key] = Json::array();
    for (const Note& note : notes) {
      if (note.kind == words.kind)
        list.push_back({{"element", note.element}, {"message", note.message}});
    }
  }
  return summary;
}

void print_reading(const Path& input, const Outcome& outcome, const Report& report, bool quiet) {
  if (!quiet) {
    print_message(outcome.further_inputs > 0
                      ? fmt::format("Read {} and {} more: {}", input.string(),
                                    with_commas(outcome.further_inputs), outcome.input_format)
                      : fmt::format("Read {}: {}, {}", input.string(), outcome.input_format,
                                    in_nouns(outcome.shape, outcome)));
  }
  print_report(report, quiet);
}

void print_summary(const Path& input, const Output& output, const Outcome& outcome,
                   const Report& report, SummaryStyle style) {
  if (style.json) return print_json(input, output, outcome, report);
  print_reading(input, outcome, report, style.quiet);
  if (style.quiet) return;
  print_message(fmt::format("{} {}: {}{}", output.dry_run ? "Would write" : "Wrote",
                            output.path.string(), output_format(output.path, output.format).name,
                            outcome.written ? ", " + in_nouns(*outcome.written, outcome) : ""));
}

}  // namespace adata::cli
