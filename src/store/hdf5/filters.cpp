#include "store/hdf5/filters.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/process.hpp"
#include "store/codec/compressors.hpp"
#include "store/hdf5/library.hpp"

namespace adata::hdf5 {
namespace {

/// HDF5's callback: replaces the buffer and returns its length, or 0 on failure.
template <Codec::Kind kKind>
std::size_t run_filter(unsigned flags, std::size_t /*parameter_count*/,
                       const unsigned* /*parameters*/, std::size_t length, std::size_t* capacity,
                       void** buffer) noexcept {
  try {
    const Codecs codecs{{kKind, 1}};
    const ByteView input(static_cast<const std::byte*>(*buffer), length);
    const bool reading = (flags & H5Z_FLAG_REVERSE) != 0;
    Decoder decoder;
    const Bytes encoded = reading ? Bytes() : encode(codecs, input);
    const ByteView output = reading ? decoder.decode(codecs, input) : ByteView(encoded);
    void* replacement = H5allocate_memory(output.size(), false);
    if (replacement == nullptr) return 0;
    copy_bytes(output, replacement);
    H5free_memory(std::exchange(*buffer, replacement));
    return *capacity = output.size();
  } catch (const std::exception&) {
    return 0;
  }
}

struct KnownFilter {
  H5Z_filter_t id;
  Codec::Kind kind;
  /// Null if it is built into HDF5.
  H5Z_func_t run = nullptr;
};

constexpr std::array<KnownFilter, 6> kFilters{{
    {H5Z_FILTER_DEFLATE, Codec::Kind::Zlib},
    {H5Z_FILTER_SHUFFLE, Codec::Kind::Shuffle},
    {H5Z_FILTER_FLETCHER32, Codec::Kind::Fletcher32},
    {32000, Codec::Kind::Lzf, run_filter<Codec::Kind::Lzf>},
    {32001, Codec::Kind::Blosc, run_filter<Codec::Kind::Blosc>},
    {32015, Codec::Kind::Zstd, run_filter<Codec::Kind::Zstd>},
}};

const KnownFilter& filter_for(Codec::Kind kind) {
  return *std::ranges::find(kFilters, kind, &KnownFilter::kind);
}

void register_filter(const KnownFilter& filter, std::string_view name) {
  const H5Z_class2_t entry{H5Z_CLASS_T_VERS, filter.id, 1,       1,
                           name.data(),      nullptr,   nullptr, filter.run};
  H5Zregister(&entry);
}

constexpr std::string_view kNameWhileLent = "adata's own";

/// It has no destructor, since a handle may still be closed while the program exits.
std::array<bool, kFilters.size()> lent_filters{};

/// The host program may have registered its filter over ours. HDF5 tells a filter's name only as
/// part of a pipeline, so one is made for the purpose.
bool is_still_ours(H5Z_filter_t id) {
  const hid_t pipeline = H5Pcreate(H5P_DATASET_CREATE);
  std::array<char, 64> name{};
  H5Pset_filter(pipeline, id, H5Z_FLAG_OPTIONAL, 0, nullptr);
  H5Pget_filter2(pipeline, 0, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
  H5Pclose(pipeline);
  return name.data() == kNameWhileLent;
}

/// A plugin from conda brings its own HDF5 and that its own curl, which fails to load beside the
/// system's older OpenSSL. With the system's curl loaded first, as a shared HDF5 does, it uses
/// that.
bool is_available(H5Z_filter_t id) {
  if (process_owner() != nullptr) ::dlopen("libcurl.so.4", RTLD_LAZY);
  return H5Zfilter_avail(id) > 0;
}

}  // namespace

void install_filters() {
  for (const KnownFilter& filter : kFilters) {
    if (filter.run != nullptr) register_filter(filter, name_of(filter.kind));
  }
}

bool lend_filters(const Codecs& codecs) {
  bool any_foreign = false;
  for (const Codec& codec : codecs) {
    const KnownFilter& filter = filter_for(codec.kind);
    bool& lent = lent_filters.at(&filter - kFilters.data());
    if (filter.run == nullptr || process_owner() != nullptr || lent) continue;
    if (H5Zfilter_avail(filter.id) > 0) {
      any_foreign = true;
    } else {
      register_filter(filter, kNameWhileLent);
      lent = true;
    }
  }
  return any_foreign;
}

void take_back_filters() noexcept {
  for (std::size_t i = 0; i < kFilters.size(); ++i) {
    const H5Z_filter_t id = kFilters[i].id;
    lent_filters[i] = lent_filters[i] && is_still_ours(id) && H5Zunregister(id) < 0;
  }
}

Filters filters_of(hid_t creation_properties, std::size_t item_size) {
  Codecs codecs;
  bool all_ours = true;
  const int count = checked(H5Pget_nfilters(creation_properties));
  for (int i = 0; i < count; ++i) {
    std::array<char, 64> name{};
    unsigned flags = 0;
    unsigned first_parameter = item_size;
    std::size_t parameters = 1;
    const H5Z_filter_t id =
        checked(H5Pget_filter2(creation_properties, i, &flags, &parameters, &first_parameter,
                               name.size(), name.data(), nullptr));
    const auto* known = std::ranges::find(kFilters, id, &KnownFilter::id);
    if (known != kFilters.end()) {
      codecs.push_back({known->kind, known->kind == Codec::Kind::Shuffle ? first_parameter
                                     : known->kind == Codec::Kind::Blosc ? item_size
                                                                         : 0});
    } else if (is_available(id)) {
      all_ours = false;
    } else {
      const std::string_view label = name.data();
      throw Error(Code::Unsupported,
                  fmt::format("uses the unknown HDF5 filter {} ({})", id,
                              label.empty() ? "unnamed" : label.substr(0, label.find(';'))),
                  "Set HDF5_PLUGIN_PATH to a folder with a build of that filter that loads on this "
                  "system, or save the file with gzip");
    }
  }
  return {codecs, all_ours};
}

void set_filters(hid_t creation_properties, const Codecs& codecs) {
  lend_filters(codecs);
  for (const Codec& codec : codecs) {
    if (codec.kind == Codec::Kind::Zlib) {
      checked(H5Pset_deflate(creation_properties, kDeflateLevel));
    } else {
      checked(H5Pset_filter(creation_properties, filter_for(codec.kind).id, H5Z_FLAG_OPTIONAL, 0,
                            nullptr));
    }
  }
}

}  // namespace adata::hdf5
