#include "formats/loom/scope/embeddings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "adata/error.hpp"
#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

constexpr const char* kDefaultId = "-1";

/// "tSNE (default)" gives "X_tSNE_default".
std::string embedding_key(const std::string& name, const std::string& id) {
  std::string words;
  bool gap = false;
  for (const char c : name) {
    const bool in_word =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
    if (in_word && gap && !words.empty()) words += '_';
    if (in_word) words += c;
    gap = !in_word;
  }
  if (words.empty()) return "X_embedding_" + id;
  return words.starts_with("X_") ? words : "X_" + words;
}

ArrayPtr default_coordinates(const Mapping& obsm) {
  const auto* table = find_as<Table>(obsm, "Embedding");
  if (table == nullptr || table->columns.size() != 2) return nullptr;
  return coordinates(table->columns.find("_X"), table->columns.find("_Y"));
}

/// Fields without a partner stay in their tables.
Named<ArrayPtr> take_paired_fields(Mapping& obsm) {
  Named<ArrayPtr> by_id;
  if (find_as<Table>(obsm, "Embeddings_X") == nullptr ||
      find_as<Table>(obsm, "Embeddings_Y") == nullptr)
    return by_id;
  Mapping& xs = obsm.find("Embeddings_X")->as<Table>()->columns;
  Mapping& ys = obsm.find("Embeddings_Y")->as<Table>()->columns;
  for (const std::string& field : xs.names()) {
    const ArrayPtr pair = coordinates(xs.find(field), ys.find(field));
    if (!pair || by_id.contains(canonical_id(field))) continue;
    by_id.set(canonical_id(field), pair);
    xs.take(field);
    ys.take(field);
  }
  for (const char* name : {"Embeddings_X", "Embeddings_Y"}) {
    if (find_as<Table>(obsm, name)->columns.empty()) obsm.take(name);
  }
  return by_id;
}

struct Embedding {
  std::string key;
  std::string name;
  std::string old_id;
  std::optional<std::int64_t> id;
};

std::vector<Embedding> find_embeddings(const Mapping& obsm, const Mapping& record) {
  std::vector<Embedding> embeddings;
  for (const auto& [key, element] : obsm) {
    if (!is_embedding(element)) continue;
    embeddings.push_back({key, key.starts_with("X_") && key.size() > 2 ? key.substr(2) : key});
  }
  const Mapping& recorded = members_at(record, "embeddings");
  for (const std::string& id : recorded.names()) {
    const auto found =
        std::ranges::find(embeddings, text_at(recorded, {id, "key"}), &Embedding::key);
    if (found == embeddings.end()) continue;
    *found = {found->key, text_at(recorded, {id, "name"}).value_or(found->name), id, id_number(id)};
  }
  return embeddings;
}

/// The key as typed or, failing that, the one that differs from it only in letter case.
std::string chosen_key(const std::vector<std::string>& keys, const std::string& chosen) {
  if (std::ranges::count(keys, chosen) > 0) return chosen;
  std::vector<std::string> alike = keys;
  std::erase_if(alike,
                [&](const std::string& key) { return lower_case(key) != lower_case(chosen); });
  if (alike.size() == 1) return alike.front();
  throw Error(Code::Missing, {{}, "obsm"},
              alike.empty() ? fmt::format("has no array '{}' of two columns", chosen)
                            : fmt::format("has several arrays that '{}' could mean", chosen),
              keys.empty() ? "Add one, as with scanpy.tl.umap, or leave out [[default_embedding]]"
                           : "Pass [[default_embedding]] one of: " +
                                 list_names(alike.empty() ? keys : alike));
}

/// Empty if there is no embedding.
std::string default_key(const std::vector<Embedding>& embeddings, const std::string& chosen) {
  std::vector<std::string> keys;
  keys.reserve(embeddings.size());
  for (const Embedding& embedding : embeddings) keys.push_back(embedding.key);
  if (!chosen.empty()) return chosen_key(keys, chosen);
  const auto recorded = std::ranges::find(embeddings, kDefaultId, &Embedding::old_id);
  if (recorded != embeddings.end()) return recorded->key;
  for (const char* usual : {"X_umap", "X_tsne"}) {
    if (std::ranges::count(keys, usual) > 0) return usual;
  }
  return keys.empty() ? "" : keys.front();
}

/// The default gets -1, others keep a recorded id, and the rest take the lowest that are free.
void number_embeddings(std::vector<Embedding>& embeddings, const std::string& shown_first) {
  std::set<std::int64_t> used;
  for (Embedding& embedding : embeddings) {
    if (embedding.id < 0) embedding.id.reset();
    if (embedding.key == shown_first) embedding.id = -1;
    if (embedding.id && !used.insert(*embedding.id).second) embedding.id.reset();
  }
  std::int64_t next = 0;
  for (Embedding& embedding : embeddings) {
    while (used.contains(next)) ++next;
    if (!embedding.id) embedding.id = next++;
  }
  std::ranges::sort(embeddings, {}, &Embedding::id);
}

