#include "smf/input/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "io/typed_text.hpp"
#include "smf/input/bypasses.hpp"

namespace adata::smf {
namespace {

using Kind = Setting::Kind;

bool is_none(const std::string& text) {
  return text.empty() || lower_case(text) == "none" || lower_case(text) == "null";
}

std::optional<bool> parse_truth(const std::string& text) {
  constexpr std::array<std::string_view, 6> kTrue{"true", "t", "yes", "y", "on", "1"};
  constexpr std::array<std::string_view, 6> kFalse{"false", "f", "no", "n", "off", "0"};
  if (std::ranges::count(kTrue, lower_case(text)) > 0) return true;
  return is_none(text) || std::ranges::count(kFalse, lower_case(text)) > 0 ? std::optional(false)
                                                                           : std::nullopt;
}

std::optional<Bounds> parse_bounds(const std::string& text) {
  const std::vector<std::string> ends = parse_typed_list(text);
  if (ends.empty() || (ends.size() == 1 && is_none(ends[0]))) return Bounds{};
  if (ends.size() != 2) return std::nullopt;
  const auto low = is_none(ends[0]) ? Bounds{}.low : parse_typed_number(ends[0]);
  const auto high = is_none(ends[1]) ? Bounds{}.high : parse_typed_number(ends[1]);
  return low && high && *low <= *high ? std::optional(Bounds{*low, *high}) : std::nullopt;
}

/// What the value should have been; empty if it is fine.
std::string_view fault_in(const Setting& setting, const std::string& value) {
  const std::optional<double> number = parse_typed_number(value);
  switch (setting.kind) {
    case Kind::Truth: return parse_truth(value) ? "" : "true or false";
    case Kind::Number:
      return is_none(value) || (number >= 0.0 && number <= 1e15)
                 ? ""
                 : "a number of 0 or more, such as 1000 or 0.5";
    case Kind::Share:
      return is_none(value) || (number >= 0.0 && number <= 1.0) ? "" : "a number from 0 to 1";
    case Kind::Interval:
      return parse_bounds(value) ? "" : "a minimum and a maximum, such as 100,none";
    default: return "";
  }
}

bool is_bypassed(const std::string& value, const std::string& variable, const Origin& origin) {
  if (const std::optional<bool> truth = parse_truth(value)) return *truth;
  throw Error(Code::BadValue, origin, fmt::format("{} is '{}'", variable, value),
              "Give true or false");
}

/// A bare list such as [a,b] is cut at its separators unless it was quoted.
std::string value_in(const TypedRow& row, std::size_t column, char separator) {
  std::string value = row.cell(column);
  while (value.starts_with('[') && !value.ends_with(']') && ++column < row.cells.size())
    value += separator + row.cells[column];
  return value;
}

}  // namespace

void Settings::load_config(const Path& path, Summary& summary) {
  const auto table = read_typed_table(
      path, [](const TypedRow& row) { return row.find("variable") && row.find("value"); });
  if (!table)
    throw Error(Code::WrongFormat, {path.string(), {}},
                "has no header with the columns variable and value",
                "Give an experiment config in CSV");
  config_files_.push_back(path);

  std::vector<std::string> unused;
  Named<bool> bypasses;
  for (const TypedRow& row : table->rows) {
    const std::string variable = row.cell(table->header.find("variable").value());
    const std::string value = value_in(row, table->header.find("value").value(), table->separator);
    if (variable.starts_with('#') || (variable.empty() && value.empty())) continue;
    const auto known = std::ranges::find_if(known_, [&](const Setting& setting) {
      return !variable.empty() &&
             (lower_case(variable) == setting.name || lower_case(variable) == setting.alias);
    });
    if (known == known_.end() && lower_case(variable).starts_with("bypass_")) {
      bypasses.set(lower_case(variable),
                   is_bypassed(value, variable, row_origin(path, row.number)));
      continue;
    }
    if (known == known_.end()) {
      unused.push_back(variable.empty() ? fmt::format("row {}", row.number) : variable);
      continue;
    }
    set_from_config(*known, variable, value, row_origin(path, row.number), summary);
  }
  for (const auto& [variable, is_on] : bypasses) {
    if (is_on && !bypass(variable, summary)) unused.push_back(variable);
  }
  if (!unused.empty())
    summary.warn(Code::OptionUnused, path.string(),
                 "this command does not use: " + list_names(unused));
}

void Settings::set_from_config(const Setting& known, const std::string& variable,
                               const std::string& value, const Origin& origin, Summary& summary) {
  if (const std::string_view wanted = fault_in(known, value); !wanted.empty()) {
    throw Error(Code::BadValue, origin, fmt::format("{} is '{}'", variable, value),
                fmt::format("Give {}", wanted));
  }
  const std::string* earlier = given_.find(known.name);
  if (earlier != nullptr && is_none(value) && lower_case(variable) == known.alias) return;
  if (earlier != nullptr && !is_none(*earlier) && *earlier != value) {
    summary.warn(Code::OptionUnused, origin.file,
                 variable + " is set more than once, and the last counts");
  }
  given_.set(known.name, value);
}

bool Settings::bypass(const std::string& variable, Summary& summary) {
  const auto [names, value] = bypass_named(variable);
  if (names.empty()) {
    summary.warn(Code::OptionUnused, variable,
                 "is not honoured, as adata has no such step or cannot leave it out");
    return true;
  }
  if (std::ranges::count(known_, names.front(), &Setting::name) == 0) return false;
  for (const std::string& name : names) given_.set(name, value);
  return true;
}

Settings Settings::narrowed_to(std::span<const Setting> known) const {
  Settings narrow(known);
  narrow.config_files_ = config_files_;
  for (const Setting& setting : known) {
    if (const std::string* value = given_.find(setting.name))
      narrow.given_.set(setting.name, *value);
  }
  return narrow;
}

void Settings::set_from_flag(const std::string& name, const std::string& value) {
  if (const std::string_view wanted = fault_in(setting(name), value); !wanted.empty()) {
    throw UsageError(fmt::format("{} is '{}'", flag_of(name), value),
                     fmt::format("Give {}", wanted));
  }
  given_.set(name, value);
}

void Settings::settle(const std::string& name, std::string value) {
  settled_.set(name, std::move(value));
}

const Setting& Settings::setting(const std::string& name) const {
  const auto found = std::ranges::find(known_, name, &Setting::name);
  if (found == known_.end()) throw std::logic_error("no setting " + name);
  return *found;
}

std::string Settings::as_typed(const std::string& name) const {
  const std::string* value = settled_.contains(name) ? settled_.find(name) : given_.find(name);
  return value != nullptr ? *value : setting(name).fallback;
}

std::string Settings::text(const std::string& name) const {
  const std::string value = as_typed(name);
  return is_none(value) && !literal_.contains(name) ? "" : value;
}

bool Settings::truth(const std::string& name) const { return parse_truth(text(name)).value(); }
std::optional<double> Settings::number(const std::string& name) const {
  return parse_typed_number(text(name));
}
Index Settings::whole(const std::string& name, Index least, Index most) const {
  const double value = number(name).value_or(-1);
  if (value == std::floor(value) && value >= static_cast<double>(least) &&
      value <= static_cast<double>(most))
    return static_cast<Index>(value);
  throw UsageError(flag_of(name) + " is out of range",
                   "Give a whole number from " + with_commas(least) + " to " + with_commas(most));
}

Bounds Settings::bounds(const std::string& name) const { return parse_bounds(text(name)).value(); }

std::vector<std::string> Settings::list(const std::string& name) const {
  std::vector<std::string> items = parse_typed_list(text(name));
  std::erase_if(items, is_none);
  return items;
}

Mapping Settings::params() const {
  Mapping params;
  for (const Setting& known : known_) {
    const std::string value = text(known.name);
    const bool numeric = known.kind == Kind::Number || known.kind == Kind::Share;
    if (known.kind == Kind::Truth) {
      params.set(known.name, bool_scalar(truth(known.name)));
    } else if (numeric && !value.empty()) {
      params.set(
          known.name,
          in_memory(Values::of(DType::Float64, std::vector{number(known.name).value()}), {}));
    } else {
      params.set(known.name, text_scalar(value.empty() ? "None" : value));
    }
  }
  return params;
}

}  // namespace adata::smf
