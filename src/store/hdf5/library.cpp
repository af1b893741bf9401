#include "store/hdf5/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "adata/bytes.hpp"
#include "core/text.hpp"
#include "runtime/process.hpp"
#include "store/hdf5/filters.hpp"
#include "store/hdf5/hdf5.hpp"

namespace adata::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

int locks_held = 0;

struct Cause {
  /// Those of the innermost frame.
  std::pair<hid_t, hid_t> codes;
  std::string description;
  int error_number = 0;
  /// Every frame's description, in lower case.
  std::string story;

  bool tells_of(std::initializer_list<std::string_view> phrases) const {
    return std::ranges::any_of(
        phrases, [&](std::string_view phrase) { return story.find(phrase) != std::string::npos; });
  }
};

herr_t note_cause(unsigned depth, const H5E_error2_t* frame, void* found) {
  constexpr std::string_view kErrno = "errno = ";
  Cause& cause = *static_cast<Cause*>(found);
  const std::string description = frame->desc != nullptr ? frame->desc : "";
  if (depth == 0) cause.codes = {frame->maj_num, frame->min_num};
  if (cause.description.empty()) cause.description = description;
  cause.story += lower_case(description) + "\n";
  // HDF5 passes a system call's errno on only inside its text.
  const std::size_t at = description.rfind(kErrno);
  if (at != std::string::npos && cause.error_number == 0) {
    cause.error_number =
        static_cast<int>(std::strtol(&description[at + kErrno.size()], nullptr, 10));
  }
  return 0;
}

Cause last_cause() {
  Cause cause;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &cause);
  return cause;
}

}  // namespace

Lock::Lock() : lock_(library_mutex()) {
  if (locks_held++ > 0) return;
  [[maybe_unused]] static const bool taken_over = process_owner() != nullptr && [] {
    H5dont_atexit();
    install_filters();
    return true;
  }();
  if (H5Eget_auto2(H5E_DEFAULT, &error_handler_, &handlers_data_) >= 0)
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() {
  if (--locks_held > 0) return;
  take_back_filters();
  if (error_handler_ != nullptr) H5Eset_auto2(H5E_DEFAULT, error_handler_, handlers_data_);
}

bool failed_with(hid_t major_code, hid_t minor_code) {
  return last_cause().codes == std::pair(major_code, minor_code);
}

Error last_failure(Action action) {
  constexpr std::array kFailures{"cannot open", "cannot read", "cannot write"};
  const char* failure = kFailures.at(static_cast<std::size_t>(action));
  const Cause cause = last_cause();
  H5Eclear2(H5E_DEFAULT);
  if (cause.error_number == EWOULDBLOCK) {
    return Error(Code::Locked, "another program has it open for writing", "Close it there first");
  }
  if (cause.error_number != 0) return system_failure(failure, cause.error_number);
  // HDF5's codes do not tell the next two from damage. Were it to reword them, they would still be
  // refused.
  if (cause.tells_of({"already open for write"})) {
    return Error(Code::Locked, "it is marked as open in a program that writes to it",
                 "Close it there first; if that program has ended, run h5clear -s on the file");
  }
  // HDF5 says these of a header whose checksum, if it has one, was right.
  if (cause.tells_of({"bad version number for", "bad superblock version", "unknown datatype class",
                      "unknown chunk index type", "fail if unknown"})) {
    return Error(
        Code::Unsupported,
        fmt::format("needs a newer HDF5 library than this adata's {}", hdf5_version()),
        "Write it again with h5py's libver='v110' or older, or build adata with a newer HDF5");
  }
  const std::string problem =
      fmt::format("{}: {}", failure, cause.description.substr(0, cause.description.find(':')));
  return action == Action::Write ? Error(Code::System, problem) : damaged(problem);
}

Handle::~Handle() {
  if (id_ < 0) return;
  const Lock lock;
  if (H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

void Handle::close() {
  const Lock lock;
  checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), Action::Write);
}

std::vector<hsize_t> to_sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

Handle make_space(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), to_sizes(shape).data(), nullptr));
}

Handle select_box(hid_t dataset, const Box& box) {
  Handle space(H5Dget_space(dataset));
  if (!box.start.empty()) {
    checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, to_sizes(box.start).data(), nullptr,
                                to_sizes(box.count).data(), nullptr));
  }
  return space;
}

std::uint64_t header_address(hid_t object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info;
  haddr_t address = 0;
  checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
  checked(H5VLnative_token_to_addr(object, info.token, &address));
  return address;
#else
  H5O_info_t info;
  checked(H5Oget_info2(object, &info, H5O_INFO_BASIC));
  return info.addr;
#endif
}

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The cache counts chunk index nodes at their size on disk, a seventh of their size in memory,
  // so left to grow it takes hundreds of megabytes.
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  checked(H5Pget_mdc_config(access, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = 3 * kMiB;
  checked(H5Pset_mdc_config(access, &cache));
  return access;
}

}  // namespace adata::hdf5
