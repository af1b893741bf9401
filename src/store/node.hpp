#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adata/element.hpp"
#include "store/item_type.hpp"

namespace adata {

struct StoredField {
  std::string name;
  ArrayPtr array;
  /// Set when the integers are an enumeration.
  Labels labels;
  /// Whether it is text of a fixed width in bytes.
  bool padded_text = false;
  bool big_endian = false;
};

/// What a stored array or attribute holds.
struct Stored {
  enum class Kind { Null, Simple, Compound };

  Kind kind = Kind::Null;
  Shape shape;
  /// One without a name, if Simple.
  std::vector<StoredField> fields;
  /// For people, such as "chunks 64 x 64, gzip".
  std::string storage;

  /// Null, an array or records, with enumerations as bare integers.
  Element element() const;
};

/// A member that leads nowhere.
class BrokenLink : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

class Node;
using NodePtr = std::shared_ptr<const Node>;

/// A group or array in an HDF5 file or a Zarr store, open for reading. The arrays that it yields
/// keep the store open, and place their own errors. Nodes, unlike those arrays, are for one thread.
class Node {
 public:
  explicit Node(Origin origin) : origin_(std::move(origin)) {}
  virtual ~Node() = default;

  /// The root's element is empty.
  const Origin& origin() const { return origin_; }
  const std::string& path() const { return origin_.element; }

  virtual bool is_group() const = 0;

  /// Sorted. An array has none.
  virtual std::vector<std::string> child_names() const = 0;

  /// Null if there is no such member. Throws Unsupported for a link that leaves the store.
  virtual NodePtr child(const std::string& name) const = 0;

  virtual std::vector<std::string> attribute_names() const = 0;

  /// Of kind Null if absent. An HDF5 object reference reads as its target's path.
  virtual Stored attribute(const std::string& name) const = 0;

  /// An array's content. Throws Unsupported for types that the model lacks.
  virtual Stored content() const = 0;

  /// The node at a path of names with slashes between, or null.
  NodePtr find(std::string_view relative_path) const;

  /// The same, but its absence is an error.
  NodePtr require(std::string_view relative_path) const;

  /// The content of an array that must not be compound.
  ArrayPtr array() const;

  /// An attribute that is neither null nor compound, or null.
  ArrayPtr array_attribute(const std::string& name) const;

  /// An attribute that is one string, whether as a scalar or a list of one.
  std::optional<std::string> text_attribute(const std::string& name) const;

 private:
  Origin origin_;
};

/// Counts the groups and arrays opened in one store, as links can make a small one unfold without
/// end.
class VisitCount {
 public:
  void add(const Task& task);

 private:
  int visits_ = 0;
};

/// Refuses groups nested past the stated limit, which also ends any cycle of links.
void check_depth(const Origin& origin);

}  // namespace adata
