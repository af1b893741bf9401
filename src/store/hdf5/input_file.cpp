#include "adata/store/hdf5/input_file.hpp"

#include "adata/base/page_cache.hpp"
#include "adata/store/hdf5/reading_state.hpp"

namespace adata {
namespace {

Hdf5Reading current_reading;
thread_local int reads_of_this_thread = 0;

}  // namespace

Hdf5Reading& hdf5_reading() { return current_reading; }
bool is_reading_hdf5() { return reads_of_this_thread > 0; }

}  // namespace adata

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
  hsize_t user_block = 0;
  checked(H5Pget_sizes(creation, &address_size, &length_size));
  checked(H5Pget_userblock(creation, &user_block));
  return address_size == 8 && length_size == 8 && user_block == 0;
}

Handle open_read_only(const Path& path) {
  const Handle access = file_access();
  // Locks keep us from reading a file that is being written, but many cluster disks have none.
  checked(H5Pset_file_locking(access, true, true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "cannot open");
}

}  // namespace

InputFile::InputFile(const Path& path, Context& context)
    : printable_name_(printable(path.string())),
      bytes_(with_page_cache(extent_of_file(path))),
      file_(path,
            [](const Path& own) { return std::make_shared<Open>(Open{open_read_only(own)}); }),
      context_(context) {
  const ReadLock lock(*this);
  link_access_ = Handle(H5Pcreate(H5P_LINK_ACCESS));
  checked(H5Pset_elink_cb(link_access_, refuse_external_link, nullptr));
  usual_addresses_ = addresses_are_usual(file_.get()->file);
}

ReadLock::ReadLock(const InputFile& file)
    : outer_file_(current_reading.file.exchange(file.printable_name_.c_str())) {
  current_reading.seconds = 0;
  ++reads_of_this_thread;
}

ReadLock::~ReadLock() {
  --reads_of_this_thread;
  current_reading.file = outer_file_;
}

Handle InputFile::open(const std::string& address) const {
  return Handle(H5Oopen(file_.get()->file, address.c_str(), link_access_), "cannot open");
}

hid_t InputFile::kept_open(const std::string& address) const {
  std::map<std::string, Handle>& objects = file_.get()->objects;
  if (!objects.contains(address)) objects.emplace(address, open(address));
  return objects.at(address);
}

}  // namespace adata::hdf5
