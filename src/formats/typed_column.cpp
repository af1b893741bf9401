#include "formats/typed_column.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

std::optional<double> real_in(const std::string& text, bool decimal_commas) {
  const std::optional<double> plain = number_in<double>(text);
  return plain || !decimal_commas ? plain : parse_decimal(text);
}

bool says_true(std::string_view text) { return text == "True" || text == "TRUE" || text == "true"; }

bool says_false(std::string_view text) {
  return text == "False" || text == "FALSE" || text == "false";
}

/// 007, or a plate's well such as 1E5. Programs give an exponent a sign, or its number a point.
bool is_like_a_label(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const std::size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
  if (digits > 1 && text.front() == '0') return true;
  return digits > 0 && digits + 1 < text.size() && (text[digits] == 'E' || text[digits] == 'e') &&
         text.find_first_not_of(kDigits, digits + 1) == std::string_view::npos;
}

/// What all the values seen so far could be.
struct ColumnKinds {
  static constexpr std::size_t kMostCategories = 65'536;

  void see(const std::string& text) {
    // An id of 16 digits or more would be rounded in a float.
    constexpr std::size_t kExactDigits = 15;
    const bool is_missing = text.empty() || text == "NA";
    const bool is_label = is_like_a_label(text);
    const bool is_long_id =
        text.size() > kExactDigits && text.find_first_not_of("-0123456789") == std::string::npos;
    integers = integers && !is_label && number_in<std::int64_t>(text);
    reals = reals && (is_missing || (!is_label && !is_long_id && real_in(text, decimal_commas)));
    truths = truths && (says_true(text) || says_false(text));
    if (const std::size_t point = text.find('.'); point != std::string::npos)
      (text.size() - point == 4 && !text.starts_with("0.") ? may_group_thousands
                                                           : has_decimal_points) = true;
    has_values = has_values || !is_missing;
    if (distinct.size() <= kMostCategories) distinct.insert(text);
  }

  /// As the samples 1.1 and 1.10 would.
  bool numbers_would_merge() const {
    std::unordered_set<double> numbers;
    return std::ranges::any_of(distinct, [&](const std::string& text) {
      const std::optional<double> number = real_in(text, decimal_commas);
      return number && *number != 0 && !numbers.insert(*number).second;
    });
  }

  bool decimal_commas;
  bool integers = true;
  bool reals = true;
  bool truths = true;
  bool has_values = false;
  bool may_group_thousands = false;
  bool has_decimal_points = false;
  std::unordered_set<std::string> distinct;
};

template <class T, class Parse>
ArrayPtr parsed_as(DType dtype, const ArrayPtr& texts, Parse parse) {
  return mapped(texts, dtype, [=](const Values& cells) {
    Values numbers(dtype, cells.size());
    std::ranges::transform(cells.strings(), numbers.as<T>().begin(), parse);
    return numbers;
  });
}

}  // namespace

Element typed_column(const ArrayPtr& texts, bool decimal_commas) {
  ColumnKinds kinds{decimal_commas};
  for_each_block(*texts, [&](Range, const Values& cells) {
    for (const std::string& text : cells.strings()) kinds.see(text);
  });
  if (!kinds.has_values) return texts;
  if (kinds.truths) return parsed_as<std::uint8_t>(DType::Bool, texts, says_true);
  if (kinds.integers) {
    return parsed_as<std::int64_t>(DType::Int64, texts, [](const std::string& text) {
      return number_in<std::int64_t>(text).value();
    });
  }
  // Where decimals have commas, 1.200 is over a thousand.
  const bool is_ambiguous =
      decimal_commas && kinds.may_group_thousands && !kinds.has_decimal_points;
  if (kinds.reals && !is_ambiguous && !kinds.numbers_would_merge()) {
    return parsed_as<double>(DType::Float64, texts, [=](const std::string& text) {
      return real_in(text, decimal_commas).value_or(NAN);
    });
  }
  if (std::ssize(kinds.distinct) == texts->length() ||
      kinds.distinct.size() > ColumnKinds::kMostCategories)
    return texts;
  return as_categorical({texts, parsed_as<std::uint8_t>(DType::Bool, texts, [](const auto& text) {
                           return text.empty();
                         })});
}

}  // namespace adata
