#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/anndata/decoder.hpp"
#include "formats/anndata/stored_sparse.hpp"
#include "formats/r_values.hpp"
#include "model/columns.hpp"

namespace adata::anndata {
namespace {

/// R's writers store truth as a number, an enumeration or a list of one; some leave it out.
bool is_true(const ArrayPtr& flag) {
  if (!flag || volume(flag->shape()) != 1) return false;
  const std::string text = lower_case(to_text(flag->read_all()).strings().front());
  return text == "true" || text == "1" || text == "1.0";
}

std::vector<std::string> column_order(const Node& table) {
  if (std::ranges::count(table.attribute_names(), "column-order") == 0)
    throw damaged("lacks its list of columns");
  const ArrayPtr order = table.array_attribute("column-order");
  return order ? read_texts(order) : std::vector<std::string>();
}

void check_is_group(const Node& node) {
  if (!node.is_group()) throw damaged("is an array, but its encoding needs a group");
}

}  // namespace

std::string encoding_of(const Node& node) {
  return lower_case(node.text_attribute("encoding-type").value_or(""));
}

Element ElementDecoder::decode(const Node& node) const {
  struct Encoding {
    std::string_view type;
    std::string_view newest_version;
    Element (ElementDecoder::*decode)(const Node&) const;
  };
  static constexpr std::array<Encoding, 16> kEncodings{{
      {"", "", &ElementDecoder::decode_unmarked},
      {"array", "0.2.0", &ElementDecoder::decode_array},
      {"string-array", "0.2.0", &ElementDecoder::decode_array},
      {"rec-array", "0.2.0", &ElementDecoder::decode_array},
      {"numeric-scalar", "0.2.0", &ElementDecoder::decode_array},
      {"string", "0.2.0", &ElementDecoder::decode_array},
      {"csr_matrix", "0.1.0", &ElementDecoder::decode_sparse_group},
      {"csc_matrix", "0.1.0", &ElementDecoder::decode_sparse_group},
      {"dict", "0.1.0", &ElementDecoder::decode_mapping},
      {"dataframe", "0.2.0", &ElementDecoder::decode_table},
      {"categorical", "0.2.0", &ElementDecoder::decode_categorical},
      {"nullable-integer", "0.1.0", &ElementDecoder::decode_nullable},
      {"nullable-boolean", "0.1.0", &ElementDecoder::decode_nullable},
      {"nullable-string-array", "0.1.0", &ElementDecoder::decode_nullable},
      {"null", "0.1.0", &ElementDecoder::decode_null},
      {"bytes", "0.2.0", &ElementDecoder::decode_array},
  }};
  return within(node.origin(), [&]() -> Element {
    const std::string type = checked_encoding_of(node);
    const std::string version = node.text_attribute("encoding-version").value_or("");
    const auto* known = std::ranges::find(kEncodings, type, &Encoding::type);
    if (known == kEncodings.end() || (!type.empty() && version > known->newest_version)) {
      if (type != "awkward-array" && type != "anndata") {
        summary_.violation(
            Code::Encoding, node.path(),
            fmt::format("has the encoding {} {}, which anndata 0.13 does not know", type, version));
      }
      return decode_opaque(node);
    }
    if (!type.empty() && version.empty())
      summary_.violation(Code::Encoding, node.path(), "lacks its encoding-version");
    note_other_attributes(node);
    return (this->*known->decode)(node);
  });
}

std::optional<Element> ElementDecoder::decode_member(const Node& group,
                                                     const std::string& name) const {
  std::optional<Element> element;
  const std::string path = join_path(group.path(), name);
  summary_.attempt({group.origin().file, path}, [&] {
    try {
      element = decode(*group.require(name));
    } catch (const Unsupported& reason) {
      summary_.left_out(Code::Unsupported, path, "it " + reason.problem());
      if (dynamic_cast<const BrokenLink*>(&reason) != nullptr)
        summary_.violation(Code::Unsupported, path, reason.problem());
    }
  });
  return element;
}

void ElementDecoder::note_other_attributes(const Node& node,
                                           const std::vector<std::string>& expected) const {
  constexpr std::array<std::string_view, 13> kKnown{
      "encoding-type", "encoding-version", "_index",           "column-order",   "shape",
      "ordered",       "categories",       "h5sparse_format",  "h5sparse_shape", "na-value",
      "rhdf5-NA.OK",   "storage.mode",     "_ARRAY_DIMENSIONS"};
  std::vector<std::string> others = node.attribute_names();
  std::erase_if(others, [&](const std::string& name) {
    return std::ranges::count(kKnown, name) + std::ranges::count(expected, name) > 0;
  });
  if (!others.empty()) {
    summary_.left_out(
        Code::UnreadAttributes, node.path().empty() ? "/" : node.path(),
        "only its attributes " + list_names(others) + ", which anndata does not read");
  }
}

std::string ElementDecoder::checked_encoding_of(const Node& node) const {
  std::string type = encoding_of(node);
  if (const auto stored = node.text_attribute("encoding-type"); stored.value_or("") != type)
    summary_.violation(Code::Encoding, node.path(),
                       "has the encoding-type " + *stored + ", which should be in lower case");
  return type;
}

void ElementDecoder::note_all_but(const Node& group,
                                  std::initializer_list<std::string_view> parts) const {
  for (const std::string& name : group.child_names()) {
    if (std::ranges::count(parts, name) == 0) {
      summary_.left_out(Code::NotRead, join_path(group.path(), name),
                        "it is no part of its group's encoding");
    } else if (const NodePtr part = group.child(name); !part->is_group()) {
      note_other_attributes(*part);
    }
  }
}

/// A 1-D HDF5 enumeration is an R factor or logical. Any other has no place for its labels.
Element ElementDecoder::decode_values(const Node& node) const {
  const Stored stored = node.content();
  if (std::ranges::all_of(stored.fields, &Labels::empty, &StoredField::labels))
    return stored.element();
  if (stored.kind == Stored::Kind::Simple && stored.shape.size() == 1) {
    summary_.info(Code::Interpreted, node.path(),
                  "is an HDF5 enumeration, and is read with its labels");
    return r_integers(stored.fields[0], r_marks(node));
  }
  summary_.left_out(Code::PartlyKept, node.path(),
                    "only the labels of its HDF5 enumeration; the numbers are kept");
  return stored.element();
}

/// A column with an encoding-type is taken for anndata's, where the smallest int32 is no NA.
Element ElementDecoder::with_r_types(const Node& node, const ArrayPtr& column) const {
  RMarks marks = r_marks(node);
  marks.without_na = metadata_only_ || (!marks.declares_na && !encoding_of(node).empty());
  Element typed = is_integer(column->dtype()) ? r_integers({"", column}, marks) : column;
  if (typed.as<Nullable>() != nullptr)
    summary_.info(Code::Interpreted, node.path(), "R's NA is read as a missing value");
  return typed;
}

Element ElementDecoder::decode_unmarked(const Node& node) const {
  if (!node.is_group()) {
    Element element = decode_values(node);
    // Before 0.7 a string was a list of one with a fixed width.
    if (const auto* array = element.as<ArrayPtr>();
        array != nullptr && node.path().starts_with("uns/") && (*array)->shape() == Shape{1} &&
        node.content().fields[0].padded_text) {
      return squeezed(*array, 0);
    }
    return element;
  }
  if (const auto format = node.text_attribute("h5sparse_format")) {
    if (format != "csr" && format != "csc")
      throw damaged("has the unknown sparse format " + *format);
    return decode_sparse_group(node);
  }
  return node.text_attribute("_index") ? decode_table(node) : decode_mapping(node);
}

Element ElementDecoder::decode_array(const Node& node) const {
  if (node.is_group()) throw damaged("is a group, but its encoding needs an array");
  Element element = decode_values(node);
  const std::string type = encoding_of(node);
  if ((type == "string" || type == "string-array") && dtype_of(element) != DType::String) {
    summary_.violation(Code::Encoding, node.path(), "is marked as text, but is not");
  }
  // R has no scalars, and writes a list of one.
  if (auto* array = element.as<ArrayPtr>();
      array != nullptr && (type == "string" || type == "numeric-scalar")) {
    *array = squeezed(*array, 0);
  }
  return element;
}

Element ElementDecoder::decode_sparse_group(const Node& node) const {
  note_all_but(node, {"data", "indices", "indptr"});
  const std::string type = encoding_of(node);
  const bool by_rows =
      type.empty() ? node.text_attribute("h5sparse_format") == "csr" : type == "csr_matrix";
  return decode_sparse(node, by_rows ? Axis::Rows : Axis::Columns, summary_);
}

Element ElementDecoder::decode_null(const Node& /*node*/) const { return Null{.encoded = true}; }

Element ElementDecoder::decode_mapping(const Node& node) const {
  check_is_group(node);
  Mapping mapping;
  for (const std::string& name : node.child_names()) {
    if (auto member = decode_member(node, name)) mapping.set(name, std::move(*member));
  }
  return mapping;
}

Element ElementDecoder::decode_table(const Node& node) const {
  check_is_group(node);
  if (!node.text_attribute("_index"))
    summary_.violation(Code::Encoding, node.path(), "lacks the attribute '_index'");
  const std::string index_name = node.text_attribute("_index").value_or("_index");
  const Origin index_origin = node.require(index_name)->origin();
  const Element index = decode_column(node, index_name).value_or(Null{});
  Table table{index_name == "_index" ? "" : index_name, as_plain_array(index), {}};
  if (!table.index || table.index->rank() != 1)
    throw damaged("is not a list of names", index_origin);
  if (const auto* nullable = index.as<Nullable>()) table.index_type = *nullable;
  if (const auto* categorical = index.as<Categorical>()) table.index_type = *categorical;
  if (const Index missing = count_missing(index)) {
    summary_.left_out(
        Code::PartlyKept, index_origin.element,
        fmt::format("only that it has {}, now empty", counted(missing, "missing name")));
  }

  std::set<std::string> listed{index_name.substr(0, index_name.find('/'))};
  for (const std::string& name : column_order(node)) {
    listed.insert(name.substr(0, name.find('/')));
    if (overview_only_) {
      table.columns.set(name, Null{});
      continue;
    }
    summary_.attempt({node.origin().file, join_path(node.path(), name)}, [&] {
      const std::optional<Element> column =
          name == index_name ? table.index : decode_column(node, name);
      if (!column) return;
      const std::optional<Shape> shape = shape_of(*column);
      if (column->as<Opaque>() == nullptr && shape != table.index->shape()) {
        throw damaged(fmt::format("is {} of shape {}, in a table of {}", describe_kind(*column),
                                  describe(shape.value_or(Shape{})),
                                  counted(table.length(), "row")));
      }
      table.columns.set(name, *column);
    });
  }
  for (const std::string& name : node.child_names()) {
    if (!listed.contains(name)) keep_unlisted(*node.require(name), name, table);
  }
  return table;
}

void ElementDecoder::keep_unlisted(const Node& member, const std::string& name,
                                   Table& table) const {
  Opaque kept = decode_opaque(member);
  auto* lists = std::get_if<Named<Opaque>>(&kept.content);
  if (name == "__categories" && lists != nullptr) {
    for (const std::string& column : lists->names()) {
      if (column == table.index_name || find_as<Categorical>(table.columns, column) != nullptr)
        lists->take(column);
    }
    if (lists->empty()) return;
  }
  table.unlisted.set(name, std::move(kept));
}

std::optional<Element> ElementDecoder::decode_column(const Node& table,
                                                     const std::string& name) const {
  std::optional<Element> column = decode_member(table, name);
  const auto* codes = column ? column->as<ArrayPtr>() : nullptr;
  if (codes == nullptr) return column;

  // In 0.7 a categorical is its codes, with a reference to the categories.
  const NodePtr node = table.require(name);
  const std::optional<std::string> target = node->text_attribute("categories");
  const ArrayPtr list = (*codes)->rank() == 0 ? in_memory((*codes)->read_all()) : *codes;
  const NodePtr categories =
      target
          ? table.require(target->substr(std::min(target->find("__categories/"), target->size())))
          : unlinked_labels(table, name, list);
  if (!categories) return with_r_types(*node, list);
  if (!target)
    summary_.info(Code::Interpreted, node->path(),
                  "its codes are given their labels from " + categories->path());
  return make_categorical(list, categories->array(),
                          is_true(categories->array_attribute("ordered")), node->origin());
}

ArrayPtr ElementDecoder::decode_plain(const Node& node) const {
  ArrayPtr array = as_plain_array(node.is_group() ? decode(node) : node.array());
  if (!array) throw damaged("is not a plain array", node.origin());
  return array;
}

Element ElementDecoder::decode_categorical(const Node& node) const {
  note_all_but(node, {"codes", "categories", "ordered"});
  ArrayPtr codes = node.require("codes")->array();
  const ArrayPtr categories = decode_plain(*node.require("categories"));
  if (!is_integer(codes->dtype()))
    summary_.violation(Code::Encoding, node.path() + "/codes", "are not integers");
  // Early anndataR stored `ordered` as a member, which anndata cannot read, and R's own codes.
  const NodePtr ordered = node.child("ordered");
  if (!node.array_attribute("ordered"))
    summary_.violation(Code::Encoding, node.path(), "lacks the attribute 'ordered'");
  const auto is_from_zero = [](std::int64_t code) { return code == 0 || code == -1; };
  if (ordered && is_integer(codes->dtype()) &&
      !any_value<std::int64_t>(*codes, DType::Int64, is_from_zero)) {
    codes = from_r_codes(codes);
    summary_.info(Code::Interpreted, node.path(),
                  "codes numbered from 1, as in R, were shifted to start at 0");
  }
  return make_categorical(codes, categories,
                          is_true(ordered ? ordered->array() : node.array_attribute("ordered")),
                          node.origin());
}

Element ElementDecoder::decode_nullable(const Node& node) const {
  note_all_but(node, {"values", "mask"});
  ArrayPtr values = node.require("values")->array();
  const ArrayPtr mask = node.require("mask")->array();
  if (mask->shape() != values->shape() || !is_real(mask->dtype())) {
    throw damaged("has a mask that does not fit its values");
  }
  if (mask->dtype() != DType::Bool)
    summary_.violation(Code::Encoding, node.path() + "/mask", "is not boolean");
  const std::string type = encoding_of(node);
  const DType dtype = values->dtype();
  if (type == "nullable-boolean"   ? dtype != DType::Bool
      : type == "nullable-integer" ? !is_integer(dtype)
                                   : dtype != DType::String) {
    summary_.violation(Code::Encoding, node.path() + "/values",
                       fmt::format("are {}, which the encoding does not allow", name_of(dtype)));
  }
  if (type == "nullable-boolean" && is_real(values->dtype())) values = cast(values, DType::Bool);
  Nullable column{values, cast(mask, DType::Bool)};
  if (dtype == DType::String)
    column.string_dtype =
        node.text_attribute("na-value") == "NaN" ? StringDtype::WithNan : StringDtype::WithNa;
  if (is_complex(values->dtype())) throw damaged("has complex values under a mask");
  // R may store integers as doubles, and for those NaN says the same as a mask.
  return is_float(values->dtype()) ? Element(as_plain_array(column)) : column;
}

Opaque ElementDecoder::decode_opaque(const Node& node) const {
  Opaque opaque;
  for (const std::string& name : node.attribute_names()) {
    try {
      const ArrayPtr value = node.array_attribute(name);
      if (!value) throw Unsupported("is empty or compound");
      opaque.attributes.set(name, value);
    } catch (const Unsupported& reason) {
      summary_.left_out(Code::Unsupported, join_path(node.path(), name),
                        "this attribute " + reason.problem());
    }
  }
  if (node.is_group()) {
    auto& members = opaque.content.emplace<Named<Opaque>>();
    for (const std::string& name : node.child_names())
      members.set(name, decode_opaque(*node.require(name)));
    return opaque;
  }
  const Element content = node.content().element();
  if (content.as<Null>() != nullptr) opaque.content = Null();
  if (const auto* array = content.as<ArrayPtr>()) opaque.content = *array;
  if (const auto* records = content.as<Records>()) opaque.content = *records;
  return opaque;
}

}  // namespace adata::anndata