/// Its entry in MetaData. Notes it if reading the loom would give it another key.
Json describe_embedding(const Embedding& embedding, const Json& metadata, Summary& summary) {
  const std::string id = std::to_string(embedding.id.value());
  Json entry{{"id", embedding.id.value()}, {"name", embedding.name}};
  if (embedding.old_id.empty()) {
    if (const std::string key = embedding_key(embedding.name, id); key != embedding.key) {
      summary.renamed("obsm/" + embedding.key, "the embedding " + embedding.name,
                      "SCope keeps no keys; it is read back as obsm/" + key);
    }
    return entry;
  }
  const Json old = object_with_id(metadata, "embeddings", embedding.old_id);
  // R writes ids as strings, which SCope accepts here.
  if (member_of(old, "id") == id) entry["id"] = id;
  carry_over(old, entry, {"trajectory"}, summary);
  return entry;
}

}  // namespace

ArrayPtr coordinates(const Element* x, const Element* y) {
  std::vector<ArrayPtr> pair;
  for (const Element* column : {x, y}) {
    const ArrayPtr values = column != nullptr ? as_plain_array(*column) : nullptr;
    if (!values || !is_real(values->dtype())) return nullptr;
    pair.push_back(values->dtype() == DType::Float16 ? cast(values, DType::Float32) : values);
  }
  return side_by_side(pair);
}

bool is_embedding(const Element& element) {
  return element.as<ArrayPtr>() != nullptr && is_real_matrix(element) &&
         shape_of(element).value()[1] == 2;
}

Index import_embeddings(Dataset& dataset, const Json& metadata, Mapping& record, Summary& summary) {
  Named<ArrayPtr> by_id = take_paired_fields(dataset.obsm);
  if (const ArrayPtr shown_first = default_coordinates(dataset.obsm)) {
    if (!by_id.contains(kDefaultId)) by_id.set(kDefaultId, shown_first);
    const auto as_doubles = [](const ArrayPtr& array) {
      return cast(array->read_all(), DType::Float64);
    };
    const ArrayPtr listed = *by_id.find(kDefaultId);
    if (listed == shown_first || as_doubles(listed) == as_doubles(shown_first)) {
      dataset.obsm.take("Embedding");
    } else {
      summary.warn(Code::Interpreted, "col_attrs/Embedding",
                   "differs from embedding -1, and is kept as obsm/Embedding");
    }
  }
  Mapping& recorded = mapping_at(record, "embeddings");
  for (const auto& [id, array] : by_id) {
    const std::string name = as_text(member_of(object_with_id(metadata, "embeddings", id), "name"));
    const std::string wanted = embedding_key(name, id);
    const std::string key = dataset.obsm.free_name(wanted);
    if (key != wanted) summary.renamed("embedding " + name, "obsm/" + key, wanted + " is taken");
    dataset.obsm.set(key, array);
    recorded.set(id, Mapping{{"name", text_scalar(name.empty() ? key.substr(2) : name)},
                             {"key", text_scalar(key)}});
  }
  return static_cast<Index>(by_id.size());
}

Named<Records> export_embeddings(Mapping& obsm, const Mapping& record,
                                 const std::string& chosen_default, Json& metadata,
                                 Summary& summary) {
  std::vector<Embedding> embeddings = find_embeddings(obsm, record);
  const std::string shown_first = default_key(embeddings, chosen_default);
  if (embeddings.empty()) {
    summary.warn(Code::Missing, "obsm",
                 "has no array of two columns, so SCope will have no embedding to show; "
                 "scanpy.tl.umap adds one");
    metadata["embeddings"] = Json::array();
    return {};
  }
  number_embeddings(embeddings, shown_first);
  summary.state("embedding", "obsm/" + shown_first);

  const Shape shape{shape_of(*obsm.find(shown_first)).value()[0]};
  Records xs{shape};
  Records ys{shape};
  Json listed = Json::array();
  for (const Embedding& embedding : embeddings) {
    ArrayPtr array = *obsm.take(embedding.key)->as<ArrayPtr>();
    if (array->dtype() != DType::Float32) array = cast(array, DType::Float64);
    xs.fields.set(std::to_string(embedding.id.value()), at_last_axes(array, {0}));
    ys.fields.set(std::to_string(embedding.id.value()), at_last_axes(array, {1}));
    listed.push_back(describe_embedding(embedding, metadata, summary));
  }
  metadata["embeddings"] = std::move(listed);

  Records first{shape, {{"_X", *xs.fields.find(kDefaultId)}, {"_Y", *ys.fields.find(kDefaultId)}}};
  // An Embedding that differed from its twin on import is what the viewer showed, and goes back.
  if (const ArrayPtr own =
          embeddings.front().old_id == kDefaultId ? default_coordinates(obsm) : nullptr) {
    first.fields = {{"_X", at_last_axes(own, {0})}, {"_Y", at_last_axes(own, {1})}};
    obsm.take("Embedding");
  }
  return {{"Embedding", first}, {"Embeddings_X", xs}, {"Embeddings_Y", ys}};
}

}  // namespace adata::scope
