#include "cli/commands/commands.hpp"
#include "cli/commands/outline_text.hpp"
#include "cli/frame/session.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

struct LsArguments {
  ListRequest request;
  bool described = false;
  bool plain = false;
  bool json = false;
};

void add_paths(const Outline& outline, const std::string& path, std::string& lines) {
  for (const Outline& member : outline.members) {
    lines += printable(join_path(path, member.name)) + "\n";
    add_paths(member, join_path(path, member.name), lines);
  }
}

int run_ls(const LsArguments& arguments) {
  Session session({.threads = 1});
  Outline outline = ls(arguments.request, session.task());
  if (arguments.json) {
    print_data(outline_json(outline, kAnyDepth));
    return 0;
  }
  // As ls does with a file, an array lists itself.
  if (outline.kind != "group") outline = {.members = {outline}};
  std::string paths;
  add_paths(outline, outline.name, paths);
  print_data(arguments.plain ? paths : outline_tree(outline, kAnyDepth, arguments.described));
  return 0;
}

}  // namespace

void add_ls(Command& parent) {
  const auto arguments = std::make_shared<LsArguments>();
  Command command =
      parent.subcommand("ls", "List the groups and arrays of any HDF5 file or Zarr store",
                        "adata ls velocyto.loom layers -l");
  command.required_path("input", arguments->request.input, "The file, folder or zip to read");
  command.text("path", arguments->request.path, "The group to start from");
  command.flag("-l,--long", arguments->described, "Add types, shapes, chunks and codecs");
  command.count("-d,--depth", arguments->request.depth, kAnyDepth, "Go down only this many levels");
  command.flag("-1,--plain", arguments->plain, "Print one full path a line");
  command.flag("--json", arguments->json, "Print the long form as JSON");
  command.runs([arguments] { return run_ls(*arguments); });
}

}  // namespace adata::cli
