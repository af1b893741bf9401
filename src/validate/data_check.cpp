#include "validate/data_check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "adata/held.hpp"
#include "core/text.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"
#include "runtime/progress.hpp"

namespace adata::schema {
namespace {

class DataCheck {
 public:
  explicit DataCheck(Task& task) : task_(task), summary_(task.summary()) {}

  void check(const std::string& path, const Element& element) {
    const void* identity = identity_of(element);
    if (identity != nullptr && !seen_.insert(identity).second) return;
    std::visit([&](const auto& kind) { check_kind(path, kind); }, element);
  }

  void check_names(const std::string& path, const Table& table, const Mapping& aligned) {
    summary_.attempt({{}, path}, [&] {
      if (table.index->dtype() != DType::String)
        summary_.warn(Code::Names, path, "its names are numbers, which anndata turns into text");
      if (const Index repeats = count_repeats(*table.index))
        summary_.warn(Code::RepeatedNames, path, "has " + counted(repeats, "duplicate name"));
    });
    for (const auto& member : aligned) {
      const auto* frame = member.value.as<Table>();
      if (frame == nullptr || frame->index == table.index || frame->length() != table.length())
        continue;
      const std::string frame_path = join_path(path + "m", member.name);
      summary_.attempt({{}, frame_path}, [&] {
        if (const auto differs = first_difference(frame->index, table.index, {}, task_)) {
          summary_.error(Code::Mismatch, frame_path,
                         fmt::format("its index has {} in row {}, where {} has {}", differs->first,
                                     differs->position[0], path, differs->second));
        }
      });
    }
  }

 private:
  bool decodes(const std::string& path, const Array& array) {
    return summary_.attempt({{}, path}, [&] {
      OrderedQueue queue(task_);
      const Index total = volume(array.shape());
      Index done = 0;
      for_each_box(array, array.grain(), [&](const Box& box) {
        queue.submit([&array, box]() -> OrderedQueue::Finish {
          if (!array.is_background(box)) static_cast<void>(array.read(box));
          return nullptr;
        });
        done += volume(box.count);
        task_.progress().step_reached(static_cast<double>(done) / static_cast<double>(total));
      });
      queue.drain();
    });
  }

  void scans(const std::string& path, const SparseMatrix& matrix) {
    summary_.attempt({{}, path}, [&] {
      scan(*matrix.open(task_), matrix.lines(), task_, [](const SparseBlock&) { return nullptr; });
    });
  }

  void check_kind(const std::string& /*path*/, const Null& /*none*/) {}
  void check_kind(const std::string& path, const ArrayPtr& array) { decodes(path, *array); }

  void check_kind(const std::string& path, const SparsePtr& matrix) {
    const auto* stored = dynamic_cast<const CompressedMatrix*>(matrix.get());
    if (stored == nullptr) return scans(path, *matrix);
    decodes(path + "/data", *stored->parts().data);
    const bool sound = summary_.attempt({{}, path}, [&] {
      if (const auto survey = stored->survey(task_); !survey.canonical || survey.has_unused)
        summary_.warn(Code::Encoding, path + "/indices", "some are unsorted, repeated or unused");
    });
    // Bad pointers end that pass before it reaches the indices.
    if (!sound) summary_.attempt({{}, path}, [&] { stored->check_index_range(); });
  }

  void check_kind(const std::string& path, const WideSparse& matrix) {
    for (const SparsePtr& part : {matrix.values, matrix.indices}) scans(path, *part);
  }

  void check_kind(const std::string& path, const Categorical& column) {
    decodes(path, *column.codes);
    summary_.attempt({{}, path}, [&] {
      if (count_repeats(*column.categories) > 0)
        summary_.error(Code::Encoding, path, "its categories are not distinct");
      if (is_float(column.categories->dtype()) &&
          any_value<double>(*column.categories, DType::Float64,
                            [](double x) { return std::isnan(x); })) {
        summary_.error(Code::Encoding, path, "one of its categories is NaN");
      }
    });
  }

  void check_kind(const std::string& path, const Nullable& column) {
    decodes(path, *column.values);
    decodes(path, *column.missing);
  }

  void check_kind(const std::string& path, const Table& table) {
    check(path, table.index);
    check_kind(path, table.columns);
  }

  void check_kind(const std::string& path, const Records& records) {
    for (const auto& field : records.fields) {
      if (!decodes(path, *field.value)) break;
    }
  }

  void check_kind(const std::string& path, const Mapping& mapping) {
    for (const auto& [name, member] : mapping) check(join_path(path, name), member);
  }

  void check_kind(const std::string& path, const Named<Opaque>& members) {
    for (const auto& [name, member] : members) read_opaque(join_path(path, name), member);
  }

  void check_kind(const std::string& path, const Opaque& opaque) {
    summary_.warn(Code::Unsupported, path,
                  "adata does not interpret its encoding, so only its chunks were checked");
    read_opaque(path, opaque);
  }

  void read_opaque(const std::string& path, const Opaque& opaque) {
    std::visit([&](const auto& content) { check_kind(path, content); }, opaque.content);
  }

  Task& task_;
  Summary& summary_;
  std::set<const void*> seen_;
};

}  // namespace

void check_data(const Dataset& dataset, Task& task) {
  const Mapping elements = elements_by_path(dataset);
  DataCheck check(task);
  task.progress().expect(work_in(elements));
  for (const auto& [path, element] : elements) {
    task.progress().begin_step(path, work_in(element));
    check.check(path, element);
  }
  const auto check_names = [&](const std::string& path, const Dataset& own) {
    if (own.source.names_are_positions) return;
    check.check_names(join_path(path, "obs"), own.obs, own.obsm);
    check.check_names(join_path(path, "var"), own.var, own.varm);
    if (own.raw) check.check_names(join_path(path, "raw/var"), own.raw->var, own.raw->varm);
  };
  check_names("", dataset);
  for (const Modality& modality : dataset.modalities)
    check_names(join_path("mod", modality.name), modality.data);
}

}  // namespace adata::schema
