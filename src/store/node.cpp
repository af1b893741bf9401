#include "store/node.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace adata {

Element Stored::element() const {
  if (kind == Kind::Null) return Null{};
  if (kind == Kind::Simple) return fields.front().array;
  Records records{shape, {}};
  for (const StoredField& field : fields) {
    records.fields.set(records.fields.free_name(field.name), field.array);
  }
  return records;
}

NodePtr Node::find(std::string_view relative_path) const {
  const std::size_t slash = relative_path.find('/');
  NodePtr first = child(std::string(relative_path.substr(0, slash)));
  if (!first || slash == std::string_view::npos) return first;
  return first->find(relative_path.substr(slash + 1));
}

NodePtr Node::require(std::string_view relative_path) const {
  NodePtr found = find(relative_path);
  if (!found) throw damaged("is missing", {origin_.file, join_path(path(), relative_path)});
  return found;
}

ArrayPtr Node::array() const {
  const Stored stored = is_group() ? Stored{} : content();
  if (stored.kind != Stored::Kind::Simple) throw damaged("is not a plain array", origin_);
  return stored.fields.front().array;
}

ArrayPtr Node::array_attribute(const std::string& name) const {
  const Stored stored = attribute(name);
  return stored.kind == Stored::Kind::Simple ? stored.fields.front().array : nullptr;
}

std::optional<std::string> Node::text_attribute(const std::string& name) const {
  return text_of(attribute(name).element());
}

void VisitCount::add(const Task& task) {
  constexpr int kMostVisits = 500'000;
  task.check_cancelled();
  if (++visits_ > kMostVisits) {
    throw Error(Code::Limit, "has more groups and arrays than the limit of 500,000",
                "Split the file");
  }
}

void check_depth(const Origin& origin) {
  constexpr int kMaxDepth = 64;
  if (std::ranges::count(origin.element, '/') >= kMaxDepth) {
    throw Error(Code::Limit, origin,
                fmt::format("groups are nested past the limit of {}", kMaxDepth),
                "Flatten them, or remove the link that leads back to a parent");
  }
}

}  // namespace adata
