#pragma once

#include <optional>
#include <string>
#include <variant>

#include "adata/array.hpp"
#include "adata/named.hpp"
#include "adata/sparse.hpp"

namespace adata {

struct Element;
using Mapping = Named<Element>;

/// Python's None.
struct Null {
  /// Whether its source had it in AnnData's encoding, which anndata reads only from 0.12 on.
  bool encoded = false;
};

/// pandas' two string dtypes, by what they show for missing text. anndata reads them only from 0.11
/// on, so text is written as one only if its source had it so.
enum class StringDtype { None, WithNa, WithNan };

/// A sparse matrix whose lines are too long for the indices of a SparseBlock, as are those with a
/// place for each base of a genome. Both parts have a row for each line, with all of its entries at
/// index 0, so that whatever is done to whole rows is done to the two alike.
struct WideSparse {
  Shape shape;
  Axis major;
  SparsePtr values;
  /// Int64: where each value lies in its line.
  SparsePtr indices;
};

struct Categorical {
  ArrayPtr codes;       ///< Signed positions in `categories`; -1 is missing.
  ArrayPtr categories;  ///< 1-D, of any dtype, without repeats.
  bool ordered = false;
};

struct Nullable {
  ArrayPtr values;
  ArrayPtr missing;  ///< Bool, of the same shape. The value under a true is meaningless.
  StringDtype string_dtype = StringDtype::None;
};

/// A dataframe. Its columns are 1-D arrays, categoricals and nullables as long as the index.
struct Table {
  std::string index_name;  ///< Empty when the index has no name.
  ArrayPtr index;
  Mapping columns;
  /// Opaque members of the stored table that are no columns. anndata ignores them; copies keep
  /// them.
  Mapping unlisted;
  /// The index as it was stored, if that was more than a plain array. Only its type counts, as the
  /// rows may have changed since; `typed_index` applies it.
  std::variant<std::monostate, Categorical, Nullable> index_type;

  Index length() const { return index->length(); }
};

/// A record array. Each field's shape begins with `shape`, and is longer if its items are arrays.
struct Records {
  Shape shape;
  Named<ArrayPtr> fields;
};

/// Small values attached to a stored group or array.
using Attributes = Named<ArrayPtr>;

/// A stored group or array whose encoding is unknown, kept so that it can be copied as it is.
struct Opaque {
  Attributes attributes;
  std::variant<ArrayPtr, Records, Named<Opaque>, Null> content;
};

/// Anything that a slot of a Dataset can hold. Copies are cheap and share their sources.
struct Element : std::variant<Null, ArrayPtr, SparsePtr, WideSparse, Categorical, Nullable, Table,
                              Records, Mapping, Opaque> {
  using variant::variant;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(this);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(this);
  }
};

/// For std::visit: one callable made of several.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The entry `name` if it is of this kind, else null.
template <class Kind>
const Kind* find_as(const Mapping& mapping, std::string_view name) {
  const Element* element = mapping.find(name);
  return element != nullptr ? element->as<Kind>() : nullptr;
}

/// The mapping under `name`, which is added if it is absent or of another kind.
Mapping& mapping_at(Mapping& parent, const std::string& name);

/// A table's shape is rows x columns. Null, mappings and opaque elements have none.
std::optional<Shape> shape_of(const Element& element);

/// The dtype of an array or a SparseMatrix; nothing for other elements.
std::optional<DType> dtype_of(const Element& element);

/// Whether it is a sparse matrix or a 2-D array, of real numbers.
bool is_real_matrix(const Element& element);

/// An address that is equal for elements that share one array or sparse matrix, as X and the layer
/// that it came from do. Null for other elements.
const void* identity_of(const Element& element);

/// A rough measure of the time that reading or writing an element takes, for progress bars.
double work_in(const Element& element);

/// A noun for messages, such as "a dataframe".
std::string_view describe_kind(const Element& element);

/// The text of a single string.
std::optional<std::string> text_of(const Element& element);

/// The element at a path through nested mappings, or null.
const Element* find_at(const Mapping& mapping, std::initializer_list<std::string_view> path);

/// The text of a single string at such a path.
std::optional<std::string> text_at(const Mapping& mapping,
                                   std::initializer_list<std::string_view> path);

}  // namespace adata
