#include "ops/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata {
namespace {

using RowMask = std::vector<std::uint8_t>;
/// It holds every 64-bit integer and every double exactly.
using Exact = long double;

template <class T>
std::optional<Exact> parse_as(std::string_view text) {
  T number{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() && result.ptr == text.data() + text.size()
             ? std::optional<Exact>(number)
             : std::nullopt;
}

/// At the column's precision, so that `score == 0.1` finds a float32 0.1.
Exact number_for(DType dtype, const std::string& text) {
  const std::string word = lower_case(text.starts_with('+') ? text.substr(1) : text);
  std::optional<Exact> number;
  if (dtype == DType::Bool) {
    number = word == "true" || word == "1" ? 1 : word == "false" || word == "0" ? 0 : NAN;
    if (std::isnan(*number) && word != "nan")
      throw Error(Code::WrongType, "is true or false, and the query has '" + text + "'",
                  "Compare it with true or false");
  }
  if (!number && is_integer(dtype))
    number = word.starts_with('-') ? parse_as<std::int64_t>(word) : parse_as<std::uint64_t>(word);
  if (!number && dtype == DType::Float32) number = parse_as<float>(word);
  if (!number) number = parse_as<double>(word);
  if (!number)
    throw Error(Code::WrongType, "holds numbers, and the query has '" + text + "'",
                "Compare it with a number, or nan");
  return *number;
}

RowMask compare_numbers(const Nullable& column, Query::Kind kind, std::vector<Exact> wanted) {
  const bool takes_missing =
      std::erase_if(wanted, [](Exact number) { return std::isnan(number); }) > 0;
  if (takes_missing && kind != Query::Kind::In)
    throw Error(Code::WrongType, "nan has no order", "Use == or != with it");
  std::ranges::sort(wanted);
  const auto holds = [&](Exact value) {
    switch (kind) {
      case Query::Kind::Less: return value < wanted.front();
      case Query::Kind::LessOrEqual: return value <= wanted.front();
      case Query::Kind::Greater: return value > wanted.front();
      case Query::Kind::GreaterOrEqual: return value >= wanted.front();
      default: return std::ranges::binary_search(wanted, value);
    }
  };
  RowMask mask;
  const DType dtype =
      column.values->dtype() == DType::Float16 ? DType::Float32 : column.values->dtype();
  for_each_block(*cast(column.values, dtype), [&](Range rows, const Values& values) {
    const Values missing = column.missing->read_rows(rows);
    with_real_type(dtype, [&]<class T>(T) {
      for (Index i = 0; i < rows.size(); ++i)
        mask.push_back(
            (missing.as<std::uint8_t>()[i] != 0 ? takes_missing : holds(values.as<T>()[i])) ? 1
                                                                                            : 0);
    });
  });
  return mask;
}

RowMask compare_ranks(const Categorical& column, const Query& query) {
  const std::vector<std::string> names = to_text(column.categories->read_all()).strings();
  const auto found = std::ranges::find(names, query.values.front());
  if (found == names.end())
    throw Error(Code::Missing, "has no category '" + query.values.front() + "'",
                "It has: " + list_names(names));
  return compare_numbers({column.codes, as_nullable(column).missing}, query.kind,
                         {static_cast<Exact>(found - names.begin())});
}

RowMask compare_texts(const Nullable& column, const Query& query, const std::string& path,
                      Summary& summary) {
  if (query.kind != Query::Kind::In)
    throw Error(Code::WrongType, "is text without an order", "Use ==, != or in");
  const std::set<std::string> wanted(query.values.begin(), query.values.end());
  std::set<std::string> unseen = wanted;
  RowMask mask;
  for_each_block(*column.values, [&](Range, const Values& values) {
    for (const std::string& value : values.strings()) {
      mask.push_back(wanted.contains(value) ? 1 : 0);
      if (mask.back() != 0) unseen.erase(value);
    }
  });
  unseen.erase("");
  if (!unseen.empty())
    summary.warn(Code::Unmatched, path,
                 "no row has the value " + list_names({unseen.begin(), unseen.end()}));
  return mask;
}

RowMask compare_column(const Element& column, const Query& query, const std::string& path,
                       Summary& summary) {
  const auto shape = shape_of(column);
  if (!shape || shape->size() != 1 || column.as<Records>() != nullptr ||
      is_complex(as_nullable(column).values->dtype()))
    throw Error(Code::WrongType, "holds neither real numbers nor text", "Choose another column");
  const Nullable parts = as_nullable(column);
  const DType dtype = parts.values->dtype();
  if (query.values.empty()) {
    if (dtype != DType::Bool)
      throw Error(Code::WrongType, "is not true or false", "Compare it with a value");
    return compare_numbers(parts, query.kind, {1});
  }
  const auto* categorical = column.as<Categorical>();
  if (categorical != nullptr && categorical->ordered && query.kind != Query::Kind::In)
    return compare_ranks(*categorical, query);
  if (dtype == DType::String) return compare_texts(parts, query, path, summary);
  std::vector<Exact> wanted;
  wanted.reserve(query.values.size());
  for (const std::string& value : query.values) wanted.push_back(number_for(dtype, value));
  return compare_numbers(parts, query.kind, std::move(wanted));
}

}  // namespace

Element column_named(const Table& table, const std::string& name, const std::string& side) {
  if (const Element* column = table.columns.find(name)) return *column;
  if (name == side + "_names" || (!name.empty() && name == table.index_name)) return table.index;
  const std::vector<std::string> names = table.columns.names();
  const auto alike = std::ranges::find(names, lower_case(name), lower_case);
  throw Error(Code::Missing, {{}, side}, fmt::format("has no column '{}'", name),
              alike != names.end()
                  ? "Letter case counts: it has " + *alike
                  : fmt::format("Use {}_names or one of: {}", side, list_names(names)));
}

std::vector<std::uint8_t> evaluate(const Query& query, const Table& table, const std::string& side,
                                   Summary& summary) {
  if (query.operands.empty()) {
    const Element column = column_named(table, query.column, side);
    const std::string path = join_path(side, query.column);
    return within({{}, path}, [&] { return compare_column(column, query, path, summary); });
  }
  RowMask mask = evaluate(query.operands.front(), table, side, summary);
  if (query.kind == Query::Kind::Not) {
    for (std::uint8_t& flag : mask) flag ^= 1;
  }
  for (std::size_t i = 1; i < query.operands.size(); ++i) {
    const RowMask more = evaluate(query.operands[i], table, side, summary);
    std::ranges::transform(mask, more, mask.begin(), [&](std::uint8_t a, std::uint8_t b) {
      return static_cast<std::uint8_t>(query.kind == Query::Kind::And ? a & b : a | b);
    });
  }
  return mask;
}

}  // namespace adata
