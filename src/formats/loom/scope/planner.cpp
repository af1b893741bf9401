#include <fmt/format.h>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/scope/annotations.hpp"
#include "formats/loom/scope/embeddings.hpp"
#include "formats/loom/scope/markers/markers.hpp"
#include "formats/loom/scope/regulons.hpp"
#include "formats/loom/scope/scope.hpp"
#include "formats/loom/scope/shown_matrix.hpp"
#include "formats/loom/write/axis_planner.hpp"
#include "formats/loom/write/loom_file.hpp"
#include "formats/loom/write/main_matrix.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::scope {
namespace {

void check_fits(Records records, const std::string& source) {
  for (auto& field : records.fields) {
    if (field.value->dtype() == DType::Bool) field.value = cast(field.value, DType::UInt8);
  }
  const std::size_t bytes = hdf5_type_bytes(records);
  if (bytes <= kMostHdf5TypeBytes) return;
  throw Error(Code::Limit, {{}, source},
              fmt::format("its {} need a compound type of {} bytes, and HDF5 allows {}",
                          counted(static_cast<Index>(records.fields.size()), "column"),
                          with_commas(static_cast<Index>(bytes)), with_commas(kMostHdf5TypeBytes)),
              "Drop some columns, shorten their names, or split the table");
}

void add_table(loom::AxisPlanner& axis, const std::string& name, const std::string& source,
               const Table& table, Summary& summary) {
  Records records{{table.length()}};
  for (const auto& [field, column] : table.columns) {
    const std::string path = join_path(source, field);
    const ArrayPtr values = column.as<Categorical>() == nullptr ? as_plain_array(column) : nullptr;
    if (!values || !is_real(values->dtype()) || field.empty()) {
      summary.left_out(Code::NoPlace, path, "SCope's tables hold only named columns of numbers");
      continue;
    }
    if (column.as<Nullable>() != nullptr)
      summary.warn(Code::Retyped, path, "is written as plain numbers");
    records.fields.set(field, loom::plain_values(column, path, summary));
  }
  if (records.fields.empty())
    return summary.left_out(Code::NoPlace, source, "it has no column of numbers");
  if (axis.add(name, source, records)) check_fits(records, source);
}

void add_tables_then_arrays(loom::AxisPlanner& axis, const char* slot, const Mapping& members,
                            Summary& summary) {
  Mapping arrays;
  for (const auto& [name, element] : members) {
    if (const auto* table = element.as<Table>()) {
      add_table(axis, name, join_path(slot, name), *table, summary);
    } else {
      if (name.ends_with("Regulons") || name.ends_with("RegulonsAUC")) {
        summary.warn(Code::Retyped, join_path(slot, name),
                     "SCope needs a dataframe here, whose columns name the regulons");
      }
      arrays.set(name, element);
    }
  }
  axis.add_arrays(arrays);
}

/// ASCII, and without `&`, so that loompy's decoding of references cannot change it.
std::string stored_metadata(const Json& metadata) {
  std::string stored;
  for (const char c : json_text(metadata)) c == '&' ? stored += "\\u0026" : stored += c;
  return stored;
}

/// The tables of regulons and markers, in which 0 says that a gene is not one of them.
bool is_scope_table(const std::string& name, const Element& element) {
  return is_regulon_table(name, element) ||
         (name.starts_with(kMarkersPrefix) && element.as<Table>() != nullptr);
}

class ScopePlanner {
 public:
  ScopePlanner(const Dataset& dataset, WriteOptions options, Task& task)
      : analysed_(dataset), options_(std::move(options)), task_(task), summary_(task.summary()) {
    const auto* record = find_as<Mapping>(dataset.uns, "scope");
    options_.loom.layer = layer_to_show(dataset, record, options_, task);
    dataset_ = loom::on_genes_of_main_matrix(dataset, options_, task, is_scope_table);
    if (record != nullptr) record_ = *dataset_.uns.take("scope")->as<Mapping>();
    const std::optional<std::string> text = text_at(record_, {"metadata"});
    metadata_ = parse_metadata(text.value_or(""));
    if (text && !metadata_text(*text))
      summary_.left_out(Code::NotRead, "uns/scope/metadata",
                        "it is not JSON, so MetaData starts afresh");
  }

  PlannedWrite plan() {
    const Json recorded = metadata_;
    export_regulons(dataset_, record_, metadata_, summary_);
    adopt_coordinate_columns();
    own_ = export_embeddings(dataset_.obsm, record_, options_.scope.default_embedding, metadata_,
                             summary_);
    place_clusterings();

    loom::LoomFile file = loom::plan_all_but_axes(dataset_, options_, task_);
    file.cells = cell_axis();
    file.genes = gene_axis();
    for (const char* name : {"title", "Genome", "SCopeTreeL1", "SCopeTreeL2", "SCopeTreeL3"}) {
      const Element* value = file.globals.find(name);
      if (value != nullptr && (!dtype_of(*value) || volume(shape_of(*value).value()) != 1)) {
        file.globals.take(name);
        summary_.left_out(Code::NoPlace, name, "SCope needs this global to be one text");
      }
      make_text(file.globals, name);
    }
    note_changes(recorded, metadata_, summary_);
    file.globals.set("MetaData", text_scalar(stored_metadata(metadata_)));
    return loom::plan_loom_file(std::move(file), options_, task_);
  }

