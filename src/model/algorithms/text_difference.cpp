#include "model/algorithms/text_difference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adata/error.hpp"
#include "core/text.hpp"

namespace adata {
namespace {

constexpr std::size_t kShownBefore = 30;
constexpr std::size_t kShownInAll = 80;

std::string excerpt(const std::u32string& text, std::size_t from) {
  std::string shown = from > 0 ? "..." : "";
  for (const char32_t character : text.substr(from, kShownInAll))
    append_code_point(shown, character);
  return from + kShownInAll < text.size() ? shown + "..." : shown;
}

/// The keys of an object or the positions of a list, with their values.
Named<const Json*> members_of(const Json& value) {
  Named<const Json*> members;
  for (const auto& item : value.items()) members.set(item.key(), &item.value());
  return members;
}

std::optional<std::string> difference_at(const std::string& place, const Json& a, const Json& b) {
  if (a.is_structured() && a.type() == b.type()) {
    const Named<const Json*> first = members_of(a);
    const Named<const Json*> second = members_of(b);
    for (const auto& [key, value] : first) {
      if (!second.contains(key)) return fmt::format("at {}/{}: only in the first", place, key);
      if (auto found = difference_at(fmt::format("{}/{}", place, key), *value, **second.find(key)))
        return found;
    }
    for (const auto& member : second) {
      if (!first.contains(member.name))
        return fmt::format("at {}/{}: only in the second", place, member.name);
    }
    return std::nullopt;
  }
  if (a == b) return std::nullopt;
  return fmt::format("at {}: {}", place.empty() ? "/" : place,
                     text_difference(json_text(a), json_text(b)));
}

}  // namespace

std::string text_difference(const std::string& first, const std::string& second) {
  const std::u32string a = to_code_points(first);
  const std::u32string b = to_code_points(second);
  const std::size_t shared = std::ranges::mismatch(a, b).in1 - a.begin();
  const bool fits = std::max(a.size(), b.size()) <= kShownInAll || shared <= kShownBefore;
  const std::size_t from = fits ? 0 : shared - kShownBefore;
  // The opening quote makes the count of shared characters the number of the first that differs.
  const bool is_text = first.starts_with('\'') || first.starts_with('"');
  const std::string place =
      !fits && is_text ? fmt::format("from character {}: ", with_commas(static_cast<Index>(shared)))
                       : "";
  return fmt::format("{}{} against {}", place, excerpt(a, from), excerpt(b, from));
}

std::optional<Json> json_in(const Element& element) {
  try {
    Json value = parse_json(text_of(element).value_or(""));
    return value.is_structured() ? std::optional(std::move(value)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> json_difference(const Json& first, const Json& second) {
  return difference_at("", first, second);
}

}  // namespace adata
