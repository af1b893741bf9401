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

Mapping elements_by_path(const Dataset& dataset) {
  Mapping elements;
  const auto add = [&](auto& self, const std::string& path, const Mapping& members) -> void {
    for (const auto& [name, member] : members) {
      const auto* slot = path.empty() || path == "raw" ? member.template as<Mapping>() : nullptr;
      if (slot != nullptr) self(self, join_path(path, name), *slot);
      if (slot == nullptr) elements.set(join_path(path, name), member);
    }
  };
  add(add, "", slots_of(dataset));
  return elements;
}

}  // namespace adata
