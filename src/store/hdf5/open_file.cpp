#include "store/hdf5/open_file.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "core/text.hpp"
#include "runtime/process.hpp"

namespace adata::hdf5 {
namespace {

herr_t refuse_external_link(const char* /*parent_file*/, const char* /*parent_group*/,
                            const char* /*file*/, const char* /*object*/, unsigned* /*flags*/,
                            hid_t /*access*/, void* /*data*/) {
  return -1;
}

bool addresses_are_usual(hid_t file) {
  const Handle creation(H5Fget_create_plist(file));
  std::size_t address_size = 0;
  std::size_t length_size = 0;
  checked(H5Pget_sizes(creation, &address_size, &length_size));
  return address_size == 8 && length_size == 8;
}

std::uint64_t user_block_size(hid_t file) {
  hsize_t size = 0;
  checked(H5Pget_userblock(Handle(H5Fget_create_plist(file)), &size));
  return size;
}

/// File systems without locks fail with various errors, of which HDF5 forgives only ENOSYS.
bool has_locks(const Path& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  return ::flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
}

/// The lock keeps us from reading a file that is being written, but many cluster disks have none.
Handle open_read_only(const Path& path) {
  const Handle access = file_access();
  checked(H5Pset_file_locking(access, has_locks(path), true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), Action::Open);
}

}  // namespace

OpenFile::OpenFile(const Path& path, Task& task)
    : printable_name_(printable(path.string())),
      bytes_(with_page_cache(extent_of_file(path))),
      file_(path,
            [](const Path& own) { return std::make_shared<Open>(Open{open_read_only(own)}); }),
      task_(task.kept()) {
  const ReadLock lock(*this);
  link_access_ = Handle(H5Pcreate(H5P_LINK_ACCESS));
  checked(H5Pset_elink_cb(link_access_, refuse_external_link, nullptr));
  usual_addresses_ = addresses_are_usual(file_.get()->file);
  base_ = user_block_size(file_.get()->file);
  bytes_ = bytes_.part(base_, bytes_.size - base_);
}

Handle OpenFile::open(const std::string& address) const {
  return Handle(H5Oopen(file_.get()->file, address.c_str(), link_access_), Action::Open);
}

hid_t OpenFile::kept_open(const std::string& address) const {
  std::map<std::string, Handle>& objects = file_.get()->objects;
  if (!objects.contains(address)) objects.emplace(address, open(address));
  return objects.at(address);
}

ArrayPtr OpenFile::same_as_before(hid_t dataset, const ArrayPtr& array) const {
  std::weak_ptr<const Array>& known = matrices_[header_address(dataset)];
  if (ArrayPtr earlier = known.lock()) return earlier;
  known = array;
  return array;
}

ReadLock::ReadLock(const OpenFile& file) {
  if (ProcessObserver* owner = process_owner()) owner->hdf5_read_begins(file.printable_name_);
}

ReadLock::~ReadLock() {
  if (ProcessObserver* owner = process_owner()) owner->hdf5_read_ends();
}

}  // namespace adata::hdf5
