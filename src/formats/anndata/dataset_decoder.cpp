#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adata/dataset.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/anndata/decoder.hpp"
#include "formats/anndata/storable.hpp"
#include "model/columns.hpp"
#include "store/node.hpp"

namespace adata::anndata {
namespace {

/// obs and var shared one list for a column name, so a column takes it only if all its codes fit.
bool apply_categories(Table& table, const std::string& name, const ArrayPtr& categories,
                      const Origin& origin) {
  const auto* codes = find_as<ArrayPtr>(table.columns, name);
  if (codes == nullptr || !is_integer((*codes)->dtype()) || categories->rank() > 1) return false;
  const auto out_of_range = [&](std::int64_t code) {
    return code < -1 || code >= categories->length();
  };
  if (any_value<std::int64_t>(**codes, DType::Int64, out_of_range)) return false;
  table.columns.set(name, make_categorical(*codes, categories, false, origin));
  return true;
}

/// Before 0.7, obs and var were record arrays whose first field is the index.
Table table_from_records(const Records& records) {
  Table table;
  for (const auto& [name, field] : records.fields) {
    if (field->rank() != 1) throw damaged("has the column " + name + ", which is not a list");
    if (table.index) {
      table.columns.set(name, field);
    } else {
      table = {name, field, {}};
    }
  }
  if (!table.index) throw damaged("has no index");
  return table;
}

Mapping mapping_from_records(const Records& records) {
  Mapping mapping;
  for (const auto& [name, field] : records.fields) mapping.set(name, field);
  return mapping;
}

/// Makes categoricals of the integer columns that have labels in `uns/<column>_categories`.
void apply_categories_from_uns(Dataset& dataset, const Origin& file) {
  constexpr std::string_view kSuffix = "_categories";
  for (const std::string& key : dataset.uns.names()) {
    const auto* categories = find_as<ArrayPtr>(dataset.uns, key);
    if (!key.ends_with(kSuffix) || categories == nullptr) continue;
    const std::string column = key.substr(0, key.size() - kSuffix.size());
    const bool in_obs =
        apply_categories(dataset.obs, column, *categories, {file.file, "obs/" + column});
    const bool in_var =
        apply_categories(dataset.var, column, *categories, {file.file, "var/" + column});
    if (in_obs || in_var) dataset.uns.take(key);
  }
}

/// Before 0.7 the graphs were in `uns/neighbors`, from where anndata moves them to obsp.
void move_neighbour_graphs(Dataset& dataset, Summary& summary) {
  if (find_as<Mapping>(dataset.uns, "neighbors") == nullptr) return;
  Mapping& neighbours = mapping_at(dataset.uns, "neighbors");
  for (const std::string name : {"distances", "connectivities"}) {
    const Element* graph = neighbours.find(name);
    const Shape square(2, dataset.obs.length());
    if (graph == nullptr || !dtype_of(*graph) || shape_of(*graph) != square ||
        dataset.obsp.contains(name))
      continue;
    dataset.obsp.set(name, neighbours.take(name).value());
    summary.renamed("uns/neighbors/" + name, "obsp/" + name, "anndata reads it so");
  }
}

class DatasetDecoder {
 public:
  DatasetDecoder(const Node& root, const ReadOptions& options, Task& task,
                 const Container& container)
      : root_(root),
        container_(container),
        elements_(options, task),
        summary_(task.summary()),
        read_(container.other_members.begin(), container.other_members.end()) {}

