#include "ops/loader.hpp"

#include <algorithm>

#include "adata/views.hpp"
#include "core/pages.hpp"
#include "core/text.hpp"
#include "model/columns.hpp"
#include "model/views/list_reader.hpp"
#include "runtime/progress.hpp"

namespace adata {
namespace {

/// Smaller arrays come from malloc, which has pages at hand that need not be cleared first.
constexpr std::size_t kLeastMapped = 16 * kMiB;
constexpr std::size_t kJobBytes = 2 * kMiB;

struct Room {
  ByteSpan bytes;
  std::shared_ptr<const void> owner;
};

Room room_for(std::size_t size) {
  if (size >= kLeastMapped) {
    const auto pages = std::make_shared<Pages>(size);
    return {pages->bytes(), pages};
  }
  // Never empty, as other libraries take a null pointer for no array.
  const auto bytes = std::make_shared<Bytes>(size + 1);
  return {ByteSpan(*bytes).first(size), bytes};
}

/// Visits boxes of whole grains that cover an array.
void for_each_job(const Array& array, const std::function<void(const Box&)>& visit) {
  const Box all = whole(array.shape());
  const auto items = static_cast<Index>(kJobBytes / size_of(array.dtype()));
  for_each_cell(all, grown_towards(array.grain(), array.shape(), items),
                [&](const Box& cell) { visit(intersect(cell, all)); });
}

void read_to_its_place(const Array& array, const Box& box, ByteSpan all) {
  const std::size_t width = size_of(array.dtype());
  std::optional<Values> values;
  for_each_run(box, box, whole(array.shape()), [&](Index from, Index to, Index length) {
    const ByteSpan place = all.subspan(to * width, length * width);
    if (length == volume(box.count)) return array.read_into(box, place);
    if (!values) values = array.read(box);
    copy_bytes(values->bytes().subspan(from * width, place.size()), place.data());
  });
}

/// A list of numbers whose length is known only at the end.
class GrowingList {
 public:
  explicit GrowingList(DType dtype) : dtype_(dtype) {}

  Index capacity() const { return static_cast<Index>(pages_->bytes().size() / size_of(dtype_)); }
  void resize(Index length) { pages_->resize(length * size_of(dtype_)); }
  void write(Index at, ByteView numbers) const {
    copy_bytes(numbers, pages_->bytes().data() + at * size_of(dtype_));
  }

  /// From the back, so that no second list is needed.
  void widen_to_int64() {
    const Index length = capacity();
    dtype_ = DType::Int64;
    resize(length);
    for (Index i = length; i-- > 0;) {
      const std::int64_t index = load<std::int32_t>(&pages_->bytes()[i * sizeof(std::int32_t)]);
      write(i, bytes_of(index));
    }
  }

  ArrayPtr array() const {
    Room room{pages_->bytes(), pages_};
    if (room.bytes.size() < kJobBytes) {
      room = room_for(room.bytes.size());
      copy_bytes(pages_->bytes(), room.bytes.data());
    }
    return std::make_shared<HeldArray>(dtype_, Shape{capacity()}, room.bytes, room.owner);
  }

