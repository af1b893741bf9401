#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/loom/references.hpp"
#include "formats/loom/scope/annotations.hpp"
#include "formats/loom/scope/markers/markers.hpp"
#include "formats/loom/scope/scope.hpp"

namespace adata::scope {
namespace {

/// The values as the server sees them, up to more than any list in MetaData has.
std::set<std::string> printed_values(const ArrayPtr& array) {
  constexpr std::size_t kMost = 100'000;
  std::set<std::string> values;
  for (const std::string& value : distinct_values(array, kMost))
    values.insert(loom::decode_references(value));
  return values;
}

class ViewerCheck {
 public:
  ViewerCheck(const Node& root, Summary& summary) : root_(root), summary_(summary) {}

  void run() {
    if (!root_.find("row_attrs/Gene")) breaks_listing("row_attrs/Gene", "is missing");
    if (!root_.find("col_attrs/CellID"))
      fails_view("col_attrs/CellID", "is missing, so cells have no ids");
    for (const char* name : {"SCopeTreeL1", "SCopeTreeL2", "SCopeTreeL3"}) {
      const Element value = global(name);
      if (value.as<Null>() == nullptr && !text_of(value)) breaks_listing(name, "is not text");
    }
    read_metadata();
    check_embeddings();
    check_clusterings();
    check_annotations();
    for (const char* kind : {"", "Motif", "Track"}) check_regulons(kind);
    check_thresholds();
  }

 private:
  void breaks_listing(const std::string& path, const std::string& problem) {
    summary_.error(Code::Viewer, path,
                   problem + "; this breaks a SCope server's listing of all looms");
  }
  void hides_loom(const std::string& path, const std::string& problem) {
    summary_.error(Code::Viewer, path, problem + "; SCope leaves such a loom off its list");
  }
  void fails_view(const std::string& path, const std::string& problem) {
    summary_.warn(Code::Viewer, path, "in SCope: " + problem);
  }

  Element global(const std::string& name) const {
    const NodePtr node = root_.find("attrs/" + name);
    return (node && !node->is_group() ? node->content() : root_.attribute(name)).element();
  }

  /// No fields unless the attribute is compound.
  Named<ArrayPtr> fields_of(const std::string& path) const {
    const NodePtr node = root_.find(path);
    const Element content = node && !node->is_group() ? node->content().element() : Null{};
    const auto* records = content.as<Records>();
    return records != nullptr ? records->fields : Named<ArrayPtr>();
  }

  void read_metadata() {
    const Element stored = global("MetaData");
    if (stored.as<Null>() != nullptr)
      return fails_view("MetaData", "is missing, so the server will write its own into the file");
    const std::string text = text_of(stored).value_or("");
    const std::optional<std::string> decoded = metadata_text(text);
    // "H4sI" is gzip's header in base64, and the server takes only zlib.
    if (!decoded || text.starts_with("H4sI"))
      return breaks_listing("MetaData", "is neither JSON nor base64 of zlib");
    if (!metadata_text(loom::decode_references(text)))
      breaks_listing("MetaData",
                     "has a reference, such as &quot;, that loompy turns into broken JSON");
    metadata_ = parse_json(*decoded);
  }

  void check_keys(const Json& object, const std::string& path,
                  std::initializer_list<std::string_view> allowed) {
    for (const auto& item : object.items()) {
      if (std::ranges::count(allowed, item.key()) == 0)
        hides_loom(path, "has the unknown key " + item.key());
    }
    check_is_text(member_of(object, "name"), path, "name");
  }

  void check_is_text(const Json& value, const std::string& path, const char* what) {
    if (!value.is_null() && !value.is_string())
      breaks_listing(path, fmt::format("has a {} that is not a string", what));
  }

  void check_embeddings() {
    const Named<ArrayPtr> first = fields_of("col_attrs/Embedding");
    const auto has_pair = [&](const char* x, const char* y) {
      return root_.find(join_path("col_attrs", x)) && root_.find(join_path("col_attrs", y));
    };
    if (!(first.contains("_X") && first.contains("_Y")) && !has_pair("_tSNE1", "_tSNE2") &&
        !has_pair("_X", "_Y")) {
      fails_view("col_attrs/Embedding", "there is no default embedding to show");
    }
    const Named<ArrayPtr> xs = fields_of("col_attrs/Embeddings_X");
    const Named<ArrayPtr> ys = fields_of("col_attrs/Embeddings_Y");
    for (const Json& embedding : objects_in(metadata_, "embeddings")) {
      const std::string id = as_text(member_of(embedding, "id"));
      const std::string path = "MetaData/embeddings/" + id;
      check_keys(embedding, path, {"id", "name", "trajectory"});
      if (id != "-1" && !(xs.contains(id) && ys.contains(id)))
        fails_view(path, "Embeddings_X and Embeddings_Y lack its field");
    }
  }

