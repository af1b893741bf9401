#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>

#include "adata/error.hpp"
#include "adata/shape.hpp"

// The HDF5 C library, made safe to call: one lock, owned handles, and errors as exceptions.
namespace adata::hdf5 {

/// Hold one around every call into HDF5. It is recursive. It keeps HDF5 from printing errors, and
/// the outermost puts back whatever was changed under it.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  H5E_auto2_t error_handler_ = nullptr;
  void* handlers_data_ = nullptr;
};

enum class Action { Open, Read, Write };

/// Turns HDF5's error stack into one Error.
Error last_failure(Action action);

/// Whether the last call failed first of all with these codes.
bool failed_with(hid_t major_code, hid_t minor_code);

template <class Status>
Status checked(Status status, Action action = Action::Read) {
  if (status < 0) throw last_failure(action);
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id, Action action = Action::Read) : id_(checked(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  /// A further owner of what another Handle owns.
  static Handle sharing(hid_t id) {
    checked(H5Iinc_ref(id));
    return Handle(id);
  }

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

std::uint64_t header_address(hid_t object);

/// File access with a small metadata cache.
Handle file_access();

}  // namespace adata::hdf5
