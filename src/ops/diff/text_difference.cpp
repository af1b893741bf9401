#include "adata/ops/diff/text_difference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adata/base/error.hpp"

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

std::optional<std::string> difference_at(const std::string& place, const Json& a, const Json& b) {
  const auto step = [&](const std::string& key, const Json* first,
                        const Json* second) -> std::optional<std::string> {
    if (first != nullptr && second != nullptr)
      return difference_at(place + "/" + key, *first, *second);
    return fmt::format("at {}/{}: only in the {}", place, key,
                       first != nullptr ? "first" : "second");
  };
  if (a.is_object() && b.is_object()) {
    const auto find = [](const Json& object, const std::string& key) {
      return object.contains(key) ? &object[key] : nullptr;
    };
    for (const auto& item : a.items()) {
      if (auto found = step(item.key(), &item.value(), find(b, item.key()))) return found;
    }
    for (const auto& item : b.items()) {
      if (!a.contains(item.key())) return step(item.key(), nullptr, &item.value());
    }
    return std::nullopt;
  }
  if (a.is_array() && b.is_array()) {
    for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      if (auto found = step(std::to_string(i), i < a.size() ? &a[i] : nullptr,
                            i < b.size() ? &b[i] : nullptr))
        return found;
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