 private:
  /// Older looms, velocyto's among them, keep their one embedding in two attributes.
  void adopt_coordinate_columns() {
    if (std::ranges::any_of(dataset_.obsm,
                            [](const auto& entry) { return is_embedding(entry.value); }))
      return;
    for (const auto& [x, y] : {std::pair("_tSNE1", "_tSNE2"), std::pair("_X", "_Y")}) {
      if (const ArrayPtr pair =
              coordinates(dataset_.obs.columns.find(x), dataset_.obs.columns.find(y))) {
        dataset_.obsm.set(dataset_.obsm.free_name("X_embedding"), pair);
        summary_.renamed(fmt::format("obs/{} and obs/{}", x, y), "also an embedding",
                         "obsm has none");
        return;
      }
    }
  }

  void place_clusterings() {
    const std::vector<Clustering> clusterings =
        take_clusterings(dataset_.obs, record_, options_.scope.clusterings, summary_);
    Markers markers(dataset_, record_, summary_);
    RankedMarkers ranked(analysed_, dataset_, task_);
    Records codes{{dataset_.obs.length()}};
    Json listed = Json::array();
    for (const Clustering& clustering : clusterings) {
      const std::size_t id = listed.size();
      const Json old =
          clustering.old_id ? object_with_id(metadata_, "clusterings", *clustering.old_id) : Json();
      Json entry = describe_clustering(clustering, id, old, summary_);
      Named<Table> tables = markers.take(clustering, id, old, entry);
      if (tables.empty()) tables = ranked.take(clustering, id, entry);
      for (auto& [name, table] : tables) dataset_.varm.set(name, std::move(table));
      listed.push_back(std::move(entry));
      codes.fields.set(std::to_string(id), cast(clustering.values.codes, DType::Int64));
      if (const Index missing = count_missing(clustering.values)) {
        summary_.warn(Code::Filled, "obs/" + clustering.column,
                      counted(missing, "missing value") + " written as -1, unassigned");
      }
    }
    markers.leave_out_the_rest();
    ranked.leave_out_the_rest(clusterings);
    for (const Json& old : objects_in(metadata_, "clusterings")) {
      const std::string id = id_of(old);
      if (std::ranges::count(clusterings, std::optional(id), &Clustering::old_id) > 0) continue;
      summary_.left_out(Code::PartlyKept, "uns/scope/metadata",
                        "only the description of clustering " + id + ", which has no column");
    }
    metadata_["clusterings"] = std::move(listed);
    if (!clusterings.empty()) own_.set("Clusterings", std::move(codes));
  }

  loom::LoomAxis cell_axis() {
    loom::AxisPlanner cells(dataset_, loom::kCells, task_);
    Mapping columns = with_safe_annotation_names(dataset_.obs.columns, metadata_, summary_);
    for (const auto& [name, records] : own_) {
      check_fits(records, name);
      cells.add(name, "SCope's own", records);
    }
    if (const Records* clusterings = own_.find("Clusterings")) {
      const ArrayPtr first = *clusterings->fields.find("0");
      cells.add("ClusterID", "SCope's own", first);
      const std::optional<Element> old = columns.take("ClusterID");
      if (old && (dtype_of(*old).value_or(DType::String) == DType::String ||
                  first_difference(*old, first, {}, task_)))
        summary_.warn(Code::NameTaken, "obs/ClusterID",
                      "is replaced by the ids of the first clustering");
    } else if (columns.take("Clusterings")) {
      summary_.left_out(Code::NoPlace, "obs/Clusterings",
                        "SCope keeps the name for its table of clusterings");
    }
    list_metrics_and_annotations(cells.add_columns(columns), columns, metadata_, summary_);
    add_tables_then_arrays(cells, "obsm", dataset_.obsm, summary_);
    return cells.finish();
  }

  loom::LoomAxis gene_axis() {
    loom::AxisPlanner genes(dataset_, loom::kGenes, task_);
    genes.add_columns(dataset_.var.columns);
    if (!genes.has("Gene")) genes.add("Gene", "var_names", to_text(dataset_.var.index));
    add_tables_then_arrays(genes, "varm", dataset_.varm, summary_);
    loom::LoomAxis axis = genes.finish();
    make_text(axis.attributes, "Gene");
    return axis;
  }

  /// A number where SCope expects a string breaks its listing of all looms.
  void make_text(Mapping& attributes, const char* name) const {
    const Element* element = attributes.find(name);
    const ArrayPtr values = element != nullptr ? as_plain_array(*element) : nullptr;
    if (!values || values->dtype() == DType::String) return;
    attributes.set(name, to_text(values));
    summary_.warn(Code::Retyped, name, "is written as text, which SCope needs");
  }

  const Dataset& analysed_;
  /// What is still to be placed, on the loom's genes.
  Dataset dataset_;
  WriteOptions options_;
  Task& task_;
  Summary& summary_;
  Mapping record_;
  Json metadata_;
  /// SCope's own compound attributes of the cells.
  Named<Records> own_;
};

}  // namespace

PlannedWrite plan_for_viewer(const Dataset& dataset, const WriteOptions& options, Task& task) {
  return ScopePlanner(dataset, options, task).plan();
}

void leave_out_scope_tables(Dataset& dataset, Summary& summary) {
  for (const auto& [slot, members] :
       {std::pair{"obsm", &dataset.obsm}, std::pair{"varm", &dataset.varm}}) {
    for (const std::string& name : members->names()) {
      if (!is_scope_table(name, *members->find(name))) continue;
      members->take(name);
      summary.left_out(Code::NoPlace, join_path(slot, name),
                       "a plain loom has no tables; [[scope]] would keep it");
    }
  }
  dataset.uns.take("scope");
  summary.left_out(Code::NoPlace, "uns/scope",
                   "this came from a SCope loom, whose regulons and MetaData [[scope]] would keep");
}

}  // namespace adata::scope
