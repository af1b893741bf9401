// The library as a guest: whatever its host set up in HDF5, htslib and the environment stays.
#include <hdf5.h>
#include <unistd.h>

#include <fstream>

#include "adata/convert.hpp"
#include "model/columns.hpp"
#include "support.hpp"

#ifdef ADATA_FOOTPRINTING
#include "smf/input/alignment_file.hpp"
#endif

namespace adata::test {
namespace {

constexpr H5Z_filter_t kLzfFilter = 32000;

int calls_of_host = 0;

herr_t hosts_error_handler(hid_t /*stack*/, void* /*data*/) { return ++calls_of_host; }

std::size_t hosts_filter(unsigned /*flags*/, std::size_t /*count*/, const unsigned* /*values*/,
                         std::size_t /*length*/, std::size_t* /*capacity*/, void** /*buffer*/) {
  ++calls_of_host;
  return 0;
}

std::vector<std::string> environment_now() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

class Guest : public testing::Test {
 protected:
  void SetUp() override {
    calls_of_host = 0;
    Output output{file_};
    output.options.compression = Compression::Lzf;
    Dataset dataset{.obs = {.index = positions_as_names(1)},
                    .var = {.index = positions_as_names(1)}};
    // Of all text, only arrays of it within records are read through HDF5's filters.
    const ArrayPtr names = in_memory(positions_as_names(1000)->read_all(), {1000, 1});
    dataset.uns.set("names", Records{{1000}, {{"name", names}}});
    save(dataset, output, {}, task_);
  }

  std::string last_name() {
    const Dataset dataset = open({file_}, task_);
    return read_texts(*find_as<Records>(dataset.uns, "names")->fields.find("name")).back();
  }

  static void host_registers_lzf() {
    const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kLzfFilter, 1,           1, "lzf",
                              nullptr,          nullptr,    hosts_filter};
    ASSERT_GE(H5Zregister(&filter), 0);
  }

  TemporaryFolder folder_;
  Path file_ = folder_ / "lzf.h5ad";
  Task task_{Resources{.threads = 1}};
};

TEST_F(Guest, LendsAFilterOnlyWhileItIsNeeded) {
  EXPECT_EQ(H5Zfilter_avail(kLzfFilter), 0);
  EXPECT_EQ(last_name(), "999");
  EXPECT_EQ(H5Zfilter_avail(kLzfFilter), 0);
}

TEST_F(Guest, KeepsTheHostsFilter) {
  host_registers_lzf();
  EXPECT_THROW(last_name(), Error);
  EXPECT_GT(calls_of_host, 0);
  EXPECT_GE(H5Zunregister(kLzfFilter), 0);
}

TEST_F(Guest, GivesTheHostsFilterNoDamagedChunk) {
  const hid_t file = H5Fopen(file_.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t names = H5Dopen2(file, "uns/names", H5P_DEFAULT);
  const hsize_t origin = 0;
  ASSERT_GE(H5Dwrite_chunk(names, H5P_DEFAULT, 0, &origin, 3, "\xff\xff\xff"), 0);
  H5Dclose(names);
  H5Fclose(file);
  host_registers_lzf();
  EXPECT_THROW(last_name(), Error);
  EXPECT_EQ(calls_of_host, 0);
  EXPECT_GE(H5Zunregister(kLzfFilter), 0);
}

TEST_F(Guest, KeepsTheHostsErrorHandlerAndEnvironment) {
  const auto environment = environment_now();
  H5Eset_auto2(H5E_DEFAULT, hosts_error_handler, nullptr);
  convert({{file_}, {folder_ / "copy.h5ad"}}, task_);
  std::filesystem::copy(file_, folder_ / "cut.h5ad");
  std::filesystem::resize_file(folder_ / "cut.h5ad", 1000);
  EXPECT_THROW(open({folder_ / "cut.h5ad"}, task_), Error);
  EXPECT_EQ(calls_of_host, 0);
  EXPECT_LT(H5Fclose(H5I_INVALID_HID), 0);
  EXPECT_EQ(calls_of_host, 1);
  EXPECT_EQ(environment_now(), environment);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

#ifdef ADATA_FOOTPRINTING
TEST_F(Guest, KeepsHtslibsLogLevelAndEnvironment) {
  const auto environment = environment_now();
  const htsLogLevel level = hts_get_log_level();
  std::ofstream(folder_ / "ref.fa") << ">amp\nACGT\n";
  std::ofstream(folder_ / "in.sam")
      << "@SQ\tSN:amp\tLN:4\nr\t0\tamp\t1\t60\t4M\t*\t0\t0\tACGT\t*\n";
  const smf::Fasta fasta(folder_ / "ref.fa", {"amp"}, task_);
  {
    smf::AlignmentFile text(folder_ / "in.sam", task_);
    htsFile* cram = hts_open((folder_ / "in.cram").c_str(), "wc");
    sam_hdr_t* header = sam_hdr_init();
    ASSERT_EQ(sam_hdr_add_line(header, "SQ", "SN", "amp", "LN", "4", nullptr), 0);
    ASSERT_EQ(hts_set_fai_filename(cram, fasta.indexed_path().c_str()), 0);
    ASSERT_EQ(sam_hdr_write(cram, header), 0);
    ASSERT_GE(sam_write1(cram, header, text.next().get()), 0);
    hts_close(cram);
    sam_hdr_destroy(header);
  }
  smf::AlignmentFile cram(folder_ / "in.cram", task_);
  cram.prepare(&fasta, {}, 1);
  EXPECT_EQ(cram.next()->core.l_qseq, 4);
  EXPECT_EQ(hts_get_log_level(), level);
  EXPECT_EQ(environment_now(), environment);
}
#endif

}  // namespace
}  // namespace adata::test
