#include "adata/load.hpp"

#include <map>

#include "adata/views.hpp"
#include "api/operands.hpp"
#include "formats/anndata/anndata.hpp"
#include "formats/modalities.hpp"
#include "model/views/spilled.hpp"
#include "ops/loader.hpp"
#include "ops/shared.hpp"
#include "runtime/input_watch.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

void load_slots(Mapping& slots, Task& task) {
  // A matrix that appears twice, as X and a layer may, is read once and then copied.
  std::map<const void*, std::pair<Element, Element>> done;
  double total = 0;
  for_each_element(slots, [&](const std::string&, const Element& element) {
    const void* identity = identity_of(element);
    if (identity == nullptr || done.try_emplace(identity, element, element).second)
      total += work_in(element);
  });
  task.progress().expect(total);

  Loader loader(task);
  for_each_element(slots, [&](const std::string& path, Element& element) {
    const void* identity = identity_of(element);
    Element& source = identity != nullptr ? done.at(identity).second : element;
    task.progress().begin_step(path, identity_of(source) == identity ? work_in(element) : 0);
    within({{}, path}, [&] {
      source = loader.load(path, source);
      loader.finish();
    });
    if (identity != nullptr) element = source;
  });
}

void keep_in_memory(ArrayPtr& array) {
  array =
      computed(array->dtype(), array->shape(), {},
               [source = array, copy = std::make_shared<Once<ArrayPtr>>()](const Box& box) {
                 const auto read = [&] { return in_memory(source->read_all(), source->shape()); };
                 return copy->get(read)->read(box);
               });
}

void keep_in_memory(Table& table) {
  keep_in_memory(table.index);
  for (auto& member : table.columns) {
    if (auto* array = member.value.as<ArrayPtr>()) keep_in_memory(*array);
    if (auto* column = member.value.as<Categorical>()) {
      keep_in_memory(column->codes);
      keep_in_memory(column->categories);
    }
    if (auto* column = member.value.as<Nullable>()) {
      keep_in_memory(column->values);
      keep_in_memory(column->missing);
    }
  }
}

}  // namespace

Dataset open_as_anndata(const Input& input, Task& task) {
  Dataset dataset = only_modality(open(input, task), task);
  task.inputs().explaining([&] {
    within({input.path.string(), {}}, [&] { make_like_h5ad(dataset, task); });
  });
  return dataset;
}

Dataset loaded(const Dataset& dataset, Task& task) {
  const auto own = command_task(task);
  follow_readings(dataset, *own);
  Mapping slots = slots_of(dataset);
  own->inputs().guard([&] { within({dataset.source.file, {}}, [&] { load_slots(slots, *own); }); });
  return with_slots({.source = dataset.source, .shared_axes = dataset.shared_axes},
                    std::move(slots));
}

Dataset kept_ready(Dataset dataset, bool by_rows) {
  std::map<std::pair<SparsePtr, bool>, SparsePtr> ready;
  Mapping slots = slots_of(dataset);
  for_each_element(slots, [&](const std::string& path, Element& element) {
    if (path == "obs" || path == "var" || path == "raw/var")
      keep_in_memory(std::get<Table>(element));
    auto* matrix = element.as<SparsePtr>();
    if (matrix == nullptr) return;
    const bool turn = by_rows && !path.starts_with("var") && !path.starts_with("uns") &&
                      !path.starts_with("raw/var");
    const SparsePtr view = opened_once(turn ? reoriented(*matrix, Axis::Rows) : *matrix);
    *matrix = ready.try_emplace({*matrix, turn}, view).first->second;
  });
  return with_slots(std::move(dataset), std::move(slots));
}

}  // namespace adata
