#include "store/hdf5/text_heap.hpp"

#include <algorithm>
#include <array>
#include <numeric>

// The structures read here are those of "Global Heap" in the HDF5 File Format Specification.
namespace adata::hdf5 {
namespace {

Error broken_heap() { return damaged("its text is not where the file says"); }

/// Some thousands of bytes of the heap, which hold numbered objects.
class Collection {
 public:
  void read(const Extent& file, std::uint64_t address) {
    constexpr std::size_t kHeaderSize = 16;
    std::array<std::byte, kHeaderSize> header{};
    file.read(address, header);
    const auto size = load<std::uint64_t>(&header[8]);
    if (!as_text(header).starts_with("GCOL\1") || size < kHeaderSize) throw broken_heap();
    const Extent body = file.part(address + kHeaderSize, size - kHeaderSize);
    bytes_.clear();
    bytes_.resize(body.size);
    body.read_into(bytes_.data());

    objects_.clear();
    for (std::string_view rest = as_text(bytes_); rest.size() >= kHeaderSize;) {
      const auto number = load<std::uint16_t>(text_bytes(rest).data());
      const auto length = load<std::uint64_t>(&text_bytes(rest)[8]);
      if (number == 0) break;  // The free space, which comes last.
      rest.remove_prefix(kHeaderSize);
      if (length > rest.size()) throw broken_heap();
      if (number >= objects_.size()) objects_.resize(2 * std::size_t{number});
      objects_[number] = rest.substr(0, length);
      rest.remove_prefix(std::min<std::size_t>((length + 7) / 8 * 8, rest.size()));
    }
  }

  std::string_view object(std::uint32_t number, std::uint32_t length) const {
    if (number >= objects_.size() || objects_[number].size() != length) throw broken_heap();
    return objects_[number];
  }

 private:
  Bytes bytes_;
  std::vector<std::string_view> objects_;
};

}  // namespace

Values read_heap_texts(const Extent& file, ByteView references) {
  const auto address_of = [&](std::size_t i) {
    return load<std::uint64_t>(&references[i * kTextReferenceSize + 4]);
  };
  // By address, so that each collection is read once.
  std::vector<std::size_t> order(references.size() / kTextReferenceSize);
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(order, {}, address_of))
    std::ranges::stable_sort(order, {}, address_of);

  Values texts(DType::String, std::ssize(order));
  Collection collection;
  std::uint64_t held = 0;
  std::uint64_t total = 0;
  for (const std::size_t i : order) {
    const auto length = load<std::uint32_t>(&references[i * kTextReferenceSize]);
    const auto number = load<std::uint32_t>(&references[i * kTextReferenceSize + 12]);
    if (length == 0 && address_of(i) == 0) continue;
    if (address_of(i) != held) collection.read(file, held = address_of(i));
    // No two strings share an object, so together they cannot be larger than the file.
    if ((total += length) > file.size) throw broken_heap();
    const std::string_view text = collection.object(number, length);
    texts.strings()[i] = text.substr(0, text.find('\0'));
  }
  return texts;
}

}  // namespace adata::hdf5
