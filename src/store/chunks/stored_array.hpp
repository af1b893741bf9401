#pragma once

#include "store/chunks/chunked_items.hpp"
#include "store/node.hpp"

namespace adata {

/// An array whose chunks we decode ourselves, on any thread and without a library's lock.
class StoredArray : public Array {
 public:
  /// The field must span the whole item.
  StoredArray(std::shared_ptr<const ChunkedItems> items, const FieldType& field, Origin origin,
              Task& task);

  Values values_in(const Box& box) const override;
  void write_values_in(const Box& box, ByteSpan out) const override;

  Values background() const override;
  bool is_background(const Box& box) const override;

  const Origin& origin() const { return origin_; }

  /// The chunks, if they hold exactly this array's Values and so may be copied; else null.
  const ChunkedItems* native_chunks() const;

 private:
  Values read_items(const Box& box) const;

  std::shared_ptr<const ChunkedItems> items_;
  ItemType type_;
  Shape inner_;
  Origin origin_;
  std::shared_ptr<Task> task_;
};

/// Gives the text of each field that holds references to it.
using TextFinder =
    std::function<std::vector<ArrayPtr>(const std::vector<std::shared_ptr<const ChunkedItems>>&)>;

/// Describes chunked items of the given fields. Each field of a compound becomes an array, and
/// however many of them are read, the compound itself is read only once.
Stored stored_content(const std::shared_ptr<const ChunkedItems>& items,
                      const std::vector<FieldType>& fields, Stored::Kind kind, const Origin& origin,
                      Task& task, const TextFinder& find_texts = {});

/// "chunks 64 x 64, shuffle, gzip".
std::string describe_storage(const Shape& chunk, const Codecs& codecs);

Shape with_inner_axes(Shape shape, const Shape& inner);

}  // namespace adata
