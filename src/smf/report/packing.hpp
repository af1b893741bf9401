#pragma once

#include "adata/bytes.hpp"
#include "adata/shape.hpp"
#include "core/json.hpp"

// The compact forms in which the page holds long lists. page/lib/unpack.ts undoes them.
namespace adata::smf::figures {

/// Deflated, and in Base64.
std::string packed(std::string_view bytes);

/// Whole numbers in groups of seven bits, with the sign in the lowest bit.
class Numbers {
 public:
  void add(Index number);
  void add(const Numbers& more) { bytes_ += more.bytes_; }
  Json describe() const { return packed(bytes_); }

 private:
  std::string bytes_;
};

/// A list as the values and lengths of its runs, which deflate better apart.
class Runs {
 public:
  Runs() = default;
  template <class T>
  explicit Runs(const std::vector<T>& list) {
    for (auto at = list.begin(); at != list.end();) {
      const auto end = std::find_if(at, list.end(), [&](T value) { return value != *at; });
      values_.add(static_cast<Index>(*at));
      lengths_.add(end - at);
      at = end;
    }
  }

  void add(const Runs& more) {
    values_.add(more.values_);
    lengths_.add(more.lengths_);
  }
  Json describe() const {
    return {{"values", values_.describe()}, {"lengths", lengths_.describe()}};
  }

 private:
  Numbers values_;
  Numbers lengths_;
};

}  // namespace adata::smf::figures
