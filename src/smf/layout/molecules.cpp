#include "smf/layout/molecules.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "model/columns.hpp"
#include "smf/layout/keys.hpp"

namespace adata::smf::layout {

std::string row_name(const std::string& read, const std::string& region) {
  return read + "@" + region;
}

std::string read_name(std::string row, const std::string& region) {
  const std::size_t at = row.rfind(row_name("", region));
  return at == std::string::npos ? row : row.erase(at, region.size() + 1);
}

Molecules read_molecules(const Table& obs) {
  const std::vector<std::string> names = read_texts(obs.index);
  std::vector<Index> first_rows(names.size());
  std::iota(first_rows.begin(), first_rows.end(), 0);
  const auto may_have_region = [](const std::string& name) { return name.find('@') != name.npos; };
  if (std::ranges::none_of(names, may_have_region)) return Molecules(std::move(first_rows));

  const auto texts = [&](const char* name) {
    const Element* column = obs.columns.find(name);
    return column != nullptr ? read_texts(*column) : std::vector<std::string>(names.size());
  };
  const std::vector<std::string> regions = texts(kBlockColumn);
  // Names repeat among files, so one read's rows must also agree in where it is from and lies.
  const std::array facts{texts(kSampleColumn), texts(kBarcodeColumn), texts(kStartColumn),
                         texts(kEndColumn)};
  using Key = std::array<std::string_view, 6>;
  std::map<std::pair<Key, std::string_view>, Index> repeats;
  std::map<std::pair<Key, Index>, Index> reads;
  for (Index row = 0; row < std::ssize(names); ++row) {
    const std::string_view region = regions[row];
    const std::size_t at = names[row].rfind(row_name("", regions[row]));
    if (at == std::string::npos) continue;
    const Key key{std::string_view(names[row]).substr(0, at),
                  region.substr(0, region.rfind(':')),
                  facts[0][row],
                  facts[1][row],
                  facts[2][row],
                  facts[3][row]};
    // A read that was given twice has two rows in each region, and is two reads.
    const Index repeat = repeats[{key, region}]++;
    first_rows[row] = reads.try_emplace({key, repeat}, row).first->second;
  }
  return Molecules(std::move(first_rows));
}

}  // namespace adata::smf::layout
