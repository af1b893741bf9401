#include "adata/store/hdf5/input_file.hpp"

#include "adata/base/page_cache.hpp"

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

}  // namespace

InputFile::InputFile(const Path& path, Context& context)
    : bytes_(with_page_cache(extent_of_file(path))), context_(context) {
  const Lock lock;
  const Handle access = file_access();
  // Locks keep us from reading a file that is being written, but many cluster disks have none.
  checked(H5Pset_file_locking(access, true, true));
  file_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "cannot open");
  link_access_ = Handle(H5Pcreate(H5P_LINK_ACCESS));
  checked(H5Pset_elink_cb(link_access_, refuse_external_link, nullptr));
  usual_addresses_ = addresses_are_usual(file_);
}

Handle InputFile::open(const std::string& address) const {
  return Handle(H5Oopen(file_, address.c_str(), link_access_), "cannot open");
}

}  // namespace adata::hdf5
