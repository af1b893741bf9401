#pragma once

#include <hdf5.h>

#include <mutex>
#include <string_view>
#include <utility>

#include "adata/error.hpp"
#include "adata/shape.hpp"

// The HDF5 C library, made safe to call: one lock, owned handles, and errors as exceptions.
namespace adata::hdf5 {

/// Hold one around every call into HDF5. It is recursive, and sets the library up on first use.
class Lock {
 public:
  Lock();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Turns HDF5's error stack into one Error; `action` reads like "cannot open".
Error last_failure(std::string_view action);

template <class Status>
Status checked(Status status, std::string_view action = "cannot read") {
  if (status < 0) throw last_failure(action);
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id, std::string_view action = "cannot read") : id_(checked(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  // NOLINTNEXTLINE(google-explicit-constructor): handles are passed straight to the C API.
  operator hid_t() const { return id_; }

  /// Closes now, for objects whose closing writes and so can fail.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

std::vector<hsize_t> to_sizes(const Shape& shape);

/// A scalar dataspace if the shape is empty.
Handle make_space(const Shape& shape);

/// A dataset's dataspace with `box` selected.
Handle select_box(hid_t dataset, const Box& box);

/// File access with a small metadata cache.
Handle file_access();

}  // namespace adata::hdf5
