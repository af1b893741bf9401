#include "adata/validate.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"

namespace adata::cli {
namespace {

/// Makes the command print what `call` gives for the request that this returns.
template <class Request>
Request& prints(Command& command, std::string (*call)(const Request&)) {
  const auto request = std::make_shared<Request>();
  command.runs([request, call] {
    print_data(call(*request));
    return 0;
  });
  return *request;
}

std::string snapshot_text(const SnapshotRequest& request) {
  return snapshot(request, Session({.threads = 1}).task());
}

}  // namespace

void add_schema(Command& parent) {
  Command group = parent.subcommand("schema", "Show the registry of what each stage's file holds",
                                    "adata schema show --stage raw");

  Command show = group.subcommand("show", "Print the registry",
                                  "adata schema show --stage raw --format markdown");
  SchemaRequest& shown = prints(show, show_schema);
  show.text("--stage", shown.stage, "Only this stage");
  show.choice<TextFormat, TextFormat>("--format", shown.format,
                                      {{"table", TextFormat::Table},
                                       {"markdown", TextFormat::Markdown},
                                       {"yaml", TextFormat::YAML},
                                       {"json", TextFormat::JSON}},
                                      "Default: table");
  add_registry_option(show, shown.registry);

  Command explain = group.subcommand("explain", "Say what makes a key and what it needs",
                                     "adata schema explain obs.leiden");
  ExplainRequest& explained = prints(explain, explain_key);
  explain.required_text("key", explained.key, "Such as leiden or obs.leiden");
  add_registry_option(explain, explained.registry);

  Command snapshot = group.subcommand("snapshot", "Print a file's live schema",
                                      "adata schema snapshot raw.h5ad --format json");
  SnapshotRequest& taken = prints(snapshot, snapshot_text);
  add_input(snapshot, "input", taken.input);
  snapshot.choice<TextFormat, TextFormat>("--format", taken.format,
                                          {{"yaml", TextFormat::YAML}, {"json", TextFormat::JSON}},
                                          "Default: yaml");
}

}  // namespace adata::cli
