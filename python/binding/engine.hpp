#pragma once

#include <unistd.h>

#include <memory>

#include "adata/error.hpp"
#include "python/binding/text.hpp"

// The rules for entering the library from Python.
namespace adata::python {

/// Hold one around all work of the library. It releases the GIL, since h5py may hold the HDF5 lock
/// while it waits for that. It also holds off a fork, whose child would inherit our locks as taken.
class InEngine {
 public:
  InEngine();
  InEngine(const InEngine&) = delete;
  InEngine& operator=(const InEngine&) = delete;
  ~InEngine();

 private:
  nb::gil_scoped_release released_;
};

template <class Work>
auto in_engine(Work work) {
  const InEngine entered;
  return work();
}

/// Makes `os.fork` wait until no thread is in the engine.
void guard_forks();

/// An object of the library that Python owns. A forked child never destroys one that it inherited,
/// as the threads and the scratch space behind it are its parent's.
template <class T>
class Owned {
 public:
  explicit Owned(std::shared_ptr<T> value) : value_(new std::shared_ptr<T>(std::move(value))) {}
  Owned(Owned&& other) noexcept
      : value_(std::exchange(other.value_, nullptr)), process_(other.process_) {}
  ~Owned() { reset(); }

  const std::shared_ptr<T>& shared() const {
    require(value_ != nullptr && process_ == ::getpid(), "an object that this process has open");
    return *value_;
  }
  T& operator*() const { return *shared(); }
  T* operator->() const { return shared().get(); }

  void reset() {
    const std::shared_ptr<T>* value = std::exchange(value_, nullptr);
    if (value != nullptr && process_ == ::getpid()) in_engine([value] { delete value; });
  }

 private:
  const std::shared_ptr<T>* value_;
  pid_t process_ = ::getpid();
};

}  // namespace adata::python
