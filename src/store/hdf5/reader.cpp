#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "adata/views.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "store/chunks/stored_array.hpp"
#include "store/hdf5/dataset_content.hpp"
#include "store/hdf5/hdf5.hpp"
#include "store/hdf5/types.hpp"

namespace adata {
namespace hdf5 {
namespace {

/// Stored names by the valid UTF-8 that stands for them.
using StoredNames = std::map<std::string, std::string>;

template <class Info>
herr_t collect_name(hid_t /*parent*/, const char* stored, const Info* /*info*/, void* names) {
  std::string name = stored;
  escape_invalid_utf8(name);
  static_cast<StoredNames*>(names)->emplace(name, stored);
  return 0;
}

std::vector<std::string> keys_of(const StoredNames& names) {
  std::vector<std::string> keys;
  for (const auto& entry : names) keys.push_back(entry.first);
  return keys;
}

Stored referenced_path(hid_t attribute) {
  hobj_ref_t reference{};
  checked(H5Aread(attribute, H5T_STD_REF_OBJ, &reference));
  std::string path(checked(H5Rget_name(attribute, H5R_OBJECT, &reference, nullptr, 0)), '\0');
  checked(H5Rget_name(attribute, H5R_OBJECT, &reference, path.data(), path.size() + 1));
  return {Stored::Kind::Simple, {}, {{"", text_scalar(path)}}};
}

class Hdf5Node : public Node {
 public:
  Hdf5Node(std::shared_ptr<const OpenFile> file, std::string address, Handle object,
           const Origin& origin)
      : Node(origin),
        file_(std::move(file)),
        address_(std::move(address)),
        object_(std::move(object)) {
    check_depth(origin);
    file_->count_visit();
    const ReadLock lock(*file_);
    kind_ = H5Iget_type(object_);
    if (kind_ == H5I_GROUP) {
      checked(H5Literate(object_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5L_info_t>,
                         &children_));
    }
    checked(H5Aiterate2(object_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5A_info_t>,
                        &attributes_));
  }

  bool is_group() const override { return kind_ == H5I_GROUP; }
  std::vector<std::string> child_names() const override { return keys_of(children_); }
  std::vector<std::string> attribute_names() const override { return keys_of(attributes_); }

  NodePtr child(const std::string& name) const override {
    const auto stored = children_.find(name);
    if (stored == children_.end()) return nullptr;
    const Origin child_origin{origin().file, join_path(path(), name)};
    if (last_child_ && last_child_->path() == child_origin.element) return last_child_;
    return last_child_ = within(child_origin, [&] {
             return std::make_shared<Hdf5Node>(file_, address_ + "/" + stored->second,
                                               open_member(stored->second), child_origin);
           });
  }

  Stored attribute(const std::string& name) const override {
    const auto stored = attributes_.find(name);
    if (stored == attributes_.end()) return {};
    if (const auto known = attributes_read_.find(name); known != attributes_read_.end())
      return known->second;
    return attributes_read_[name] =
               within(origin(), [&] { return read_attribute(stored->second); });
  }

  Stored content() const override {
    return within(origin(), [&] {
      if (kind_ != H5I_DATASET) throw Unsupported("is a named HDF5 type, which holds no values");
      const ReadLock lock(*file_);
      Stored stored = dataset_content(file_, address_, object_, origin());
      if (stored.kind == Stored::Kind::Simple && stored.shape.size() == 2)
        stored.fields[0].array = file_->same_as_before(object_, stored.fields[0].array);
      return stored;
    });
  }

 private:
  Handle open_member(const std::string& name) const {
    const ReadLock lock(*file_);
    H5L_info_t link;
    checked(H5Lget_info(object_, name.c_str(), &link, file_->link_access()));
    if (link.type != H5L_TYPE_HARD && link.type != H5L_TYPE_SOFT) {
      throw Unsupported("is a link to another file, and those are never followed",
                        "Copy its target into this file");
    }
    if (link.type == H5L_TYPE_SOFT &&
        H5Oexists_by_name(object_, name.c_str(), file_->link_access()) <= 0)
      throw BrokenLink("is a link to nothing in this file", "Mend or remove the link");
    return Handle(H5Oopen(object_, name.c_str(), file_->link_access()), Action::Open);
  }

  Stored read_attribute(const std::string& name) const {
    const ReadLock lock(*file_);
    const Handle attribute(H5Aopen(object_, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const auto shape = shape_of_space(Handle(H5Aget_space(attribute)));
    if (!shape) return {};
    if (volume(*shape) == 1 && H5Tequal(type, H5T_STD_REF_OBJ) > 0)
      return referenced_path(attribute);
    if (static_cast<std::uint64_t>(volume(*shape)) > file_->bytes().size / H5Tget_size(type)) {
      throw damaged("has an attribute larger than the file");
    }

    const StoredType stored_type = analyse_type(type);
    Stored stored{stored_type.kind, *shape, {}};
    for (const Leaf& leaf : stored_type.leaves) {
      Values values = read_leaf(leaf, volume(*shape), [&](hid_t memory_type, void* out) {
        return H5Aread(attribute, memory_type, out);
      });
      ensure_utf8(values, {origin().file, join_path(path(), name)}, file_->task().summary());
      stored.fields.push_back(
          {leaf.field.name, in_memory(std::move(values), with_inner_axes(*shape, leaf.field.inner)),
           leaf.field.labels});
    }
    return stored;
  }

  std::shared_ptr<const OpenFile> file_;
  std::string address_;
  Handle object_;
  H5I_type_t kind_;
  StoredNames children_;
  StoredNames attributes_;
  mutable std::map<std::string, Stored> attributes_read_;
  /// Readers often ask for the same member twice in a row.
  mutable NodePtr last_child_;
};

}  // namespace
}  // namespace hdf5

bool is_hdf5(const Path& path) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  constexpr std::uint64_t kLeastUserBlock = 512;
  if (!std::filesystem::is_regular_file(path)) return false;
  const Extent file = extent_of_file(path);
  for (std::uint64_t at = 0; at + kSignature.size() <= file.size;
       at = std::max(2 * at, kLeastUserBlock)) {
    if (as_text(file.part(at, kSignature.size()).read_all()) == kSignature) return true;
  }
  return false;
}

std::string hdf5_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

NodePtr open_hdf5(const Path& path, Task& task) {
  const Origin origin{path.string(), {}};
  task.inputs().add(path);
  return within(origin, [&] {
    const auto file = std::make_shared<hdf5::OpenFile>(path, task);
    const hdf5::ReadLock lock(*file);
    return std::make_shared<hdf5::Hdf5Node>(file, "/", file->open("/"), origin);
  });
}

}  // namespace adata