  Dataset decode() {
    // Only AnnData's own mark must be in lower case.
    const std::string encoding = container_.encoding == "anndata"
                                     ? elements_.checked_encoding_of(root_)
                                     : encoding_of(root_);
    const bool marked = !encoding.empty();
    if (marked ? encoding != container_.encoding : !root_.child("X") && !root_.child("obs")) {
      throw Error(
          Code::WrongFormat, root_.origin(),
          marked ? "holds " + encoding + ", not " + container_.encoding : "holds no AnnData",
          "Give a file or store that anndata wrote");
    }
    if (marked && root_.text_attribute("encoding-version") != "0.1.0")
      summary_.violation(Code::Encoding, root_.path(), "has an unknown encoding-version");
    elements_.note_other_attributes(root_, container_.other_attributes);

    Dataset dataset{.source = {.old_layout = !marked, .file = root_.origin().file}};
    summary_.attempt(at("X"), [&] { dataset.x = matrix("X"); });
    dataset.obs = table_or_positions("obs", dataset.x, 0);
    dataset.var = table_or_positions("var", dataset.x, 1);
    for (const MappingSlot& slot : kMappingSlots) {
      const std::string name(slot.name);
      summary_.attempt(at(name), [&] { dataset.*slot.member = mapping(name); });
    }
    summary_.attempt(at("raw"), [&] { dataset.raw = raw(); });
    dataset.source.names_are_positions = names_are_positions_;
    check_shapes(dataset);

    if (const NodePtr obs = root_.child("obs"); obs && !obs->is_group()) {
      apply_categories_from_uns(dataset, root_.origin());
    }
    move_neighbour_graphs(dataset, summary_);
    rename_unfit_graphs(dataset, summary_);
    keep_unknown_members(dataset.uns);
    return dataset;
  }

 private:
  std::string in_file(const std::string& path) const { return join_path(root_.path(), path); }
  Origin at(const std::string& path) const { return {root_.origin().file, in_file(path)}; }

  /// Nothing if it is absent or None. Unlike a member, a slot that cannot be read is an error.
  std::optional<Element> slot(const std::string& path) {
    read_.insert(path);
    const NodePtr node = root_.find(path);
    if (!node) return std::nullopt;
    Element element = elements_.decode(*node);
    if (element.as<Null>() != nullptr) return std::nullopt;
    return element;
  }

  Error wrong_kind(const std::string& path, const Element& element, std::string_view wanted) const {
    const std::string problem = fmt::format("is {}, not {}", describe_kind(element), wanted);
    if (element.as<Opaque>() == nullptr) return damaged(problem, at(path));
    return {Code::WrongType, at(path), problem,
            "Save it in an encoding of anndata 0.13 or earlier"};
  }

  std::optional<Element> matrix(const std::string& path) {
    std::optional<Element> x = slot(path);
    if (x && x->as<Opaque>() == nullptr && (!dtype_of(*x) || shape_of(*x)->size() != 2)) {
      throw wrong_kind(path, *x, "a matrix");
    }
    return x;
  }

  /// Where it is missing, or its error was collected, X still gives the length of the axis.
  Table table_or_positions(const std::string& path, const std::optional<Element>& x,
                           std::size_t axis) {
    std::optional<Table> found;
    const bool sound = summary_.attempt(at(path), [&] { found = table(path); });
    if (found) return *found;
    const std::optional<Shape> shape = x ? shape_of(*x) : std::nullopt;
    if (!shape)
      throw damaged(sound ? "is missing" : "cannot be read, so nothing else can be checked",
                    at(path));
    names_are_positions_ = true;
    if (sound) {
      summary_.warn(Code::Missing, in_file(path), "is missing, so the names are positions");
      summary_.violation(Code::Missing, in_file(path), "is missing");
    }
    return {.index = positions_as_names((*shape)[axis])};
  }

  std::optional<Table> table(const std::string& path) {
    const std::optional<Element> element = slot(path);
    if (!element) return std::nullopt;
    if (const auto* table = element->as<Table>()) return *table;
    const auto* records = element->as<Records>();
    if (records == nullptr) throw wrong_kind(path, *element, "a dataframe");
    return table_from_records(*records);
  }

  Mapping mapping(const std::string& path) {
    const std::optional<Element> element = slot(path);
    if (!element) return {};
    if (const auto* members = element->as<Mapping>())
      return path == "uns" ? *members : flattened(path, *members);
    if (const auto* records = element->as<Records>()) return mapping_from_records(*records);
    throw wrong_kind(path, *element, "a mapping");
  }

  /// A name with a slash was stored as groups within groups, which only uns can really have.
  Mapping flattened(const std::string& path, const Mapping& members) const {
    Mapping flat;
    for (const auto& [name, member] : members) {
      const auto* group = member.as<Mapping>();
      if (group == nullptr) {
        flat.set(name, member);
        continue;
      }
      const std::string own = join_path(path, name);
      summary_.violation(
          Code::Encoding, in_file(own),
          "is a group of elements, as a / in a name makes one, and anndata refuses it");
      if (group->empty()) summary_.left_out(Code::NotRead, in_file(own), "it is an empty group");
      for (auto& [inner, element] : flattened(own, *group))
        flat.set(join_path(name, inner), std::move(element));
    }
    return flat;
  }

