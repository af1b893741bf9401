#include "store/chunks/stored_array.hpp"

#include "core/text.hpp"
#include "store/chunks/field_splitter.hpp"

namespace adata {

Shape with_inner_axes(Shape shape, const Shape& inner) {
  shape.insert(shape.end(), inner.begin(), inner.end());
  check_shape(shape);
  return shape;
}

std::string describe_storage(const Shape& chunk, const Codecs& codecs) {
  std::vector<std::string> parts{chunk.empty() ? "contiguous" : "chunks " + describe(chunk)};
  for (const Codec& codec : codecs) parts.emplace_back(name_of(codec.kind));
  return list_names(parts);
}

StoredArray::StoredArray(std::shared_ptr<const ChunkedItems> items, const FieldType& field,
                         Origin origin, Task& task)
    : Array(field.item.dtype, with_inner_axes(items->layout().shape, field.inner),
            with_inner_axes(items->grain(), field.inner)),
      items_(std::move(items)),
      type_(field.item),
      inner_(field.inner),
      origin_(std::move(origin)),
      task_(task.kept()) {}

Values StoredArray::values_in(const Box& box) const {
  return within(origin_, [&] {
    return read_field_box(inner_, box, [this](const Box& outer) { return read_items(outer); });
  });
}

void StoredArray::write_values_in(const Box& box, ByteSpan out) const {
  if (native_chunks() == nullptr) return copy_bytes(values_in(box).bytes(), out.data());
  within(origin_, [&] { items_->read(box, out); });
}

Values StoredArray::background() const {
  if (!inner_.empty()) return {};
  const Bytes& fill = items_->layout().fill;
  return fill.empty() ? Values::zeros(dtype(), 1) : decode_items(type_, fill);
}

bool StoredArray::is_background(const Box& box) const {
  return inner_.empty() && within(origin_, [&] { return items_->stores_none_of(box); });
}

const ChunkedItems* StoredArray::native_chunks() const {
  return type_.is_native() && inner_.empty() ? items_.get() : nullptr;
}

Values StoredArray::read_items(const Box& box) const {
  if (type_.is_native()) {
    Values values(dtype(), volume(box.count) * volume(inner_));
    items_->read(box, values.bytes());
    return values;
  }
  Bytes bytes(volume(box.count) * items_->layout().item_size);
  items_->read(box, bytes);
  Values values = decode_items(type_, bytes);
  ensure_utf8(values, origin_, task_->summary());
  return values;
}

Stored stored_content(const std::shared_ptr<const ChunkedItems>& items,
                      const std::vector<FieldType>& fields, Stored::Kind kind, const Origin& origin,
                      Task& task, const TextFinder& find_texts) {
  const auto field_items =
      kind == Stored::Kind::Compound ? split_fields(items, fields, task) : std::vector{items};
  std::vector<std::shared_ptr<const ChunkedItems>> references;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].item.form == ItemType::Form::TextReference) references.push_back(field_items[i]);
  }
  const std::vector<ArrayPtr> texts =
      references.empty() ? std::vector<ArrayPtr>() : find_texts(references);
  auto next_text = texts.begin();
  Stored stored{kind, items->layout().shape, {}};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].item.form == ItemType::Form::TextReference) {
      stored.fields.push_back({fields[i].name, *next_text++});
      continue;
    }
    stored.fields.push_back(
        {fields[i].name, std::make_shared<StoredArray>(field_items[i], fields[i], origin, task),
         fields[i].labels,
         fields[i].item.dtype == DType::String && fields[i].item.form != ItemType::Form::Utf32Text,
         fields[i].item.big_endian && !fields[i].item.is_native()});
  }
  return stored;
}

}  // namespace adata
