#include "core/pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace adata {
namespace {

/// No mapping can be empty.
std::size_t mapped_size(std::size_t size) { return std::max<std::size_t>(size, 1); }

ByteSpan checked_mapping(void* start, std::size_t size) {
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::byte*>(start), size};
}

}  // namespace

Pages::Pages(std::size_t size)
    : bytes_(checked_mapping(::mmap(nullptr, mapped_size(size), PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                             size)) {
  // Faults on small pages would cost more than reading an uncompressed file.
  ::madvise(bytes_.data(), mapped_size(size), MADV_HUGEPAGE);
}

Pages::~Pages() { ::munmap(bytes_.data(), mapped_size(bytes_.size())); }

void Pages::resize(std::size_t size) {
  bytes_ = checked_mapping(
      ::mremap(bytes_.data(), mapped_size(bytes_.size()), mapped_size(size), MREMAP_MAYMOVE), size);
}

}  // namespace adata
