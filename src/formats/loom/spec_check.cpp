#include "core/text.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/loom.hpp"

namespace adata::loom {
namespace {

class SpecCheck {
 public:
  SpecCheck(const Node& root, bool for_scope, Summary& summary)
      : root_(root), for_scope_(for_scope), summary_(summary) {
    const NodePtr stated = root.find("attrs/LOOM_SPEC_VERSION");
    const auto version = stated && !stated->is_group() ? text_of(stated->content().element())
                                                       : root.text_attribute("LOOM_SPEC_VERSION");
    version_3_ = version == "3.0.0";
  }

  void run() const {
    for (const char* group : {kCells.attributes, kGenes.attributes, "attrs"}) {
      const NodePtr node = root_.child(group);
      const bool optional = group == std::string_view("attrs") && !version_3_;
      if (node ? !node->is_group() : !optional)
        summary_.error(Code::Missing, group, "the loom spec requires this group");
    }
    if (const NodePtr matrix = root_.child("matrix")) check_dataset(*matrix);
    for (const char* group : {"layers", kCells.attributes, kGenes.attributes}) {
      for_each_member(group, [&](const Node& node) { check_dataset(node); });
    }
    for_each_member("attrs", [&](const Node& node) {
      if (node.is_group())
        summary_.error(Code::Encoding, node.path(), "is a group, on which loompy crashes");
    });
    for (const char* group : {kCells.graphs, kGenes.graphs}) {
      for_each_member(group, [&](const Node& node) { check_graph(node); });
    }
  }

 private:
  void for_each_member(const char* group, const std::function<void(const Node&)>& check) const {
    const NodePtr node = root_.child(group);
    for (const std::string& name : node ? node->child_names() : std::vector<std::string>()) {
      summary_.attempt({{}, join_path(group, name)}, [&] { check(*node->child(name)); });
    }
  }

  void wrong_type(const Node& node, const std::string& problem) const {
    const std::string message = problem + ", which loompy's validator rejects";
    for_scope_ ? summary_.warn(Code::Encoding, node.path(), message)
               : summary_.error(Code::Encoding, node.path(), message);
  }

  void check_dataset(const Node& node) const {
    if (node.is_group())
      return summary_.error(Code::Encoding, node.path(), "is a group, on which loompy crashes");
    const Stored stored = node.content();
    if (stored.kind != Stored::Kind::Simple) {
      if (!for_scope_) wrong_type(node, "is compound or empty");
      return;
    }
    const StoredField& field = stored.fields.front();
    const DType dtype = field.array->dtype();
    if (dtype == DType::Bool || is_complex(dtype))
      wrong_type(node, "is of type " + std::string(name_of(dtype)));
    if (field.big_endian) wrong_type(node, "is big-endian");
    if (dtype == DType::String && field.padded_text == version_3_) {
      wrong_type(node, version_3_ ? "has fixed-length text in a 3.0.0 loom"
                                  : "has variable-length text in a loom before 3.0.0");
    }
    if (stored.shape.empty()) wrong_type(node, "is a scalar");
  }

  void check_graph(const Node& graph) const {
    for (const std::string part : {"a", "b", "w"}) {
      const NodePtr node = graph.child(part);
      if (!node) continue;  // The reader has noted it.
      const DType dtype = node->array()->dtype();
      if (part == "w" ? !is_float(dtype) : !is_integer(dtype))
        wrong_type(*node, "is of type " + std::string(name_of(dtype)));
    }
  }

  const Node& root_;
  bool for_scope_;
  bool version_3_;
  Summary& summary_;
};

}  // namespace

void check_spec(const Node& root, bool for_scope, Summary& summary) {
  SpecCheck(root, for_scope, summary).run();
}

}  // namespace adata::loom
