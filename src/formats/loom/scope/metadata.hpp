#pragma once

#include <initializer_list>
#include <optional>

#include "adata/element.hpp"
#include "adata/summary.hpp"
#include "core/json.hpp"

// SCope's MetaData, in which any part may be absent, and ids may be numbers or strings.
namespace adata::scope {

/// The JSON text of a MetaData attribute that is plain or base64 of compressed JSON; else nothing.
std::optional<std::string> metadata_text(const std::string& stored);

/// An object whose known keys are in SCope's letter case. Empty if the text is no JSON object.
Json parse_metadata(const std::string& text);

bool has_known_key(const Json& metadata);

/// Whether it holds only nulls and empty text, as does the one annotation that pySCENIC lists.
bool says_nothing(const Json& value);

/// The objects in the list `key`.
std::vector<Json> objects_in(const Json& object, const std::string& key);

/// A string or number, alone or in the list of one that R makes of it; else empty.
std::string as_text(const Json& value);
std::optional<double> as_number(const Json& value);

/// An id in one spelling: whole numbers, however stored, as plain decimals.
std::string canonical_id(const std::string& id);
std::string id_of(const Json& object);
std::optional<std::int64_t> id_number(const std::string& id);

/// Numbers in order, then other ids as text.
bool id_less(const std::string& a, const std::string& b);

/// The object with this id in the list `key`, or null.
Json object_with_id(const Json& object, const std::string& key, const std::string& id);

/// Copies the `kept` members of `old` to `fresh`. SCope hides a loom in which one of these objects
/// has a key that it does not know, so members that neither has a place for are noted.
void carry_over(const Json& old, Json& fresh, std::initializer_list<const char*> kept,
                Summary& summary);

/// Warns of each top-level key under which `written` lacks something that `old` had. What it only
/// adds is no change.
void note_changes(const Json& old, const Json& written, Summary& summary);

/// The mapping under `name`, or an empty one, as any part of `uns["scope"]` may be absent too.
const Mapping& members_at(const Mapping& parent, std::string_view name);

}  // namespace adata::scope
