#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "cli/frame/summary.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "validate/validate.hpp"

namespace adata::cli {
namespace {

struct ValidateArguments {
  schema::Validation validation;
  Resources resources;
  SummaryStyle style;
};

bool is_error(const Note& note) { return note.kind == Note::Kind::Error; }

std::string findings_json(const std::string& file, const schema::Validated& result, bool valid) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json{{"file", file},
            {"format", result.format},
            {"valid", valid},
            {"stage", or_null(result.stage)},
            {"registry_version", or_null(result.registry_version)},
            {"errors", Json::array()},
            {"warnings", Json::array()}};
  for (const Note& note : result.findings) {
    json[is_error(note) ? "errors" : "warnings"].push_back(note_as_json(note));
  }
  return json_text(json, 2) + "\n";
}

int run_validate(const ValidateArguments& arguments) {
  Session session(arguments.resources, arguments.style.quiet);
  const schema::Validated result = schema::validate(arguments.validation, session.task());
  session.end_progress();

  const std::string file = arguments.validation.input.path.string();
  const Index errors = std::ranges::count_if(result.findings, is_error);
  std::string text;
  for (const Note& note : result.findings) {
    if (arguments.style.quiet && !is_error(note)) continue;
    text += printable(fmt::format("{}: {}: {}", is_error(note) ? "error" : "warning", note.element,
                                  with_flags(note.message))) +
            "\n";
  }
  if (!arguments.style.quiet) {
    text += printable(fmt::format("{}: {}{}: {}, {}", file, result.format,
                                  result.stage.empty() ? "" : ", stage " + result.stage,
                                  counted(errors, "error"),
                                  counted(std::ssize(result.findings) - errors, "warning"))) +
            "\n";
  }
  print_data(arguments.style.json ? findings_json(file, result, errors == 0) : text);
  return errors == 0 ? 0 : 1;
}

}  // namespace

void add_validate(Command& parent) {
  const auto arguments = std::make_shared<ValidateArguments>();
  Command command = parent.subcommand("validate", "Check a file's encoding, data and keys",
                                      "adata validate raw.h5ad --stage raw");
  add_input(command, "input", arguments->validation.input);
  command.text("--stage", arguments->validation.stage,
               "The stage whose keys it must have (default: as it records)");
  add_registry_option(command, arguments->validation.registry);
  command.flag("--json", arguments->style.json, "Print the findings as JSON");
  command.flag("--quiet", arguments->style.quiet, "Print only errors");
  add_resource_options(command, arguments->resources);
  command.runs([arguments] { return run_validate(*arguments); });
}

}  // namespace adata::cli
