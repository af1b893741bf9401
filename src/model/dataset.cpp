#include "adata/dataset.hpp"

#include "core/text.hpp"

namespace adata {
namespace {

void add_modality_slots(const Dataset& dataset, Mapping& slots) {
  for (const Modality& modality : dataset.modalities) {
    mapping_at(slots, "mod").set(modality.name, slots_of(modality.data));
    mapping_at(slots, "obsmap").set(modality.name, modality.obs_map);
    mapping_at(slots, "varmap").set(modality.name, modality.var_map);
  }
}

std::vector<Modality> take_modalities(Mapping& slots) {
  std::vector<Modality> modalities;
  for (auto& member : std::exchange(mapping_at(slots, "mod"), {})) {
    const auto map = [&](const char* slot) {
      const auto* array = find_as<ArrayPtr>(mapping_at(slots, slot), member.name);
      require(array != nullptr, "both maps for each modality");
      return *array;
    };
    modalities.push_back({member.name, with_slots({}, std::get<Mapping>(std::move(member.value))),
                          map("obsmap"), map("varmap")});
  }
  return modalities;
}

void walk_slots(const std::string& path, Mapping& slots, bool holds_slots,
                const std::function<void(const std::string& path, Element&)>& visit) {
  for (auto& [name, member] : slots) {
    const std::string own = join_path(path, name);
    auto* slot = holds_slots ? member.as<Mapping>() : nullptr;
    if (slot == nullptr) {
      visit(own, member);
    } else if (name == "mod") {
      for (auto& modality : *slot)
        walk_slots(join_path(own, modality.name), std::get<Mapping>(modality.value), true, visit);
    } else {
      walk_slots(own, *slot, name == "raw", visit);
    }
  }
}

}  // namespace

Mapping slots_of(const Dataset& dataset) {
  Mapping slots;
  if (dataset.x) slots.set("X", *dataset.x);
  slots.set("obs", dataset.obs);
  slots.set("var", dataset.var);
  for (const MappingSlot& slot : kMappingSlots)
    slots.set(std::string(slot.name), dataset.*slot.member);
  add_modality_slots(dataset, slots);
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
  dataset.modalities = take_modalities(slots);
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
  walk_slots("", slots, true, visit);
}

}  // namespace adata
