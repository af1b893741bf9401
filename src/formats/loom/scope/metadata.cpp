#include "formats/loom/scope/metadata.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "adata/error.hpp"
#include "core/text.hpp"
#include "formats/typed_column.hpp"
#include "store/codec/codec.hpp"

namespace adata::scope {
namespace {

constexpr std::array<std::string_view, 6> kTopKeys{
    "embeddings", "annotations", "metrics", "clusterings", "regulonThresholds", "regulonSettings"};
constexpr auto kInnerKeys = std::to_array<std::string_view>(
    {"id", "name", "trajectory", "values", "colors", "group", "clusterColors", "clusters",
     "description", "cell_type_annotation", "clusterMarkerMetrics", "accessor", "regulon",
     "defaultThresholdValue", "defaultThresholdName", "allThresholds", "motifData"});

bool is_json_object(std::string_view text) {
  try {
    return parse_json(text).is_object();
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string> inflated(const Bytes& compressed) {
  constexpr std::size_t kLargestMetadata = 256 * kMiB;
  const bool gzip = !compressed.empty() && compressed[0] == std::byte{0x1f};
  try {
    Decoder decoder(kLargestMetadata);
    return std::string(adata::as_text(
        decoder.decode({{gzip ? Codec::Kind::Gzip : Codec::Kind::Zlib}}, compressed)));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Gives SCope's keys their own letter case. Other keys, and all below them, are the user's own.
Json with_known_keys(const Json& object, bool at_top) {
  const auto keys = at_top ? std::span<const std::string_view>(kTopKeys) : kInnerKeys;
  Json result = Json::object();
  for (const auto& item : object.items()) {
    const auto known = std::ranges::find(keys, lower_case(item.key()), lower_case);
    const bool respell = known != keys.end() && !object.contains(*known);
    const std::string key = respell ? std::string(*known) : item.key();
    Json& value = result[key] = item.value();
    const bool is_list = at_top || key == "clusters" || key == "clusterMarkerMetrics";
    if (known == keys.end() || !is_list || !value.is_array()) continue;
    for (Json& member : value) {
      if (member.is_object()) member = with_known_keys(member, false);
    }
  }
  return result;
}

bool is_kept_in(const Json& old, const Json& written) {
  if (old == written || says_nothing(old)) return true;
  if (old.is_object()) {
    for (const auto& item : old.items()) {
      if (!is_kept_in(item.value(), member_of(written, item.key()))) return false;
    }
    return true;
  }
  if (!old.is_array() || !written.is_array()) return false;
  auto next = written.begin();
  for (const Json& item : old) {
    if (says_nothing(item)) continue;
    next =
        std::find_if(next, written.end(), [&](const Json& own) { return is_kept_in(item, own); });
    if (next == written.end()) return false;
    ++next;
  }
  return true;
}

}  // namespace

bool says_nothing(const Json& value) {
  return value.is_structured() ? std::all_of(value.begin(), value.end(), says_nothing)
                               : as_text(value).empty() && !value.is_boolean();
}

std::optional<std::string> metadata_text(const std::string& stored) {
  if (is_json_object(stored)) return stored;
  const std::optional<Bytes> compressed = decode_base64(stored);
  std::optional<std::string> text = compressed ? inflated(*compressed) : std::nullopt;
  return text && is_json_object(*text) ? text : std::nullopt;
}

Json parse_metadata(const std::string& text) {
  return is_json_object(text) ? with_known_keys(parse_json(text), true) : Json::object();
}

bool has_known_key(const Json& metadata) {
  return std::ranges::any_of(kTopKeys,
                             [&](std::string_view key) { return metadata.contains(key); });
}

std::vector<Json> objects_in(const Json& object, const std::string& key) {
  std::vector<Json> objects;
  const Json& list = member_of(object, key);
  if (!list.is_array()) return objects;
  std::copy_if(list.begin(), list.end(), std::back_inserter(objects),
               [](const Json& item) { return item.is_object(); });
  return objects;
}

std::string as_text(const Json& value) {
  if (value.is_array() && value.size() == 1) return as_text(value[0]);
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? json_text(value) : "";
}

std::optional<double> as_number(const Json& value) { return number_in<double>(as_text(value)); }

std::optional<std::int64_t> id_number(const std::string& id) {
  const std::optional<double> number = number_in<double>(id);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::string canonical_id(const std::string& id) {
  const auto number = id_number(id);
  return number ? std::to_string(*number) : id;
}

std::string id_of(const Json& object) { return canonical_id(as_text(member_of(object, "id"))); }

bool id_less(const std::string& a, const std::string& b) {
  const auto x = id_number(a);
  const auto y = id_number(b);
  return x || y ? x && (!y || *x < *y) : a < b;
}

Json object_with_id(const Json& object, const std::string& key, const std::string& id) {
  const Json& list = member_of(object, key);
  const auto found = std::find_if(list.begin(), list.end(), [&](const Json& item) {
    return item.is_object() && id_of(item) == id;
  });
  return found != list.end() ? *found : Json();
}

void carry_over(const Json& old, Json& fresh, std::initializer_list<const char*> kept,
                Summary& summary) {
  for (const auto& item : old.items()) {
    if (fresh.contains(item.key()) || item.value().is_null()) continue;
    if (std::ranges::count(kept, item.key()) > 0) {
      fresh[item.key()] = item.value();
    } else {
      summary.left_out(Code::PartlyKept, "uns/scope/metadata",
                       "only the key " + item.key() + ", which SCope would reject there");
    }
  }
}

void note_changes(const Json& old, const Json& written, Summary& summary) {
  for (const auto& item : old.items()) {
    if (!is_kept_in(item.value(), member_of(written, item.key())))
      summary.warn(Code::Viewer, "MetaData/" + item.key(),
                   "is changed, to fit the data and what SCope accepts");
  }
}

const Mapping& members_at(const Mapping& parent, std::string_view name) {
  static const Mapping kNone;
  const auto* members = find_as<Mapping>(parent, name);
  return members != nullptr ? *members : kNone;
}

}  // namespace adata::scope
