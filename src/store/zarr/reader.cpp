#include <algorithm>

#include "adata/views.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "model/array_json.hpp"
#include "store/chunks/stored_array.hpp"
#include "store/zarr/chunk_files.hpp"
#include "store/zarr/text_chunks.hpp"
#include "store/zarr/zarr.hpp"

namespace adata {
namespace zarr {
namespace {

struct OpenStore {
  std::shared_ptr<const KeyStore> keys;
  int version;
  std::shared_ptr<Task> task;
  VisitCount visits;

  /// Null if there is no such key.
  Json read_json(const std::string& key) const {
    constexpr std::uint64_t kLargestMetadata = 256 * kMiB;
    const auto file = keys->get(key, KeyStore::Access::Whole);
    if (!file) return nullptr;
    if (file->size > kLargestMetadata) throw damaged("has metadata past the limit of 256 MiB");
    return parse_json(as_text(file->read_all()));
  }

  bool has_node(const std::string& path) const {
    if (version == 3) return keys->contains(join_path(path, "zarr.json"));
    return keys->contains(join_path(path, ".zarray")) || keys->contains(join_path(path, ".zgroup"));
  }
};

Shape in_order(const Shape& shape, const std::vector<std::size_t>& order) {
  Shape reordered;
  for (const std::size_t axis : order) reordered.push_back(shape[axis]);
  return reordered;
}

class ZarrNode : public Node {
 public:
  ZarrNode(std::shared_ptr<OpenStore> store, const Origin& origin)
      : Node(origin), store_(std::move(store)) {
    check_depth(origin);
    store_->visits.add(*store_->task);
    if (store_->version == 3) {
      metadata_ = store_->read_json(join_path(path(), "zarr.json"));
      attributes_ = member_of(metadata_, "attributes");
      is_group_ = member_of(metadata_, "node_type") == "group";
    } else {
      metadata_ = store_->read_json(join_path(path(), ".zarray"));
      attributes_ = store_->read_json(join_path(path(), ".zattrs"));
      is_group_ = metadata_.is_null();
    }
    if (!attributes_.is_null() && !attributes_.is_object())
      throw damaged("its attributes are not a JSON object");
  }

  bool is_group() const override { return is_group_; }

  std::vector<std::string> child_names() const override {
    if (!is_group_) return {};
    return within(origin(), [&] {
      std::vector<std::string> names = store_->keys->list(path());
      std::erase_if(names, [&](const std::string& name) {
        if (has_child(name)) return false;
        // Hidden files are the metadata of version 2, and the litter of file managers.
        if (!name.empty() && !name.starts_with('.') && name != "zarr.json")
          store_->task->summary().left_out(Code::NotRead, join_path(path(), name),
                                           "it lies in the store, but is no Zarr group or array");
        return true;
      });
      return names;
    });
  }

  NodePtr child(const std::string& name) const override {
    const Origin child_origin{origin().file, join_path(path(), name)};
    return within(child_origin, [&] {
      return is_group_ && has_child(name) ? std::make_shared<ZarrNode>(store_, child_origin)
                                          : nullptr;
    });
  }

  std::vector<std::string> attribute_names() const override {
    std::vector<std::string> names;
    for (const auto& item : attributes_.items()) names.push_back(item.key());
    return names;
  }

  Stored attribute(const std::string& name) const override {
    const Json& value = member_of(attributes_, name);
    if (value.is_null()) return {};
    const ArrayPtr array = array_from_json(value);
    if (!array) throw Unsupported(origin(), "is nested JSON, which HDF5 attributes cannot hold");
    return {Stored::Kind::Simple, array->shape(), {{"", array}}};
  }

  Stored content() const override {
    return within(origin(),
                  [&] { return describe_array(parse_array_metadata(metadata_, store_->version)); });
  }

 private:
  /// Names come from metadata too, and must not lead out of the store.
  bool has_child(const std::string& name) const {
    constexpr std::size_t kLongestName = 255;
    return !name.empty() && name != "." && name != ".." && name.size() <= kLongestName &&
           name.find_first_of(std::string_view("/\0", 2)) == std::string::npos &&
           store_->has_node(join_path(path(), name));
  }