  void check_clusterings() {
    const std::vector<Json> clusterings = objects_in(metadata_, "clusterings");
    const Named<ArrayPtr> codes = fields_of("col_attrs/Clusterings");
    for (const Json& clustering : clusterings) {
      const std::string id = as_text(member_of(clustering, "id"));
      const std::string path = "MetaData/clusterings/" + id;
      check_keys(clustering, path,
                 {"id", "name", "group", "clusterColors", "clusters", "clusterMarkerMetrics"});
      if (!member_of(clustering, "id").is_number()) breaks_listing(path, "its id is not a number");
      if (!member_of(clustering, "clusters").is_array())
        breaks_listing(path, "has no clusters, and the server may delete the file");
      check_is_text(member_of(clustering, "group"), path, "group");
      if (id_number(id) != &clustering - clusterings.data())
        fails_view(path, "its id is not its position, by which markers are matched");
      std::set<std::string> ids;
      for (const Json& cluster : objects_in(clustering, "clusters")) {
        ids.insert(id_of(cluster));
        check_is_text(member_of(cluster, "description"), path, "description");
      }
      check_codes(codes.find(id), "col_attrs/Clusterings/" + id, ids);
      check_markers(clustering, fmt::format("row_attrs/{}{}", kMarkersPrefix, id), ids);
    }
    const NodePtr genes = root_.child("row_attrs");
    for (const std::string& name : genes ? genes->child_names() : std::vector<std::string>()) {
      const auto position = name.starts_with(kMarkersPrefix)
                                ? id_number(name.substr(kMarkersPrefix.size()))
                                : std::nullopt;
      if (position >= std::ssize(clusterings))
        breaks_listing("row_attrs/" + name, "no clustering is at that position in MetaData");
    }
  }

  void check_codes(const ArrayPtr* codes, const std::string& path,
                   const std::set<std::string>& ids) {
    if (codes == nullptr || !is_integer((*codes)->dtype()))
      return fails_view(path, "is missing, or not integers");
    std::set<std::string> values = printed_values(*codes);
    values.erase("-1");
    if (values.empty()) fails_view(path, "no cell is in any cluster");
    if (!std::ranges::includes(ids, values))
      fails_view(path, "has clusters that MetaData does not list");
  }

  void check_markers(const Json& clustering, const std::string& mask,
                     const std::set<std::string>& ids) {
    if (!root_.find(mask)) return;
    std::vector<std::string> tables{mask};
    for (const Json& metric : objects_in(clustering, "clusterMarkerMetrics")) {
      tables.push_back(mask + "_" + as_text(member_of(metric, "accessor")));
    }
    if (tables.size() == 1) fails_view(mask, "markers need clusterMarkerMetrics");
    for (const std::string& table : tables) {
      const Named<ArrayPtr> fields = fields_of(table);
      if (!std::ranges::all_of(ids, [&](const std::string& id) { return fields.contains(id); })) {
        fails_view(table, "markers need a field for every cluster");
      }
    }
  }

  void check_annotations() {
    for (const Json& annotation : objects_in(metadata_, "annotations")) {
      const std::string name = as_text(member_of(annotation, "name"));
      const std::string path = "MetaData/annotations/" + name;
      std::set<std::string> listed;
      for (const Json& value : member_of(annotation, "values")) {
        check_is_text(value, path, "value");
        listed.insert(as_text(value));
      }
      if (name.empty()) continue;
      if (name.starts_with(kClusteringPrefix))
        fails_view(path, "the server takes this name for one of its clusterings");
      const NodePtr column = root_.find("col_attrs/" + name);
      if (!column) {
        fails_view(path, "no attribute has this name");
      } else if (!std::ranges::includes(listed, printed_values(column->array()))) {
        fails_view(path, "does not list every value of its attribute");
      }
    }
  }

  void check_regulons(const std::string& kind) {
    const std::string activities = "col_attrs/" + kind + "RegulonsAUC";
    const std::string masks = "row_attrs/" + kind + "Regulons";
    std::set<std::string> names;
    for (const auto& field : fields_of(activities)) {
      if (!names.insert(replace_all(field.name, ' ', '_')).second)
        hides_loom(activities, field.name + " equals another name once spaces become _");
    }
    if (!names.empty() && !root_.find(masks))
      fails_view(activities, "its regulons cannot be searched without " + masks);
    const auto is_spaced = [](const std::string& name) {
      return name.find(' ') != std::string::npos;
    };
    if (std::ranges::any_of(fields_of(masks).names(), is_spaced))
      fails_view(masks, "regulons with spaces in their names show no targets");
    has_occurrences_ =
        has_occurrences_ || root_.find("row_attrs/" + kind + "RegulonGeneOccurrences");
  }

  void check_thresholds() {
    for (const Json& entry : objects_in(metadata_, "regulonThresholds")) {
      if (entry.contains("allThresholds") && entry.contains("defaultThresholdName")) continue;
      fails_view("MetaData/regulonThresholds",
                 "an entry lacks allThresholds or defaultThresholdName");
    }
    if (metadata_.contains("regulonSettings") && !has_occurrences_) {
      fails_view("MetaData/regulonSettings", "needs a RegulonGeneOccurrences table");
    }
  }

  const Node& root_;
  Summary& summary_;
  Json metadata_ = Json::object();
  bool has_occurrences_ = false;
};

}  // namespace

void check_for_viewer(const Node& root, Summary& summary) { ViewerCheck(root, summary).run(); }

}  // namespace adata::scope
