#include "cli/commands/commands.hpp"
#include "cli/frame/session.hpp"
#include "cli/frame/shared_options.hpp"
#include "provenance/snapshot.hpp"
#include "provenance/yaml_text.hpp"
#include "validate/registry_text.hpp"

namespace adata::cli {
namespace {

using schema::TextFormat;

struct SchemaArguments {
  Path registry;
  std::string stage;
  std::string key;
  Input input;
  TextFormat format = TextFormat::Table;

  schema::Registry chosen_registry() const {
    return registry.empty() ? schema::builtin_registries().back() : schema::load_registry(registry);
  }
};

std::string snapshot_text(SchemaArguments arguments) {
  Session session({.threads = 1});
  arguments.input.options.detail = Detail::Metadata;
  const Json snapshot = snapshot_of(open(arguments.input, session.task()));
  return arguments.format == TextFormat::Json ? json_text(snapshot, 2) + "\n" : yaml_text(snapshot);
}

}  // namespace

void add_schema(Command& parent) {
  const auto arguments = std::make_shared<SchemaArguments>();
  const auto prints = [arguments](Command& command, std::string (*text)(const SchemaArguments&)) {
    command.runs([arguments, text] {
      print_data(text(*arguments));
      return 0;
    });
  };
  Command group = parent.subcommand("schema", "Show the registry of what each stage's file holds",
                                    "adata schema show --stage raw");

  Command show = group.subcommand("show", "Print the registry",
                                  "adata schema show --stage raw --format markdown");
  show.text("--stage", arguments->stage, "Only this stage");
  show.choice<TextFormat, TextFormat>("--format", arguments->format,
                                      {{"table", TextFormat::Table},
                                       {"markdown", TextFormat::Markdown},
                                       {"yaml", TextFormat::Yaml},
                                       {"json", TextFormat::Json}},
                                      "Default: table");
  add_registry_option(show, arguments->registry);
  prints(show, [](const SchemaArguments& given) {
    return schema::show_registry(given.chosen_registry(), given.stage, given.format);
  });

  Command explain = group.subcommand("explain", "Say what makes a key and what it needs",
                                     "adata schema explain obs.leiden");
  explain.required_text("key", arguments->key, "Such as leiden or obs.leiden");
  add_registry_option(explain, arguments->registry);
  prints(explain, [](const SchemaArguments& given) {
    return schema::explain_key(given.chosen_registry(), given.key);
  });

  Command snapshot = group.subcommand("snapshot", "Print a file's live schema",
                                      "adata schema snapshot raw.h5ad --format json");
  add_input(snapshot, "input", arguments->input);
  snapshot.choice<TextFormat, TextFormat>("--format", arguments->format,
                                          {{"yaml", TextFormat::Yaml}, {"json", TextFormat::Json}},
                                          "Default: yaml");
  prints(snapshot, [](const SchemaArguments& given) { return snapshot_text(given); });
}

}  // namespace adata::cli
