#include <algorithm>

#include "adata/views.hpp"
#include "formats/loom/loom.hpp"
#include "formats/loom/scope/metadata.hpp"
#include "formats/loom/scope/scope.hpp"
#include "formats/pairing.hpp"
#include "model/algorithms/text_difference.hpp"

namespace adata::scope {
namespace {

/// `uns["scope"]` has a record with a `name` and a `key` for each embedding and clustering, by id.
const Mapping& records_of(const Dataset& dataset, std::string_view list) {
  return members_at(members_at(dataset.uns, "scope"), list);
}

Json without_blanks(const Json& value) {
  if (!value.is_structured()) return value;
  Json kept = value.is_object() ? Json::object() : Json::array();
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      kept.push_back(without_blanks(item.value()));
    } else if (!says_nothing(item.value())) {
      kept[item.key()] = without_blanks(item.value());
    }
  }
  return kept;
}

/// A cluster's id is only its place in the order of the categories, and is renumbered freely.
Json clusters_in_order(const Json& clustering) {
  std::vector<Json> clusters = objects_in(clustering, "clusters");
  std::ranges::stable_sort(clusters, id_less, id_of);
  for (Json& cluster : clusters) {
    const std::string description = as_text(member_of(cluster, "description"));
    cluster["description"] = description.empty() ? id_of(cluster) : description;
    cluster.erase("id");
  }
  return clusters;
}

Json entry_in_one_spelling(Json entry, const std::string& list) {
  if (list == "embeddings") entry["id"] = id_of(entry);
  if (list == "clusterings") {
    entry["clusters"] = clusters_in_order(entry);
    entry.erase("id");
  }
  if (list == "annotations" && entry.contains("values")) {
    Json texts = Json::array();
    for (const Json& value : entry["values"]) texts.push_back(as_text(value));
    entry["values"] = std::move(texts);
  }
  return without_blanks(entry);
}

constexpr std::array<const char*, 4> kListsByName{"embeddings", "clusterings", "annotations",
                                                  "metrics"};

Json in_one_spelling(const std::string& text, const Dataset& dataset) {
  const Json stored = parse_metadata(text);
  Json metadata = without_blanks(stored);
  for (const char* list : kListsByName) {
    if (metadata.contains(list) && !metadata[list].is_array()) continue;
    Json by_name = Json::object();
    for (Json entry : objects_in(stored, list)) {
      if (says_nothing(entry)) continue;
      std::string name = as_text(member_of(entry, "name"));
      if (name.empty())
        name = text_at(records_of(dataset, list), {id_of(entry), "name"}).value_or("");
      entry.erase("name");
      name = unique_name(name, [&](const std::string& taken) { return by_name.contains(taken); });
      by_name[name] = entry_in_one_spelling(std::move(entry), list);
    }
    metadata[list] = std::move(by_name);
  }
  return metadata;
}

/// Whether a column or an embedding has an entry's exact name. None has "tSNE (default)", whose key
/// has lost the brackets.
bool names_an_element(const Dataset& dataset, const std::string& list, const std::string& name) {
  if (list != "embeddings") return dataset.obs.columns.contains(name);
  return dataset.obsm.contains(name) || dataset.obsm.contains("X_" + name);
}

/// Whether the writer makes this member of an entry from the data alone.
bool is_derived(const std::string& key, const Json& value) {
  const auto all = [&](auto test) {
    return value.is_array() && std::all_of(value.begin(), value.end(), test);
  };
  if (key == "clusters") return all([](const Json& cluster) { return cluster.size() == 1; });
  if (key == "clusterMarkerMetrics") {
    return all([](const Json& metric) {
      return std::count(metric.begin(), metric.end(), member_of(metric, "accessor")) ==
             std::ssize(metric);
    });
  }
  return key == "id" || key == "values" || (key == "group" && value == "Clusterings");
}

/// The writer lists an annotation's further values after those that were there.
bool extends(const Json& values, const Json& earlier) {
  return values.is_array() && earlier.is_array() && values.size() > earlier.size() &&
         std::equal(earlier.begin(), earlier.end(), values.begin());
}

Json without_derived(Json metadata, const Dataset& dataset, const Json& other) {
  for (const char* list : kListsByName) {
    if (!metadata[list].is_object()) continue;
    const Json entries = metadata[list];
    for (const auto& named : entries.items()) {
      const Json& twin = member_of(member_of(other, list), named.key());
      if (twin.is_null() && !names_an_element(dataset, list, named.key())) continue;
      Json& entry = metadata[list][named.key()];
      for (const auto& item : named.value().items()) {
        if (!twin.contains(item.key()) && is_derived(item.key(), item.value()))
          entry.erase(item.key());
      }
      if (extends(member_of(entry, "values"), member_of(twin, "values")))
        entry["values"] = twin["values"];
      if (twin.is_null() && entry.empty()) metadata[list].erase(named.key());
    }
  }
  return metadata;
}

