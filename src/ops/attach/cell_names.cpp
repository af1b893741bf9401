#include "ops/attach/cell_names.hpp"

#include <algorithm>
#include <unordered_set>

namespace adata {
namespace {

constexpr std::string_view kBases = "ACGTN";
constexpr std::string_view kNameSeparators = ":_-.+#| ";
constexpr std::string_view kDecimalDigits = "0123456789";

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDecimalDigits) == std::string_view::npos;
}

std::string_view without_separators(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kNameSeparators), text.size()));
  return text.substr(0, text.find_last_not_of(kNameSeparators) + 1);
}

/// The longest run of these letters. Combinatorial barcodes come in several parts, which count as
/// one.
std::string_view longest_run(std::string_view name, std::string_view letters,
                             std::size_t shortest_part) {
  const auto run_end = [&](std::size_t at) {
    return std::min(name.find_first_not_of(letters, at), name.size());
  };
  std::string_view longest;
  for (std::size_t begin = name.find_first_of(letters); begin != std::string_view::npos;) {
    std::size_t end = run_end(begin);
    const bool is_part = end - begin >= shortest_part;
    while (is_part && end < name.size() &&
           std::string_view("_-+").find(name[end]) != std::string_view::npos &&
           run_end(end + 1) - (end + 1) >= shortest_part)
      end = run_end(end + 1);
    if (is_part && end - begin >= longest.size()) longest = name.substr(begin, end - begin);
    begin = name.find_first_of(letters, end);
  }
  return longest;
}

CellName parse_plain_name(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string run(name.substr(0, colon == std::string_view::npos ? 0 : colon));
  name.remove_prefix(colon + 1);
  if (name.ends_with(".bam")) name.remove_suffix(4);
  if (name.size() > 1 && name.ends_with('x') && is_number(name.substr(name.size() - 2, 1)))
    name.remove_suffix(1);
  return {std::string(name), run, false, "", run + '\t'};
}

/// The number at this place among the name's words that are numbers, or nothing.
std::string_view number_at(std::string_view name, int place) {
  std::vector<std::string_view> numbers;
  for (std::size_t begin = 0; begin < name.size();) {
    const std::size_t end = std::min(name.find_first_of(kNameSeparators, begin), name.size());
    std::string_view word = name.substr(begin, end - begin);
    if (word.ends_with('x')) word.remove_suffix(1);
    if (is_number(word)) numbers.push_back(word);
    begin = end + 1;
  }
  const std::ptrdiff_t at = place < 0 ? std::ssize(numbers) + place : place;
  return at >= 0 && at < std::ssize(numbers) ? numbers[at] : std::string_view();
}

/// `bases` is the part of `name` that is its barcode.
CellName parse_around(std::string_view name, std::string_view bases) {
  const auto start = static_cast<std::size_t>(bases.data() - name.data());
  const std::string_view before = without_separators(name.substr(0, start));
  std::string_view after = name.substr(start + bases.size());
  // velocyto marks the barcodes that it did not find by itself.
  if (after.starts_with('x') &&
      (after.size() == 1 || kNameSeparators.find(after[1]) != std::string_view::npos))
    after.remove_prefix(1);
  const bool has_well = after.starts_with('-') || after.starts_with('.');
  after = without_separators(after);

  CellName parts{std::string(bases), std::string(before), false, std::string(after),
                 std::string(before) + '\t' + std::string(after)};
  std::erase_if(parts.barcode,
                [](char c) { return kNameSeparators.find(c) != std::string_view::npos; });
  if (!before.empty()) return parts;
  const std::size_t digits = std::min(after.find_first_not_of(kDecimalDigits), after.size());
  const bool more_follows = digits > 0 && digits < after.size() &&
                            kNameSeparators.find(after[digits]) != std::string_view::npos;
  parts.sample = has_well && more_follows ? without_separators(after.substr(digits)) : after;
  parts.is_numbered = is_number(parts.sample);
  return parts;
}

}  // namespace

CellName parse_cell_name(std::string_view name) {
  std::string_view bases = longest_run(name, kBases, 6);
  if (bases.empty()) bases = longest_run(name, kDecimalDigits, 12);
  return bases.empty() ? parse_plain_name(name) : parse_around(name, bases);
}

bool are_numbered(const std::vector<std::string>& names) {
  return !names.empty() && std::ranges::all_of(names, [](const std::string& name) {
    return is_number(parse_cell_name(name).barcode);
  });
}

NumberedCellNames::NumberedCellNames(const std::vector<std::string>& names) {
  std::size_t most = 0;
  for (const int place : {0, -1, 1, -2}) {
    std::unordered_set<std::string_view> distinct;
    for (const std::string& name : names) distinct.insert(number_at(name, place));
    distinct.erase("");
    if (distinct.size() <= most) continue;
    most = distinct.size();
    place_ = place;
  }
}

CellName NumberedCellNames::parse(std::string_view name) const {
  const std::string_view number = number_at(name, place_);
  // Beside bases, a number is only Cell Ranger's well.
  const bool is_barcode = !number.empty() && longest_run(name, kBases, 6).empty();
  return is_barcode ? parse_around(name, number) : parse_cell_name(name);
}

}  // namespace adata