 private:
  DType dtype_;
  std::shared_ptr<Pages> pages_ = std::make_shared<Pages>(0);
};

ArrayPtr pointers_of(const std::vector<std::int64_t>& offsets, DType dtype) {
  return in_memory(cast(Values::of(DType::Int64, offsets), dtype));
}

}  // namespace

Element Loader::load(const std::string& path, const Element& element) {
  return std::visit(
      Overloaded{
          [&](const Null& none) -> Element { return none; },
          [&](const SparsePtr& matrix) -> Element { return load(*matrix); },
          [&](const WideSparse& wide) -> Element {
            return WideSparse{wide.shape, wide.major, load(*wide.values), load(*wide.indices)};
          },
          [&](const Categorical& column) -> Element {
            return Categorical{load(column.codes), load(column.categories), column.ordered};
          },
          [&](const Nullable& column) -> Element {
            return Nullable{load(column.values), load(column.missing), column.string_dtype};
          },
          [&](const Table& table) -> Element { return load(path, table); },
          [&](const Mapping& members) -> Element { return load(path, members); },
          [&](const auto& other) -> Element { return load(other); },
      },
      element);
}

void Loader::finish() {
  queue_.drain();
  expected_ = done_ = 0;
}

ArrayPtr Loader::load(const ArrayPtr& array) {
  if (array->dtype() == DType::String) return load_text(array);
  const Room room = room_for(volume(array->shape()) * size_of(array->dtype()));
  expected_ += static_cast<double>(room.bytes.size());
  for_each_job(*array, [&](const Box& box) {
    queue_.submit([=, this] {
      read_to_its_place(*array, box, room.bytes);
      return [this, size = volume(box.count) * size_of(array->dtype())] {
        done_ += static_cast<double>(size);
        task_.progress().step_reached(done_ / expected_);
      };
    });
  });
  return std::make_shared<HeldArray>(array->dtype(), array->shape(), room.bytes, room.owner);
}

ArrayPtr Loader::load_text(const ArrayPtr& array) {
  Values texts(DType::String, volume(array->shape()));
  const std::span places = texts.strings();
  ArrayPtr held = in_memory(std::move(texts), array->shape());
  for_each_job(*array, [&](const Box& box) {
    queue_.submit([array, box, places, held] {
      Values part = array->read(box);
      for_each_run(box, box, whole(held->shape()), [&](Index from, Index to, Index length) {
        std::ranges::move(std::span(part.strings()).subspan(from, length), &places[to]);
      });
      return nullptr;
    });
  });
  return held;
}

DType Loader::index_type_for(Index entries) const {
  return entries > most_entries_for_int32_ ? DType::Int64 : DType::Int32;
}

SparsePtr Loader::load(const SparseMatrix& matrix) {
  const ReaderPtr reader = matrix.open(task_);
  const auto* lists = dynamic_cast<const ListReader*>(reader.get());
  CompressedMatrix::Parts parts;
  if (lists != nullptr && lists->values()->length() == lists->offsets().back()) {
    const DType index_type = index_type_for(lists->offsets().back());
    // So that the progress of the first list is not taken for that of both.
    const auto of_indices = static_cast<double>(lists->offsets().back() * size_of(index_type));
    expected_ += of_indices;
    parts.data = load(lists->values());
    expected_ -= of_indices;
    parts.indices = load(cast(lists->indices(), index_type));
    parts.indptr = pointers_of(lists->offsets(), index_type);
  } else {
    parts = gather(*reader, matrix);
  }
  return std::make_shared<CompressedMatrix>(std::move(parts), matrix.shape(), matrix.major());
}

/// A block's place is known once those before it have been read. It is then copied there by a job.
CompressedMatrix::Parts Loader::gather(const SparseReader& reader, const SparseMatrix& matrix) {
  std::vector<std::int64_t> offsets{0};
  GrowingList values(matrix.dtype());
  GrowingList indices(DType::Int32);
  OrderedQueue copies(task_);
  const auto resize = [&](Index entries) {
    copies.drain();
    values.resize(entries);
    indices.resize(entries);
  };
  const auto place = [&](const std::shared_ptr<const SparseBlock>& block) {
    const Index at = offsets.back();
    append_offsets(offsets, block->offsets);
    if (offsets.back() > values.capacity())
      resize(round_up(offsets.back() + offsets.back() / 4, kJobBytes));
    copies.submit([&, at, block] {
      values.write(at, block->values.bytes());
      indices.write(at, std::as_bytes(std::span(block->indices)));
      return nullptr;
    });
    task_.progress().step_reached(static_cast<double>(block->lines.end) /
                                  static_cast<double>(matrix.lines()));
  };
  scan(reader, matrix.lines(), task_, [&](SparseBlock block) {
    return [&place, held = std::make_shared<const SparseBlock>(std::move(block))] { place(held); };
  });
  resize(offsets.back());
  const DType index_type = index_type_for(offsets.back());
  if (index_type == DType::Int64) indices.widen_to_int64();
  return {values.array(), indices.array(), pointers_of(offsets, index_type)};
}

Table Loader::load(const std::string& path, const Table& table) {
  Table held{table.index_name, load(table.index), load(path, table.columns)};
  const Element typed = typed_index(table);
  if (const auto* names = typed.as<Nullable>())
    held.index_type = Nullable{held.index, load(names->missing), names->string_dtype};
  if (typed.as<Categorical>() != nullptr)
    held.index_type = std::get<Categorical>(load(path, typed));
  for (const auto& member : table.unlisted) {
    task_.summary().left_out(Code::NoPlace, join_path(path, member.name),
                             "it is stored in a dataframe but is no column");
  }
  return held;
}

Mapping Loader::load(const std::string& path, const Mapping& members) {
  Mapping held;
  for (const auto& [name, member] : members) held.set(name, load(join_path(path, name), member));
  return held;
}

Records Loader::load(Records records) {
  for (auto& field : records.fields) field.value = load(field.value);
  return records;
}

Opaque Loader::load(Opaque opaque) {
  for (auto& attribute : opaque.attributes) attribute.value = load(attribute.value);
  std::visit(Overloaded{[&](Named<Opaque>& members) {
                          for (auto& member : members) member.value = load(member.value);
                        },
                        [](Null&) {}, [&](auto& values) { values = load(values); }},
             opaque.content);
  return opaque;
}

}  // namespace adata
