#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "model/views/stacked.hpp"
#include "ops/concat/parts.hpp"

namespace adata {
namespace {

using ColumnShares = std::vector<Share<Element>>;

ArrayPtr as_type(const ArrayPtr& array, DType dtype) {
  return dtype == DType::String ? to_text(array) : widened(array, dtype);
}

/// The lowest first, with runs of digits in text counting as numbers.
std::vector<std::int64_t> natural_order(const Values& values) {
  std::vector<std::int64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  if (values.dtype() == DType::String) {
    std::ranges::sort(order, [&](Index a, Index b) {
      return ::strverscmp(values.strings()[a].c_str(), values.strings()[b].c_str()) < 0;
    });
  } else if (is_real(values.dtype())) {
    const Values numbers = cast(values, DType::Float64);
    std::ranges::stable_sort(order, [all = numbers.as<double>()](Index a, Index b) {
      return std::strong_order(all[a], all[b]) < 0;
    });
  }
  return order;
}

/// Categories that differ between inputs are united and sorted, and lose any order.
class CategoryUnion {
 public:
  CategoryUnion(const std::vector<std::optional<Categorical>>& parts, DType dtype)
      : dtype_(dtype), all_(dtype, 0) {
    std::optional<Values> first;
    for (const auto& part : parts) {
      if (!part || part->categories->length() == 0) continue;
      const Values own = as_type(part->categories, dtype)->read_all();
      if (!first) first = own;
      agree_ = agree_ && own == *first;
      ordered_ = ordered_ && part->ordered;
      const Values names = to_text(own);
      for (Index i = 0; i < own.size(); ++i) {
        if (codes_.emplace(names.strings()[i], all_.size()).second) all_.append(own, {i, i + 1});
      }
    }
    if (agree_) return;
    all_ = gather(all_, natural_order(all_));
    const Values names = to_text(all_);
    for (Index i = 0; i < names.size(); ++i) codes_[names.strings()[i]] = i;
  }

  bool is_ordered() const { return agree_ && ordered_ && all_.size() > 0; }
  ArrayPtr categories() const { return in_memory(all_); }
  DType code_type() const { return signed_type_for(all_.size()); }

  ArrayPtr recoded(const Categorical& part) const {
    std::vector<std::int64_t> codes;
    for (const std::string& name : read_texts(as_type(part.categories, dtype_)))
      codes.push_back(codes_.at(name));
    return adata::recoded(part.codes, std::move(codes), all_.size());
  }