  std::optional<Raw> raw() {
    const NodePtr group = root_.child("raw");
    const bool grouped = group && group->is_group();
    if (grouped) {
      read_.insert("raw");
      elements_.note_other_attributes(*group);
    } else if (const auto other = slot("raw")) {
      throw wrong_kind("raw", *other, "a group");
    }
    const std::string prefix = grouped ? "raw/" : "raw.";
    if (!root_.find(prefix + "X") && !root_.find(prefix + "var")) return std::nullopt;

    Raw raw{matrix(prefix + "X")};
    raw.var = table_or_positions(prefix + "var", raw.x, 1);
    raw.varm = mapping(prefix + "varm");
    for (const std::string& name : grouped ? group->child_names() : std::vector<std::string>()) {
      if (!read_.contains(prefix + name))
        summary_.left_out(Code::NotRead, in_file(prefix + name), "raw has no such slot");
    }
    return raw;
  }

  /// `expected` is how the element's shape must begin.
  void check_shape_of(const std::string& path, const Element& element,
                      const Shape& expected) const {
    if (element.as<Opaque>() != nullptr || element.as<Null>() != nullptr) return;
    summary_.attempt(at(path), [&] {
      const std::optional<Shape> shape = shape_of(element);
      if (!shape) throw wrong_kind(path, element, "an array");
      if (element.as<Categorical>() != nullptr || element.as<Nullable>() != nullptr) {
        summary_.violation(Code::Encoding, in_file(path),
                           fmt::format("is {}, which anndata allows only in a table or uns",
                                       describe_kind(element)));
      }
      if (shape->size() < expected.size() ||
          !std::equal(expected.begin(), expected.end(), shape->begin())) {
        throw damaged(fmt::format("has shape {}, but the cells and genes call for {}{}",
                                  describe(*shape), describe(expected),
                                  expected.size() == 1 ? " rows" : ""));
      }
    });
  }

  void check_members(const std::string& path, const Mapping& members, const Shape& expected) const {
    for (const auto& [name, element] : members)
      check_shape_of(join_path(path, name), element, expected);
  }

  void check_shapes(const Dataset& dataset) const {
    const Index cells = dataset.obs.length();
    const Index genes = dataset.var.length();
    within(root_.origin(), [&] { check_axes(dataset.shape()); });
    if (dataset.x) check_shape_of("X", *dataset.x, {cells, genes});
    check_members("layers", dataset.layers, {cells, genes});
    check_members("obsm", dataset.obsm, {cells});
    check_members("varm", dataset.varm, {genes});
    check_members("obsp", dataset.obsp, {cells, cells});
    check_members("varp", dataset.varp, {genes, genes});
    if (!dataset.raw) return;
    if (dataset.raw->x)
      check_shape_of("raw/X", *dataset.raw->x, {cells, dataset.raw->var.length()});
    check_members("raw/varm", dataset.raw->varm, {dataset.raw->var.length()});
  }

  void keep_unknown_members(Mapping& uns) const {
    for (const std::string& name : root_.child_names()) {
      if (read_.contains(name)) continue;
      summary_.violation(Code::Encoding, in_file(name),
                         "is no slot of AnnData, and makes anndata refuse the file");
      if (auto element = elements_.decode_member(root_, name)) {
        const std::string key = uns.free_name(name);
        uns.set(key, std::move(*element));
        summary_.renamed(in_file(name), in_file("uns/" + key),
                         "anndata refuses a file with other slots");
      }
    }
  }

  const Node& root_;
  const Container& container_;
  ElementDecoder elements_;
  Summary& summary_;
  std::set<std::string> read_;
  bool names_are_positions_ = false;
};

}  // namespace

Dataset decode_dataset(const Node& root, const ReadOptions& options, Task& task,
                       const Container& container) {
  return DatasetDecoder(root, options, task, container).decode();
}

}  // namespace adata::anndata
