#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "adata/bytes.hpp"
#include "adata/error.hpp"

namespace adata {

/// Bytes that any number of threads may read by position.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills all of `out`, or throws.
  virtual void read(std::uint64_t offset, ByteSpan out) const = 0;
};

/// A stretch of a ByteSource, which it keeps alive.
struct Extent {
  std::shared_ptr<const ByteSource> source;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  /// Both throw if the range leaves the extent, so lengths from files may be passed unchecked.
  void read(std::uint64_t at, ByteSpan out) const { part(at, out.size()).read_into(out.data()); }
  Extent part(std::uint64_t at, std::uint64_t length) const;

  void read_into(std::byte* out) const { source->read(offset, {out, size}); }
  Bytes read_all() const;
};

Extent extent_in_memory(Bytes bytes);

Extent extent_of_text(std::string_view text);

/// Reads the extent in order. Every piece but the last has an even size, as Fletcher32 needs.
void for_each_piece(const Extent& extent, const std::function<void(ByteView)>& visit);

/// The path made absolute, for use after the program may have changed its working folder.
Path pinned(const Path& path);

/// The whole of a file, opened read-only.
Extent extent_of_file(const Path& path);

/// The same bytes, with small reads served from up to 8 MiB of cached pages. A system call costs a
/// third as much as inflating one of a loom's chunks, and a page holds ten of them.
Extent with_page_cache(const Extent& file);

/// An open file descriptor. Errors do not name the file: callers know what the user calls it.
class File : public ByteSource {
 public:
  File(const Path& path, int flags, mode_t mode = 0666);
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  void read(std::uint64_t offset, ByteSpan out) const override;
  void write(std::uint64_t offset, ByteView bytes) const;
  std::uint64_t size() const;
  void sync() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// As those of File, for a descriptor that another library owns.
void read_at(int descriptor, std::uint64_t offset, ByteSpan out);
void write_at(int descriptor, std::uint64_t offset, ByteView bytes);

/// Asks the kernel to begin writing a file out, so that the final sync has little left to wait for.
void start_writeback(int descriptor);

/// Thousands of smaller files are quicker to write out together, and to remove if the work stops.
inline constexpr std::size_t kWorthWriteback = 32 * kKiB;

}  // namespace adata