 private:
  DType dtype_;
  Values all_;
  std::map<std::string, std::int64_t> codes_;
  bool agree_ = true;
  bool ordered_ = true;
};

Categorical stack_categoricals(const std::string& path, const ColumnShares& shares, DType dtype,
                               Summary& summary) {
  std::vector<std::optional<Categorical>> parts;
  bool any_ordered = false;
  for (const auto& share : shares) {
    std::optional<Categorical>& part = parts.emplace_back();
    if (share.value == nullptr) continue;
    if (const auto* own = share.value->as<Categorical>()) {
      part = *own;
      any_ordered = any_ordered || own->ordered;
    } else {
      const Nullable plain = as_nullable(*share.value);
      part = as_categorical({to_text(plain.values), plain.missing});
    }
  }
  const CategoryUnion all(parts, dtype);
  if (any_ordered && !all.is_ordered())
    summary.left_out(Code::PartlyKept, path,
                     "the order of its categories, which is not the same in all inputs");
  std::vector<ArrayPtr> codes;
  for (std::size_t i = 0; i < parts.size(); ++i)
    codes.push_back(parts[i] ? all.recoded(*parts[i])
                             : filled(one_value(all.code_type(), -1), {shares[i].rows}));
  return {stacked(std::move(codes)), all.categories(), all.is_ordered()};
}

StringDtype string_dtype_among(const ColumnShares& shares) {
  for (const auto& share : shares) {
    const auto* own = share.value != nullptr ? share.value->as<Nullable>() : nullptr;
    if (own != nullptr && own->string_dtype != StringDtype::None) return own->string_dtype;
  }
  return StringDtype::None;
}

Element stack_plain(const ColumnShares& shares, DType dtype) {
  const bool nullable = std::ranges::any_of(shares, [&](const auto& share) {
    const auto* array = share.value != nullptr ? share.value->template as<ArrayPtr>() : nullptr;
    return array == nullptr || (is_float((*array)->dtype()) && dtype == DType::String);
  });
  if (nullable && dtype == DType::Float16) dtype = DType::Float32;
  std::vector<ArrayPtr> values;
  std::vector<ArrayPtr> missing;
  for (const auto& [column, rows] : shares) {
    const Nullable own = column == nullptr ? Nullable{filled(Values::zeros(dtype, 1), {rows}),
                                                      filled(one_value(DType::Bool, 1), {rows})}
                         : nullable        ? as_nullable(*column)
                                           : Nullable{*column->as<ArrayPtr>()};
    values.push_back(as_type(own.values, dtype));
    missing.push_back(own.missing);
  }
  if (!nullable) return stacked(std::move(values));
  Nullable column{stacked(std::move(values)), stacked(std::move(missing)),
                  string_dtype_among(shares)};
  if (!is_float(dtype) && !is_complex(dtype)) return column;
  return mapped(column.values, column.missing, dtype,
                [nan = one_value(dtype, NAN)](Values all, const Values& gaps) {
                  for (Index i = 0; i < all.size(); ++i) {
                    if (gaps.as<std::uint8_t>()[i] != 0) all.assign(i, nan, {0, 1});
                  }
                  return all;
                });
}

/// That of its values; nothing if it has none to speak of.
std::optional<DType> type_of_column(const Element& column) {
  if (const auto* categorical = column.as<Categorical>())
    return categorical->categories->length() > 0 ? std::optional(categorical->categories->dtype())
                                                 : std::nullopt;
  const auto* nullable = column.as<Nullable>();
  const auto* array = nullable != nullptr ? &nullable->values : column.as<ArrayPtr>();
  if (array == nullptr || (*array)->rank() != 1)
    throw Unsupported("it is no column of single values");
  return (*array)->dtype();
}

Element stack_column(const std::string& path, const ColumnShares& shares, Summary& summary) {
  std::optional<DType> dtype;
  bool any_number = false;
  bool any_boolean = false;
  bool any_categorical = false;
  bool all_categorical = true;
  for (const auto& share : shares) {
    if (share.value == nullptr) continue;
    const bool is_categorical = share.value->as<Categorical>() != nullptr;
    any_categorical = any_categorical || is_categorical;
    all_categorical = all_categorical && is_categorical;
    const std::optional<DType> own = type_of_column(*share.value);
    if (!own) continue;
    any_number = any_number || *own != DType::String;
    any_boolean = any_boolean || *own == DType::Bool;
    dtype = joint_type(dtype.value_or(*own), *own);
  }
  const DType joint = dtype.value_or(DType::String);
  if (any_number && joint == DType::String)
    summary.warn(Code::Retyped, path, "its type differs between the inputs, so all of it is text");
  if (any_boolean && joint != DType::Bool && joint != DType::String)
    summary.warn(Code::Retyped, path,
                 "is boolean in only some inputs, so all of it is numbers, which do not pick rows "
                 "as a mask does");
  if (any_categorical && !all_categorical && joint != DType::String)
    summary.warn(Code::Retyped, path,
                 "is categorical in only some inputs, so all of it is plain numbers");
  if (all_categorical || (any_categorical && joint == DType::String))
    return stack_categoricals(path, shares, joint, summary);
  return stack_plain(shares, joint);
}

}  // namespace

DType joint_type(DType a, DType b) {
  if (a == b) return a;
  if (!is_real(a) || !is_real(b)) return DType::String;
  const DType common = common_type(a, b);
  return common == DType::Float16 ? DType::Float32 : common;
}

Table stack_tables(const std::string& path, const std::vector<Share<Table>>& tables, Task& task) {
  Named<ColumnShares> columns;
  ColumnShares absent;
  absent.reserve(tables.size());
  for (const auto& table : tables) absent.push_back({nullptr, table.rows});
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (tables[i].value == nullptr) continue;
    for (const auto& [name, column] : tables[i].value->columns)
      (columns.contains(name) ? *columns.find(name) : columns.set(name, absent))[i].value = &column;
    for (const auto& member : tables[i].value->unlisted)
      task.summary().left_out(Code::NoPlace, join_path(path, member.name),
                              "it is no column, so its rows are unknown");
  }
  Table result;
  for (const auto& [name, shares] : columns) {
    task.check_cancelled();
    const std::string own = join_path(path, name);
    try {
      result.columns.set(name, stack_column(own, shares, task.summary()));
    } catch (const Unsupported& failure) {
      task.summary().left_out(Code::NoPlace, own, failure.problem());
    }
  }
  return result;
}

}  // namespace adata
