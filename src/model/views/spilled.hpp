#pragma once

#include <mutex>

#include "adata/array.hpp"
#include "adata/task.hpp"
#include "core/file.hpp"

namespace adata {

/// A value made by whichever thread needs it first. If making it throws, the next one tries again.
template <class T>
class Once {
 public:
  template <class Make>
  const T& get(Make make) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = make();
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

/// Numbers of rank 1 or more that lie row-major and unencoded in `bytes`.
ArrayPtr array_in(Extent bytes, DType dtype, Shape shape);

/// The same array, read once when it is first needed, after which any of its rows is cheap. It
/// goes to scratch space, unless it is small or is text of more than one axis.
ArrayPtr spilled(const ArrayPtr& array, Task& task);

}  // namespace adata
