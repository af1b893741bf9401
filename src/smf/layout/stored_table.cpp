#include "smf/layout/stored_table.hpp"

#include "core/text.hpp"
#include "model/columns.hpp"

namespace adata::smf::layout {

std::vector<std::string> StoredTable::real_columns() const {
  std::vector<std::string> names = table_.columns.names();
  std::erase_if(names, [&](const std::string& name) {
    const ArrayPtr values = as_plain_array(column(name));
    return !values || !is_real(values->dtype());
  });
  return names;
}

ArrayPtr StoredTable::real(const std::string& name) const {
  ArrayPtr values = as_plain_array(column(name));
  if (!values || !is_real(values->dtype())) throw unsound("has no numbers in " + name);
  return values;
}

Categorical StoredTable::categorical(const std::string& name) const {
  const auto* labels = column(name).as<Categorical>();
  return labels != nullptr ? *labels
                           : as_categorical(as_nullable(to_text(as_plain_array(column(name)))));
}

std::vector<double> StoredTable::numbers(const std::string& name) const {
  return values_as<double>(real(name)->read_all(), DType::Float64);
}

std::vector<std::string> StoredTable::texts(const std::string& name) const {
  return read_texts(column(name));
}

Error StoredTable::unsound(std::string problem) const {
  return {Code::Damaged, {{}, path_}, std::move(problem), "Run the stage that made it again"};
}

const Element& StoredTable::column(const std::string& name) const {
  const Element* found = table_.columns.find(name);
  if (found == nullptr) throw unsound("lacks the column " + name);
  return *found;
}

std::optional<StoredTable> table_in(const Mapping& uns, const std::string& key) {
  const auto* table = find_as<Table>(uns, key);
  if (table == nullptr) return std::nullopt;
  return StoredTable(*table, join_path("uns", key));
}

}  // namespace adata::smf::layout
