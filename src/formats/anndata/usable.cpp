#include "formats/anndata/usable.hpp"

#include <fmt/format.h>

#include <map>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"

namespace adata::anndata {
namespace {

/// Why anndata refuses this member of an aligned slot, or nothing. `axis` names its rows.
std::optional<std::string> fault_of(const Element& element, const Table& axis, Task& task) {
  if (element.as<Null>() != nullptr || element.as<Categorical>() != nullptr ||
      element.as<Nullable>() != nullptr)
    return fmt::format("anndata refuses {} there", describe_kind(element));
  const auto* table = element.as<Table>();
  if (table == nullptr || table->index == axis.index ||
      same_values(to_text(table->index), to_text(axis.index), task))
    return std::nullopt;
  return "anndata refuses a dataframe there whose rows have other names";
}

}  // namespace

void mend_categories(const std::string& path, Categorical& column, Summary& summary) {
  const Nullable categories = as_nullable(column.categories);
  const Values is_nan = categories.missing->read_all();
  if (all_zero(is_nan.bytes()) && count_repeats(*column.categories) == 0) return;

  const Values all = column.categories->read_all();
  const Values names = to_text(all);
  std::map<std::string, std::int64_t> codes;
  std::vector<std::int64_t> kept;
  std::vector<std::int64_t> new_codes(all.size(), -1);
  for (Index i = 0; i < all.size(); ++i) {
    if (is_nan.as<std::uint8_t>()[i] != 0) continue;
    const auto [known, is_new] = codes.emplace(names.strings()[i], std::ssize(kept));
    if (is_new) kept.push_back(i);
    new_codes[i] = known->second;
  }
  column = {recoded(column.codes, std::move(new_codes), std::ssize(kept)),
            in_memory(gather(all, kept)), column.ordered};
  summary.warn(Code::Encoding, path,
               "anndata refuses its categories, so repeated ones are united, and NaN is missing");
}

void rename_unfit_graphs(Dataset& dataset, Summary& summary) {
  const Element* stored = dataset.uns.find("neighbors");
  if (stored != nullptr &&
      (stored->as<Null>() != nullptr || (shape_of(*stored) == Shape() && !text_of(*stored)))) {
    const std::string key = dataset.uns.free_name("neighbors");
    summary.violation(Code::Encoding, "uns/neighbors",
                      "is a single value, which makes anndata refuse the file");
    summary.renamed("uns/neighbors", "uns/" + key, "anndata refuses a single value there");
    dataset.uns.set(key, dataset.uns.take("neighbors").value());
  }
  if (find_as<Mapping>(dataset.uns, "neighbors") == nullptr) return;
  Mapping& neighbours = mapping_at(dataset.uns, "neighbors");
  for (const std::string name : {"distances", "connectivities"}) {
    const Element* graph = neighbours.find(name);
    const Shape shape = graph != nullptr && graph->as<Table>() == nullptr
                            ? shape_of(*graph).value_or(Shape())
                            : Shape();
    if (shape.size() != 2 || shape == Shape(2, dataset.obs.length())) continue;
    const std::string problem = fmt::format("is a graph of {} for {}", describe(shape),
                                            counted(dataset.obs.length(), "cell"));
    summary.violation(Code::Encoding, "uns/neighbors/" + name,
                      problem + ", which makes anndata refuse the file");
    const std::string key = neighbours.free_name(name + "_of_other_cells");
    neighbours.set(key, neighbours.take(name).value());
    summary.renamed("uns/neighbors/" + name, "uns/neighbors/" + key,
                    "it " + problem + ", which anndata refuses");
  }
}

void mend_slots(Dataset& dataset, Task& task) {
  rename_unfit_graphs(dataset, task.summary());
  const auto mend = [&](const std::string& slot, Mapping& members, const Table& axis) {
    for (const std::string& name : members.names()) {
      const std::string path = join_path(slot, name);
      const std::optional<std::string> fault = fault_of(*members.find(name), axis, task);
      if (!fault) continue;
      const std::string key = dataset.uns.free_name(replace_all(path, '/', '_'));
      dataset.uns.set(key, members.take(name).value());
      task.summary().renamed(path, "uns/" + key, *fault);
    }
  };
  for (const MappingSlot& slot : kMappingSlots) {
    if (slot.name != "uns")
      mend(std::string(slot.name), dataset.*slot.member,
           slot.name.starts_with("var") ? dataset.var : dataset.obs);
  }
  if (dataset.raw) mend("raw/varm", dataset.raw->varm, dataset.raw->var);
}

}  // namespace adata::anndata
