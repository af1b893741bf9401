#include "adata/dataset.hpp"

#include "core/text.hpp"

namespace adata {

Mapping slots_of(const Dataset& dataset) {
  Mapping slots;
  if (dataset.x) slots.set("X", *dataset.x);
  slots.set("obs", dataset.obs);
  slots.set("var", dataset.var);
  for (const MappingSlot& slot : kMappingSlots)
    slots.set(std::string(slot.name), dataset.*slot.member);
  if (!dataset.raw) return slots;

  Mapping& raw = mapping_at(slots, "raw");
  if (dataset.raw->x) raw.set("X", *dataset.raw->x);
  raw.set("var", dataset.raw->var);
  raw.set("varm", dataset.raw->varm);
  return slots;
}

Dataset with_slots(Dataset dataset, Mapping slots) {
  const auto table = [](Mapping& parent, std::string_view name) {
    require(find_as<Table>(parent, name) != nullptr, "a table for each axis");
    return std::get<Table>(parent.take(name).value());
  };
  dataset.x = slots.take("X");
  dataset.obs = table(slots, "obs");
  dataset.var = table(slots, "var");
  dataset.raw.reset();
  for (const MappingSlot& slot : kMappingSlots)
    dataset.*slot.member = std::move(mapping_at(slots, std::string(slot.name)));
  if (slots.contains("raw")) {
    Mapping& raw = mapping_at(slots, "raw");
    dataset.raw = {raw.take("X"), table(raw, "var"), std::move(mapping_at(raw, "varm"))};
  }
  return dataset;
}

Mapping elements_by_path(const Dataset& dataset) {
  Mapping slots = slots_of(dataset);
  Mapping elements;
  for_each_element(slots, [&](const std::string& path, Element& element) {
    elements.set(path, std::move(element));
  });
  return elements;
}

void for_each_element(Mapping& slots,
                      const std::function<void(const std::string& path, Element&)>& visit) {
  const auto walk = [&](auto& self, const std::string& path, Mapping& members) -> void {
    for (auto& [name, member] : members) {
      auto* slot = path.empty() || path == "raw" ? member.template as<Mapping>() : nullptr;
      slot != nullptr ? self(self, join_path(path, name), *slot)
                      : visit(join_path(path, name), member);
    }
  };
  walk(walk, "", slots);
}

}  // namespace adata
