#include "store/hdf5/new_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/file.hpp"
#include "store/hdf5/chunk_tree.hpp"
#include "store/hdf5/types.hpp"

namespace adata::hdf5 {
namespace {

constexpr std::uint64_t kUserBlockSize = 512;

/// Creation properties without timestamps, so that equal content gives equal bytes.
Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle utf8_names(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

}  // namespace

NewFile::NewFile(const Path& path, Task& task, std::string_view heading)
    : path_(path),
      base_(heading.empty() ? 0 : kUserBlockSize),
      link_naming_(utf8_names(H5P_LINK_CREATE)),
      attribute_naming_(utf8_names(H5P_ATTRIBUTE_CREATE)),
      group_creation_(timeless(H5P_GROUP_CREATE)),
      plain_storage_(timeless(H5P_DATASET_CREATE)),
      dataset_access_(H5Pcreate(H5P_DATASET_ACCESS)),
      small_transfer_(H5Pcreate(H5P_DATASET_XFER)),
      writes_(task) {
  checked(H5Pset_buffer(small_transfer_, 4 * kKiB, nullptr, nullptr));
  checked(H5Pset_chunk_cache(dataset_access_, 0, 0, 1));  // Only whole chunks are written.
  const Handle access = file_access();
  checked(H5Pset_fapl_sec2(access));
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  checked(H5Pset_file_locking(access, false, true));  // No one else knows of the file yet.
  const Handle creation = timeless(H5P_FILE_CREATE);
  require(heading.size() <= base_, "a heading that fits the user block");
  checked(H5Pset_userblock(creation, base_));
  file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, creation, access), Action::Write);
  void* descriptor = nullptr;
  checked(H5Fget_vfd_handle(file_, H5P_DEFAULT, &descriptor), Action::Write);
  descriptor_ = *static_cast<int*>(descriptor);
  if (base_ > 0) write_at(descriptor_, 0, text_bytes(heading));
}

Handle NewFile::create_group(const std::string& path) const {
  const Lock lock;
  return Handle(H5Gcreate2(file_, path.c_str(), link_naming_, group_creation_, H5P_DEFAULT),
                Action::Write);
}

Handle NewFile::create_dataset(const std::string& path, hid_t type, hid_t space,
                               hid_t creation) const {
  return Handle(
      H5Dcreate2(file_, path.c_str(), type, space, link_naming_, creation, dataset_access_),
      Action::Write);
}

void NewFile::create_link(const std::string& object, const std::string& path) const {
  const Lock lock;
  checked(H5Lcreate_hard(file_, object.c_str(), file_, path.c_str(), link_naming_, H5P_DEFAULT),
          Action::Write);
}

void NewFile::write_attributes(hid_t object, const Attributes& attributes, bool pads_text) {
  for (const auto& [name, array] : attributes) {
    Values values = array->read_all();
    std::size_t width = 0;
    if (pads_text && values.dtype() == DType::String) {
      width = 1;
      for (const std::string& text : values.strings()) width = std::max(width, text.size());
      values = padded_to(width, values);
    }
    const Lock lock;
    const Handle stored =
        width > 0 ? padded_text_type(width) : Handle::sharing(type(array->dtype()));
    const Handle space = make_space(array->shape());
    Handle attribute(
        H5Acreate2(object, name.c_str(), stored, space, attribute_naming_, H5P_DEFAULT),
        Action::Write);
    if (values.size() > 0)
      checked(H5Awrite(attribute, stored, MemoryImage(values).bytes().data()), Action::Write);
    attribute.close();
  }
}

hid_t NewFile::type(DType dtype) {
  const auto known = types_.find(dtype);
  return known != types_.end() ? known->second
                               : types_.emplace(dtype, type_for(dtype)).first->second;
}

std::uint64_t NewFile::reserve(std::size_t size) {
  for (; !released_.empty(); released_.erase(released_.begin())) {
    auto& [end, begin] = *released_.begin();
    if (end - begin >= size) return std::exchange(begin, begin + size);
  }
  const Lock lock;
  haddr_t end = 0;
  checked(H5Fincrement_filesize(file_, size), Action::Write);
  checked(H5Fget_eoa(file_, &end), Action::Write);
  return end - base_ - size;
}

void NewFile::release(std::uint64_t address, std::size_t size) {
  finish_writes();
  std::uint64_t begin = address;
  if (const auto before = released_.extract(address)) begin = before.mapped();
  const auto after = released_.upper_bound(address);
  const bool joins = after != released_.end() && after->second == address + size;
  released_[joins ? after->first : address + size] = begin;
}

std::uint64_t NewFile::append(Bytes bytes) {
  const std::uint64_t address = reserve(bytes.size());
  write(address, std::move(bytes));
  return address;
}

Bytes NewFile::read(std::uint64_t address, std::size_t size) const {
  Bytes bytes(size);
  read_at(descriptor_, base_ + address, bytes);
  return bytes;
}

std::uint64_t NewFile::chunk_address(std::uint64_t reported, ByteView chunk) const {
  if (base_ == 0) return reported;
  // Only newer releases of HDF5 count the user block in, so the bytes themselves must tell.
  const auto lies_at = [&](std::uint64_t address) {
    return base_ + address + chunk.size() <= std::filesystem::file_size(path_) &&
           std::ranges::equal(read(address, chunk.size()), chunk);
  };
  if (lies_at(reported)) return reported;
  if (reported >= base_ && lies_at(reported - base_)) return reported - base_;
  throw Error(Code::Internal, "a chunk is not where HDF5 says that it wrote it");
}

void NewFile::replace_tree_root(hid_t dataset, Bytes node) {
  tree_roots_[header_address(dataset)] = std::move(node);
}

void NewFile::write(std::uint64_t address, Bytes bytes) {
  // The disk starts writing while we still compute, so that the final sync is short.
  constexpr std::size_t kWritebackInterval = 2 * kMiB;
  waiting_ += bytes.size();
  const bool starts_writeback = waiting_ >= kWritebackInterval;
  if (starts_writeback) waiting_ = 0;
  writes_.submit([this, address, held = std::move(bytes), starts_writeback] {
    write_at(descriptor_, base_ + address, held);
    if (starts_writeback) start_writeback(descriptor_);
    return nullptr;
  });
}

void NewFile::close() {
  finish_writes();
  file_.close();
  if (tree_roots_.empty()) return;
  const auto file = std::make_shared<File>(path_, O_RDWR);
  const Extent bytes{file, base_, file->size() - base_};
  for (const auto& [header, node] : tree_roots_)
    file->write(base_ + tree_root(bytes, header).value(), node);
}

}  // namespace adata::hdf5