  /// Chunks in another order of axes are read as an array with its axes in that order, and turned.
  Stored describe_array(const ArrayMetadata& metadata) const {
    const std::vector<std::size_t>& order = metadata.axis_order;
    std::vector<std::size_t> back(order.size());
    for (std::size_t axis = 0; axis < order.size(); ++axis) back[order[axis]] = axis;

    ChunkLayout layout = metadata.layout;
    layout.shape = in_order(layout.shape, order);
    layout.chunk = in_order(layout.chunk, order);
    ChunkLocator locate = [back, find = locate_chunks(store_->keys, path(), metadata)](
                              const Shape& at) { return find(in_order(at, back)); };
    Task& task = *store_->task;
    Stored stored{Stored::Kind::Simple};
    if (metadata.fields.empty()) {
      stored.fields.push_back(
          {"", text_array(layout, std::move(locate), metadata.text_fill, origin(), task)});
    } else {
      stored = stored_content(std::make_shared<ChunkedItems>(layout, std::move(locate), task),
                              metadata.fields, metadata.kind, origin(), task);
    }
    stored.shape = metadata.layout.shape;
    stored.storage = describe_storage(metadata.layout.chunk, layout.codecs);
    if (metadata.sharding) stored.storage += ", shards " + describe(metadata.sharding->shape);
    for (StoredField& field : stored.fields) field.array = permuted(field.array, back);
    return stored;
  }

  std::shared_ptr<OpenStore> store_;
  Json metadata_;
  Json attributes_;
  bool is_group_;
};

std::shared_ptr<const KeyStore> open_keys(const Path& path, Task& task) {
  constexpr std::string_view kZipSignature = "PK\3\4";
  if (std::filesystem::is_directory(path)) return open_folder(path);
  if (!std::filesystem::is_regular_file(path)) return nullptr;
  const Extent file = extent_of_file(path);
  const bool zipped = file.size >= kZipSignature.size() &&
                      as_text(file.part(0, kZipSignature.size()).read_all()) == kZipSignature;
  return zipped ? open_zip(path, task) : nullptr;
}

/// 0 if the keys are not a Zarr group's.
int version_of(const KeyStore* keys) {
  if (keys == nullptr) return 0;
  return keys->contains("zarr.json") ? 3 : keys->contains(".zgroup") ? 2 : 0;
}

}  // namespace
}  // namespace zarr

bool is_zarr(const Path& path, Task& task) {
  return zarr::version_of(zarr::open_keys(path, task).get()) != 0;
}

void check_consolidated_metadata(const Path& path, Task& task) {
  auto keys = zarr::open_keys(path, task);
  const int version = zarr::version_of(keys.get());
  const zarr::OpenStore store{std::move(keys), version, task.kept()};
  const Json root = store.read_json(version == 3 ? "zarr.json" : ".zmetadata");
  for (const auto& entry :
       member_of(version == 3 ? member_of(root, "consolidated_metadata") : root, "metadata")
           .items()) {
    const Path key = version == 3 ? entry.key() + "/zarr.json" : entry.key();
    if (key.filename() == ".zattrs" || key.is_absolute() || std::ranges::count(key, "..") > 0)
      continue;
    const Json actual = store.read_json(key);
    const auto is_stale = [&](const char* field) {
      return member_of(actual, field) != member_of(entry.value(), field);
    };
    if (actual.is_null() || is_stale("shape") || is_stale("chunks") || is_stale("dtype") ||
        (member_of(actual, "data_type").is_string() && is_stale("data_type"))) {
      task.summary().error(Code::Encoding, key.parent_path(),
                           actual.is_null()
                               ? "is in the consolidated metadata, but not in the store"
                               : "differs from the consolidated metadata, which anndata trusts");
    }
  }
}

OpenedZarr open_zarr(const Path& path, Task& task) {
  const Origin origin{path.string(), {}};
  return within(origin, [&] {
    auto keys = zarr::open_keys(path, task);
    const int version = zarr::version_of(keys.get());
    if (version == 0)
      throw Error(Code::WrongFormat, "is not a Zarr group",
                  "Give the folder or zip with zarr.json or .zgroup");
    auto store =
        std::make_shared<zarr::OpenStore>(zarr::OpenStore{std::move(keys), version, task.kept()});
    return OpenedZarr{std::make_shared<zarr::ZarrNode>(std::move(store), origin), version};
  });
}

}  // namespace adata
