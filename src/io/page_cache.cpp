#include "io/page_cache.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

namespace adata {
namespace {

std::atomic<std::uint64_t> files_seen = 0;

/// All files share the pages, so that memory does not grow with their number.
class PageCache : public ByteSource {
 public:
  explicit PageCache(Extent file) : file_(std::move(file)), id_(++files_seen) {}

  void read(std::uint64_t offset, ByteSpan out) const override {
    if (out.size() > kPageSize / 2) return file_.read(offset, out);
    while (!out.empty()) {
      const std::size_t size = std::min(out.size(), kPageSize - offset % kPageSize);
      read_within_page(offset, out.first(size));
      offset += size;
      out = out.subspan(size);
    }
  }

 private:
  static constexpr std::size_t kPageSize = 4 * kKiB;
  static constexpr int kSetBits = 9;

  /// A file, counted from 1, and a page of it.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Page {
    Key key;
    Bytes bytes;
  };
  struct Set {
    std::mutex mutex;
    /// The most recently used first.
    std::array<Page, 4> pages;
  };

  void read_within_page(std::uint64_t offset, ByteSpan out) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const std::uint64_t number = offset / kPageSize;
    const Key key{id_, number};
    static std::array<Set, 1 << kSetBits> sets;
    Set& set = sets[(number + (id_ << 32)) * kGoldenRatio >> (64 - kSetBits)];
    const std::scoped_lock lock(set.mutex);
    auto* found = std::ranges::find(set.pages.begin(), set.pages.end() - 1, key, &Page::key);
    std::rotate(set.pages.begin(), found, found + 1);

    Page& page = set.pages.front();
    if (page.key != key) {
      page.key = {};
      page.bytes.resize(std::min(kPageSize, file_.size - number * kPageSize));
      file_.read(number * kPageSize, page.bytes);
      page.key = key;
    }
    copy_bytes(ByteView(page.bytes).subspan(offset % kPageSize, out.size()), out.data());
  }

  Extent file_;
  std::uint64_t id_;
};

}  // namespace

Extent with_page_cache(const Extent& file) {
  return {std::make_shared<PageCache>(file), 0, file.size};
}

}  // namespace adata
