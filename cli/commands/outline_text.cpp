#include "cli/commands/outline_text.hpp"

#include "core/json.hpp"
#include "core/text.hpp"

namespace adata::cli {
namespace {

void add_tree_rows(const Outline& outline, const std::string& indent, unsigned depth,
                   bool described, std::vector<std::vector<std::string>>& rows) {
  if (depth == 0) return;
  for (const Outline& member : outline.members) {
    rows.push_back({indent + member.name + (member.kind == "group" ? "/" : "")});
    if (described) rows.back().push_back(describe_outline(member));
    add_tree_rows(member, indent + "  ", depth - 1, described, rows);
  }
}

Json as_json(const Outline& outline, unsigned depth) {
  Json json{{"name", outline.name}, {"kind", outline.kind}};
  if (!outline.dtype.empty()) json["dtype"] = outline.dtype;
  if (outline.shape) json["shape"] = *outline.shape;
  if (!outline.detail.empty()) json["detail"] = outline.detail;
  for (std::size_t i = 0; depth > 0 && i < outline.members.size(); ++i) {
    json["members"].push_back(as_json(outline.members[i], depth - 1));
  }
  return json;
}

}  // namespace

std::string describe_outline(const Outline& outline) {
  std::string text = outline.kind;
  if (!outline.dtype.empty()) text += " " + outline.dtype;
  if (outline.shape && !outline.shape->empty()) text += " " + describe(*outline.shape);
  return outline.detail.empty() ? text : text + ", " + outline.detail;
}

std::string outline_tree(const Outline& outline, unsigned depth, bool described) {
  std::vector<std::vector<std::string>> rows;
  add_tree_rows(outline, "", depth, described, rows);
  return aligned(rows);
}

std::string outline_json(const Outline& outline, unsigned depth) {
  return json_text(as_json(outline, depth), 2) + "\n";
}

}  // namespace adata::cli
