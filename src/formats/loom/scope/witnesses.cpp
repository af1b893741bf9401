#include <algorithm>
#include <map>
#include <set>

#include "adata/views.hpp"
#include "formats/loom/scope/clusterings.hpp"
#include "model/columns.hpp"

namespace adata::scope {
namespace {

void for_each_cell_in_a_cluster(
    const ArrayPtr& cell_names, const Categorical& clusters,
    const std::function<void(const std::string& name, std::int64_t code)>& visit) {
  for_each_block(*to_text(cell_names), [&](Range rows, const Values& names) {
    const Values codes = cast(clusters.codes->read_rows(rows), DType::Int64);
    for (Index i = 0; i < rows.size(); ++i) {
      if (codes.as<std::int64_t>()[i] >= 0) visit(names.strings()[i], codes.as<std::int64_t>()[i]);
    }
  });
}

/// FNV-1a, which unlike std::hash is the same in every build.
std::uint64_t scrambled(const std::string& name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100000001b3;
  return hash * 0x9e3779b97f4a7c15;
}

std::vector<std::string> recorded_texts(const Mapping& record, const char* name) {
  const Element* element = record.find(name);
  return element != nullptr && as_plain_array(*element) ? read_texts(*element)
                                                        : std::vector<std::string>();
}

/// For each old cluster id, how many of its witnesses each category has now.
std::map<std::string, std::map<std::int64_t, Index>> count_votes(const Mapping& record,
                                                                 const ArrayPtr& cell_names,
                                                                 const Categorical& clusters) {
  const std::vector<std::string> cells = recorded_texts(record, "witnesses");
  const std::vector<std::string> ids = recorded_texts(record, "witness_cluster_ids");
  std::map<std::string, std::string> id_of;
  for (std::size_t i = 0; i < std::min(cells.size(), ids.size()); ++i) id_of[cells[i]] = ids[i];

  std::map<std::string, std::vector<std::int64_t>> codes_of;
  for_each_cell_in_a_cluster(cell_names, clusters, [&](const std::string& name, std::int64_t code) {
    if (id_of.contains(name)) codes_of[name].push_back(code);
  });
  std::map<std::string, std::map<std::int64_t, Index>> votes;
  for (const auto& [name, codes] : codes_of) {
    // A name that several cells share witnesses nothing.
    if (codes.size() == 1) ++votes[id_of[name]][codes.front()];
  }
  return votes;
}

}  // namespace

void record_witnesses(const ArrayPtr& cell_names, const Categorical& clusters, Mapping& record) {
  constexpr std::size_t kWitnesses = 24;
  std::vector<std::set<std::pair<std::uint64_t, std::string>>> chosen(
      clusters.categories->length());
  for_each_cell_in_a_cluster(cell_names, clusters, [&](const std::string& name, std::int64_t code) {
    auto& own = chosen[code];
    const std::uint64_t rank = scrambled(name);
    if (own.size() < kWitnesses || rank < own.rbegin()->first) own.emplace(rank, name);
    if (own.size() > kWitnesses) own.erase(std::prev(own.end()));
  });
  const std::vector<std::string> cluster_ids = recorded_texts(record, "cluster_ids");
  std::vector<std::string> cells;
  std::vector<std::string> ids;
  for (std::size_t code = 0; code < chosen.size(); ++code) {
    for (const auto& witness : chosen[code]) cells.push_back(witness.second);
    ids.resize(cells.size(), cluster_ids[code]);
  }
  record.set("witnesses", text_list(std::move(cells)));
  record.set("witness_cluster_ids", text_list(std::move(ids)));
}

std::vector<std::string> follow_clusters(const Mapping& record, const ArrayPtr& cell_names,
                                         const Categorical& clusters) {
  const std::vector<std::string> categories = read_texts(clusters.categories);
  const std::vector<std::string> old_categories = recorded_texts(record, "categories");
  const std::vector<std::string> old_ids = recorded_texts(record, "cluster_ids");
  auto votes = count_votes(record, cell_names, clusters);

  std::vector<std::vector<std::string>> witnessed(categories.size());
  std::vector<std::string> named(categories.size());
  for (std::size_t old = 0; old < std::min(old_ids.size(), old_categories.size()); ++old) {
    Index total = 0;
    for (const auto& vote : votes[old_ids[old]]) total += vote.second;
    for (const auto& [code, count] : votes[old_ids[old]]) {
      if (4 * count >= 3 * total) witnessed[code].push_back(old_ids[old]);
    }
    const auto same_name = std::ranges::find(categories, old_categories[old]);
    if (total == 0 && same_name != categories.end())
      named[same_name - categories.begin()] = old_ids[old];
  }
  // Clusters that were merged have no one set of markers.
  for (std::size_t code = 0; code < categories.size(); ++code) {
    if (!witnessed[code].empty())
      named[code] = witnessed[code].size() == 1 ? witnessed[code].front() : "";
  }
  return named;
}

}  // namespace adata::scope
