#include "model/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/views/stacked.hpp"

namespace adata {
namespace {

ArrayPtr missing_mask(const Element& column) {
  if (const auto* nullable = column.as<Nullable>()) return nullable->missing;
  const auto* categorical = column.as<Categorical>();
  if (categorical == nullptr) return nullptr;
  return mapped(categorical->codes, DType::Bool, [](const Values& codes) {
    Values missing(DType::Bool, codes.size());
    with_real_type(codes.dtype(), [&]<class T>(T) {
      std::ranges::transform(codes.as<T>(), missing.as<std::uint8_t>().begin(),
                             [](T code) { return std::less<T>()(code, 0); });
    });
    return missing;
  });
}

ArrayPtr looked_up(const Categorical& column) {
  return mapped(cast(column.codes, DType::Int64), column.categories->dtype(),
                [categories = column.categories->read_all()](const Values& codes) {
                  return gather(categories, codes.as<std::int64_t>());
                });
}

/// Integers changed one by one into codes, in the narrowest type for `categories`.
ArrayPtr codes_from(const ArrayPtr& integers, Index categories, auto code_of) {
  const auto encode = [to_code = std::move(code_of)](Values values) {
    for (std::int64_t& number : values.as<std::int64_t>()) number = to_code(number);
    return values;
  };
  return cast(mapped(cast(integers, DType::Int64), DType::Int64, encode),
              signed_type_for(categories));
}

Values nan_mask(Values values) {
  Values mask(DType::Bool, values.size());
  const Values numbers = cast(std::move(values), DType::Float64);
  std::ranges::transform(numbers.as<double>(), mask.as<std::uint8_t>().begin(),
                         [](double x) { return std::isnan(x); });
  return mask;
}

Values blank_missing(Values values, const Values& missing) {
  for (Index i = 0, size = values.size(); i < size; ++i) {
    if (missing.as<std::uint8_t>()[i] == 0) continue;
    if (values.dtype() == DType::String) {
      values.strings()[i].clear();
    } else {
      values.as<double>()[i] = NAN;
    }
  }
  return values;
}

}  // namespace

Index count_missing(const Element& column) {
  Index count = 0;
  if (const ArrayPtr missing = missing_mask(column)) {
    for_each_block(*missing, [&](Range, const Values& flags) {
      count += flags.size() - std::ranges::count(flags.as<std::uint8_t>(), 0);
    });
  }
  return count;
}

ArrayPtr as_plain_array(const Element& column) {
  if (const auto* array = column.as<ArrayPtr>()) return *array;
  const ArrayPtr missing = missing_mask(column);
  if (!missing) return nullptr;
  const auto* nullable = column.as<Nullable>();
  ArrayPtr values = nullable != nullptr ? nullable->values : looked_up(*column.as<Categorical>());
  if (count_missing(column) == 0) return values;
  values = is_real(values->dtype()) ? cast(values, DType::Float64) : to_text(values);
  return mapped(values, missing, values->dtype(), blank_missing);
}

Nullable as_nullable(const Element& column) {
  const auto* nullable = column.as<Nullable>();
  const auto* categorical = column.as<Categorical>();
  const ArrayPtr values = nullable != nullptr      ? nullable->values
                          : categorical != nullptr ? looked_up(*categorical)
                                                   : *column.as<ArrayPtr>();
  ArrayPtr missing = missing_mask(column);
  if (!missing && !is_float(values->dtype()))
    return {values, filled(one_value(DType::Bool, 0), values->shape())};
  if (!missing) missing = mapped(values, DType::Bool, nan_mask);
  const auto blank = [](Values all, const Values& mask) {
    if (all_zero(mask.bytes())) return all;
    std::vector<std::int64_t> kept(all.size());
    for (Index i = 0; i < all.size(); ++i) kept[i] = mask.as<std::uint8_t>()[i] != 0 ? -1 : i;
    return gather(all, kept);
  };
  return {mapped(values, missing, values->dtype(), blank), missing};
}

std::vector<std::string> read_texts(const Element& column) {
  const Nullable parts = as_nullable(column);
  return blank_missing(to_text(parts.values->read_all()), parts.missing->read_all()).strings();
}

Categorical categorical_of(const std::vector<std::string>& texts) {
  Values missing(DType::Bool, std::ssize(texts));
  std::ranges::transform(texts, missing.as<std::uint8_t>().begin(), &std::string::empty);
  Categorical column = as_categorical({text_list(texts), in_memory(std::move(missing))});
  column.codes = in_memory(column.codes->read_all());
  return column;
}

Categorical as_categorical(const Nullable& text) {
  std::map<std::string, std::int64_t> codes;
  for_each_block(*text.values, [&](Range rows, Values values) {
    const Values missing = text.missing->read_rows(rows);
    for (Index i = 0; i < values.size(); ++i) {
      if (missing.as<std::uint8_t>()[i] == 0) codes.emplace(std::move(values.strings()[i]), 0);
    }
  });
  std::vector<std::string> categories;
  for (auto& [category, code] : codes) {
    code = std::ssize(categories);
    categories.push_back(category);
  }
  const auto encode = [known = std::move(codes)](const Values& values, const Values& missing) {
    Values result(DType::Int64, values.size());
    for (Index i = 0; i < values.size(); ++i) {
      result.as<std::int64_t>()[i] =
          missing.as<std::uint8_t>()[i] != 0 ? -1 : known.at(values.strings()[i]);
    }
    return result;
  };
  const DType narrowest = signed_type_for(std::ssize(categories));
  return {cast(mapped(text.values, text.missing, DType::Int64, encode), narrowest),
          text_list(std::move(categories))};
}

ArrayPtr codes_among(const ArrayPtr& integers, const std::vector<std::int64_t>& values) {
  std::unordered_map<std::int64_t, std::int64_t> positions;
  for (Index i = 0; i < std::ssize(values); ++i) positions.emplace(values[i], i);
  return codes_from(integers, std::ssize(values),
                    [known = std::move(positions)](std::int64_t number) {
                      const auto found = known.find(number);
                      return found == known.end() ? -1 : found->second;
                    });
}

ArrayPtr recoded(const ArrayPtr& codes, std::vector<std::int64_t> new_codes, Index categories) {
  return codes_from(codes, categories, [table = std::move(new_codes)](std::int64_t code) {
    return code < 0 ? -1 : table.at(code);
  });
}

ArrayPtr coded(const ArrayPtr& text, std::map<std::string, std::int64_t> codes, Index categories) {
  const auto encode = [known = std::move(codes)](const Values& values) {
    Values result(DType::Int64, values.size());
    std::ranges::transform(values.strings(), result.as<std::int64_t>().begin(),
                           [&](const std::string& value) { return known.at(value); });
    return result;
  };
  return cast(mapped(text, DType::Int64, encode), signed_type_for(categories));
}

Element typed_index(const Table& table) {
  if (const auto* stored = std::get_if<Nullable>(&table.index_type)) {
    if (stored->values->dtype() != table.index->dtype()) return table.index;
    return Nullable{table.index, filled(one_value(DType::Bool, 0), table.index->shape()),
                    stored->string_dtype};
  }
  const auto* stored = std::get_if<Categorical>(&table.index_type);
  if (stored == nullptr) return table.index;
  std::map<std::string, std::int64_t> codes;
  for (const std::string& name : read_texts(stored->categories))
    codes.emplace(name, std::ssize(codes));
  const auto is_category = [&](const std::string& name) { return codes.contains(name); };
  if (std::ssize(codes) != stored->categories->length() ||
      !std::ranges::all_of(read_texts(table.index), is_category))
    return table.index;
  return Categorical{coded(to_text(table.index), std::move(codes), stored->categories->length()),
                     stored->categories, stored->ordered};
}

std::string example_names(const Array& names) {
  return list_names(to_text(names.read_rows({0, std::min<Index>(names.length(), 3)})).strings());
}

Index count_repeats(const Array& names) {
  // An open table of hashes, in which 0 marks a free place.
  std::vector<std::size_t> seen(volume(names.shape()) / 2 * 3 + 3);
  Index repeats = 0;
  std::vector<std::size_t> hashes;
  for_each_block(names, [&](Range, Values values) {
    const Values text = to_text(std::move(values));
    hashes.resize(text.size());
    std::ranges::transform(text.strings(), hashes.begin(), std::hash<std::string>());
    for (const std::size_t own : hashes) {
      const std::size_t hash = std::max<std::size_t>(own, 1);
      std::size_t at = hash % seen.size();
      while (seen[at] != 0 && seen[at] != hash) at = at + 1 == seen.size() ? 0 : at + 1;
      repeats += std::exchange(seen[at], hash) == hash ? 1 : 0;
    }
  });
  return repeats;
}

ArrayPtr made_unique(const ArrayPtr& index) {
  std::vector<std::string> names = read_texts(index);
  std::set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, int> repeats;
  for (std::string& name : names) {
    const auto [entry, is_first] = repeats.try_emplace(name, 0);
    if (is_first) continue;
    do {
      name = entry->first + "-" + std::to_string(++entry->second);
    } while (!taken.insert(name).second);
  }
  return text_list(std::move(names));
}

}  // namespace adata