void pair_metadata(Dataset& a, Dataset& b, Pairing& pairing) {
  const auto text_in = [](const Dataset& dataset) -> std::optional<std::string> {
    const Element* stored = find_at(dataset.uns, {"scope", "metadata"});
    if (stored == nullptr) return "{}";
    return json_in(*stored).value_or(Json()).is_object() ? text_of(*stored) : std::nullopt;
  };
  const auto first = text_in(a);
  const auto second = text_in(b);
  if (!first || !second) return;
  const Json of_a = in_one_spelling(*first, a);
  const Json of_b = in_one_spelling(*second, b);
  const Json rest_of_a = without_derived(of_a, a, of_b);
  const Json rest_of_b = without_derived(of_b, b, of_a);
  if (!json_difference(rest_of_a, rest_of_b) &&
      json_difference(parse_json(*first), parse_json(*second)))
    pairing.changes_of_form.push_back(
        {"uns/scope/metadata", "describes the same content in other words"});
  mapping_at(a.uns, "scope").set("metadata", text_scalar(json_text(rest_of_a)));
  mapping_at(b.uns, "scope").set("metadata", text_scalar(json_text(rest_of_b)));
}

/// An embedding's key is made from its name, and so gains an `X_` that it may have lacked.
void pair_embeddings(Dataset& own, const Dataset& other, Pairing& pairing) {
  const Mapping& records = records_of(own, "embeddings");
  for (const std::string& id : records.names()) {
    const std::string key = text_at(records, {id, "key"}).value_or("");
    const std::string name = text_at(records, {id, "name"}).value_or("");
    for (const std::string& earlier : {name, "X_" + name}) {
      if (!own.obsm.contains(key) || other.obsm.contains(key) || own.obsm.contains(earlier) ||
          !other.obsm.contains(earlier))
        continue;
      own.obsm.set(earlier, own.obsm.take(key).value());
      pairing.changes_of_form.push_back({"obsm/" + earlier, "is read from a SCope loom as " + key});
    }
  }
}

void set_aside_cluster_id(Dataset& own, const Dataset& other, Pairing& pairing) {
  const auto* ids = find_as<ArrayPtr>(own.obs.columns, "ClusterID");
  const auto* first = find_as<Categorical>(
      own.obs.columns, text_at(records_of(own, "clusterings"), {"0", "key"}).value_or(""));
  if (ids == nullptr || first == nullptr || other.obs.columns.contains("ClusterID") ||
      first_difference(*ids, first->codes, {}, pairing.task))
    return;
  own.obs.columns.take("ClusterID");
  pairing.changes_of_form.push_back(
      {"obs/ClusterID", "only in one, where it repeats the first clustering"});
}

/// These records only say where the reader put things, which are compared there. But the writer
/// needs `embeddings` and `clusterings`, so one that a side has lost remains a difference.
void set_aside_reader_records(bool both_have_records, Pairing& pairing) {
  Mapping& of_a = mapping_at(pairing.first.dataset.uns, "scope");
  Mapping& of_b = mapping_at(pairing.second.dataset.uns, "scope");
  for (const std::string name : {"embeddings", "clusterings", "lowest_values"}) {
    const auto* first = find_as<Mapping>(of_a, name);
    const auto* second = find_as<Mapping>(of_b, name);
    if (both_have_records && (first == nullptr) != (second == nullptr) && name != "lowest_values")
      continue;
    if ((first != nullptr || second != nullptr) &&
        (first == nullptr || second == nullptr ||
         !pairing.same_content(*first, *second, pairing.task)))
      pairing.changes_of_form.push_back({"uns/scope/" + name, "the reader's own records differ"});
    if (first != nullptr) of_a.take(name);
    if (second != nullptr) of_b.take(name);
  }
}

}  // namespace

void pair_records(Pairing& pairing) {
  // Where MetaData lies, once it is read as SCope's or as any other global.
  pairing.json_texts.insert({"uns/scope/metadata", "uns/MetaData"});
  const auto has_record = [](const Pairing::Side& side) {
    return find_as<Mapping>(side.dataset.uns, "scope") != nullptr;
  };
  for (const auto& [own, other] : pairing.both_ways()) {
    if (has_record(own)) continue;
    // A plain loom beside AnnData that has a record has lost that record.
    const bool has_lost_it = own.format == &kLoom && other.format != &kLoom;
    if (!has_record(other) || own.dataset.uns.contains("scope") || has_lost_it) return;
  }
  for (const auto& [own, other] : pairing.both_ways()) {
    pair_embeddings(own.dataset, other.dataset, pairing);
    set_aside_cluster_id(own.dataset, other.dataset, pairing);
  }
  const bool both_have_records = has_record(pairing.first) && has_record(pairing.second);
  pair_metadata(pairing.first.dataset, pairing.second.dataset, pairing);
  set_aside_reader_records(both_have_records, pairing);
}

}  // namespace adata::scope
