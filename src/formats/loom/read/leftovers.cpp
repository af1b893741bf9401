#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/read/reader.hpp"
#include "formats/loom/typed_values.hpp"

namespace adata::loom {
namespace {

void set_at_path(Mapping& mapping, const std::string& path, Element element) {
  const std::size_t slash = path.find('/');
  if (slash == std::string::npos) {
    mapping.set(path, std::move(element));
  } else {
    set_at_path(mapping_at(mapping, path.substr(0, slash)), path.substr(slash + 1),
                std::move(element));
  }
}

/// SCope's MetaData is JSON, in which a decoded `&quot;` would end a string.
Element global_value(const std::string& name, const Stored& stored, const RMarks& marks) {
  if (name == "MetaData") {
    if (auto text = text_of(stored.element())) return text_scalar(std::move(*text));
  }
  return typed_global(stored, marks);
}

}  // namespace

void Leftovers::for_each_member(
    const NodePtr& group, const std::function<void(const std::string&, const NodePtr&)>& visit) {
  if (!group) return;
  if (!group->is_group()) return keep(group);
  keep_attributes_of(*group);
  for (const std::string& name : group->child_names()) {
    const std::string path = join_path(group->path(), name);
    summary_.attempt({group->origin().file, path}, [&] {
      try {
        visit(name, group->child(name));
      } catch (const Unsupported& reason) {
        summary_.left_out(Code::Unsupported, path, "it " + reason.problem());
        summary_.violation(Code::Unsupported, path, reason.problem());
      }
    });
  }
}

void Leftovers::for_each_dataset(
    const NodePtr& group, const std::function<void(const std::string&, const Node&, bool)>& visit) {
  std::vector<std::pair<std::string, NodePtr>> groups{{"", group}};
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string prefix = groups[i].first;
    for_each_member(std::exchange(groups[i].second, nullptr),
                    [&](const std::string& name, const NodePtr& member) {
                      if (member->is_group()) {
                        groups.emplace_back(prefix + name + "_", member);
                        return;
                      }
                      keep_attributes_of(*member);
                      visit(prefix + name, *member, i > 0);
                    });
  }
}

Element Leftovers::read_tree(const NodePtr& node) {
  if (!node->is_group()) {
    keep_attributes_of(*node);
    const std::string name = node->path().substr(node->path().rfind('/') + 1);
    const Stored stored = node->content();
    const bool keeps_shape = has_recorded_shape(*node) && stored.kind == Stored::Kind::Simple;
    const RMarks marks = type_marks(*node);
    return types_.restored(
        keeps_shape ? typed_values(stored.fields[0], marks) : global_value(name, stored, marks),
        *node);
  }
  Mapping members;
  for_each_member(node, [&](const std::string& name, const NodePtr& member) {
    members.set(name, read_tree(member));
  });
  return members;
}

Mapping Leftovers::read_attributes(const Node& node) {
  Mapping values;
  for (const std::string& name : node.attribute_names()) {
    try {
      values.set(name, global_value(name, node.attribute(name), {}));
    } catch (const Unsupported& reason) {
      summary_.left_out(Code::Unsupported, join_path(node.path(), name),
                        "this HDF5 attribute " + reason.problem());
    }
  }
  return values;
}

void Leftovers::keep(const NodePtr& node) { keep(node->path(), read_tree(node)); }

void Leftovers::keep(const std::string& path, Element element) {
  set_at_path(mapping_at(kept_, "extra"), path, std::move(element));
  summary_.info(Code::Interpreted, path,
                "has no place in AnnData, and is kept under uns/loom/extra");
}

void Leftovers::keep_attributes_of(const Node& node) {
  if (node.path().empty()) return;
  for (auto& [name, value] : read_attributes(node)) {
    if (is_bookkeeping(name)) continue;
    Mapping& by_path = mapping_at(kept_, "hdf5_attrs");
    mapping_at(by_path, replace_all(node.path(), '/', '.')).set(name, std::move(value));
  }
}

}  // namespace adata::loom
