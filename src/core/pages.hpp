#pragma once

#include "adata/bytes.hpp"

namespace adata {

/// A large block of memory that can change its size without being copied. Only the pages that have
/// been written take up room.
class Pages {
 public:
  explicit Pages(std::size_t size);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  ByteSpan bytes() const { return bytes_; }

  /// The bytes keep their values, but may move.
  void resize(std::size_t size);

 private:
  ByteSpan bytes_;
};

}  // namespace adata
