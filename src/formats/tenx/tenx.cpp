#include "formats/tenx/tenx.hpp"

namespace adata {
namespace {

constexpr std::array<FormatOption<ReadOptions>, 4> kTenxOptions{{
    kGeneNamesOption,
    {"genome", [](const ReadOptions& read) { return !read.tenx.genome.empty(); }},
    {"feature_type", [](const ReadOptions& read) { return !read.tenx.feature_types.empty(); }},
    {"make_unique", [](const ReadOptions& read) { return read.tenx.make_unique; }},
}};

}  // namespace

constexpr Format kTenxHdf5{
    .name = "10x-h5",
    .extension = ".h5",
    .noun = "a 10x file",
    .recognise = is_tenx_hdf5,
    .read = read_tenx_hdf5,
    .reading_options = kTenxOptions,
};

constexpr Format kTenxMtx{
    .name = "10x-mtx",
    .extension = ".mtx",
    .noun = "a 10x file",
    .recognise = is_tenx_mtx,
    .read = read_tenx_mtx,
    .reading_options = kTenxOptions,
};

}  // namespace adata
