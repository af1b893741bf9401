#include "store/hdf5/text_heap.hpp"

#include <algorithm>
#include <array>

// The structures read here are those of "Global Heap" in the HDF5 File Format Specification.
namespace adata::hdf5 {
namespace {

constexpr std::string_view kCollectionSignature = "GCOL\1";

/// What stands before a collection, and before each of its objects.
struct HeapHeader {
  /// The signature, or the object's number.
  std::uint64_t mark;
  std::uint64_t size;
};

struct TextReference {
  std::uint32_t length;
  std::uint64_t address;
  std::uint32_t number;

  static TextReference at(const std::byte* from) {
    return {load<std::uint32_t>(from), load<std::uint64_t>(from + 4),
            load<std::uint32_t>(from + 12)};
  }

  void store(std::byte* to) const {
    copy_bytes(bytes_of(length), to);
    copy_bytes(bytes_of(address), to + 4);
    copy_bytes(bytes_of(number), to + 12);
  }
};

std::size_t room_for_object(std::size_t length) {
  return sizeof(HeapHeader) + (length + 7) / 8 * 8;
}

Error broken_heap() { return damaged("its text is not where the file says"); }

/// Some thousands of bytes of the heap, which hold numbered objects.
class Collection {
 public:
  void read(const Extent& file, std::uint64_t address) {
    std::array<std::byte, sizeof(HeapHeader)> header{};
    file.read(address, header);
    const std::uint64_t size = load<HeapHeader>(header.data()).size;
    if (!as_text(header).starts_with(kCollectionSignature) || size < header.size())
      throw broken_heap();
    const Extent body = file.part(address + header.size(), size - header.size());
    bytes_.clear();
    bytes_.resize(body.size);
    body.read_into(bytes_.data());

    objects_.clear();
    for (ByteView rest = bytes_; rest.size() >= sizeof(HeapHeader);) {
      const auto [mark, length] = load<HeapHeader>(rest.data());
      const auto number = static_cast<std::uint16_t>(mark);
      if (number == 0) break;  // The free space, which comes last.
      if (length > rest.size() - sizeof(HeapHeader)) throw broken_heap();
      if (number >= objects_.size()) objects_.resize(2 * std::size_t{number});
      objects_[number] = as_text(rest.subspan(sizeof(HeapHeader), length));
      rest = rest.subspan(std::min(room_for_object(length), rest.size()));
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
  const auto reference = [&](std::size_t i) {
    return TextReference::at(&references[i * kTextReferenceSize]);
  };
  // Runs of strings in one collection, by its address, so that each collection is read once.
  const std::size_t count = references.size() / kTextReferenceSize;
  std::vector<std::pair<std::uint64_t, std::size_t>> runs;
  for (std::size_t i = 0; i < count; ++i) {
    if (runs.empty() || runs.back().first != reference(i).address)
      runs.emplace_back(reference(i).address, i);
  }
  std::ranges::sort(runs);

  Values texts(DType::String, static_cast<Index>(count));
  Collection collection;
  std::uint64_t held = 0;
  std::uint64_t total = 0;
  for (const auto& [address, first] : runs) {
    if (address != held) collection.read(file, held = address);
    for (std::size_t i = first; i < count && reference(i).address == address; ++i) {
      const TextReference own = reference(i);
      if (own.length == 0 && address == 0) continue;
      // No two strings share an object, so together they cannot be larger than the file.
      if ((total += own.length) > file.size) throw broken_heap();
      const std::string_view text = collection.object(own.number, own.length);
      texts.strings()[i] = text.substr(0, text.find('\0'));
    }
  }
  return texts;
}

HeapTexts::HeapTexts(std::span<const std::string> texts)
    : references_(texts.size() * kTextReferenceSize) {
  // The format demands the first, and the second is what HDF5 itself lets a collection grow to.
  constexpr std::size_t kSmallest = 4 * kKiB;
  constexpr std::size_t kLargest = 64 * kKiB;
  std::size_t total = 0;
  for (const std::string& text : texts) total += room_for_object(text.size());
  bytes_.reserve(total + total / kKiB + 2 * kSmallest);

  for (std::byte* reference = references_.data(); !texts.empty();) {
    std::size_t used = sizeof(HeapHeader);
    std::uint32_t count = 0;
    while (count < texts.size() && used < kLargest) used += room_for_object(texts[count++].size());
    const std::size_t address = bytes_.size();
    // Free space has a header too.
    const std::size_t size =
        used < kSmallest ? std::max(kSmallest, used + sizeof(HeapHeader)) : used;
    bytes_.resize(address + size);
    std::byte* out = &bytes_[address];
    std::fill_n(out, size, std::byte{0});
    copy_bytes(bytes_of(HeapHeader{0, size}), out);
    copy_bytes(text_bytes(kCollectionSignature), out);
    if (size > used) copy_bytes(bytes_of(HeapHeader{0, size - used}), out + used);

    out += sizeof(HeapHeader);
    for (std::uint32_t number = 1; number <= count; ++number, reference += kTextReferenceSize) {
      const std::string& text = texts[number - 1];
      check_storable(text);
      copy_bytes(bytes_of(HeapHeader{number, text.size()}), out);
      copy_bytes(text_bytes(text), out + sizeof(HeapHeader));
      out += room_for_object(text.size());
      TextReference{static_cast<std::uint32_t>(text.size()), address, number}.store(reference);
    }
    texts = texts.subspan(count);
  }
}

Bytes HeapTexts::references(std::uint64_t address) const {
  Bytes placed(references_.size());
  for (std::size_t at = 0; at < placed.size(); at += kTextReferenceSize) {
    TextReference reference = TextReference::at(&references_[at]);
    reference.address += address;
    reference.store(&placed[at]);
  }
  return placed;
}

void check_storable(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(Code::WouldLose, "has text with a NUL character, which HDF5 cannot store",
                "Remove the character, or write Zarr");
  }
  if (text.size() >= 2 * kGiB)
    throw Error(Code::Limit, "has a text past the limit of 2 GiB", "Split it");
}

}  // namespace adata::hdf5
