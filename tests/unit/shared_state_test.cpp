#include <fstream>
#include <thread>

#include "runtime/scratch.hpp"
#include "store/hdf5/reading_state.hpp"
#include "support.hpp"
#include "validate/validate.hpp"

namespace adata::test {
namespace {

void work_for(double seconds) {
  const auto spent = [] {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  for (const double end = spent() + seconds; spent() < end;) {
  }
}

}  // namespace

TEST(Hdf5Reading, CountsOnlyTheWorkOfTheReadingThread) {
  constexpr double kWork = 0.1;
  const Hdf5Reading reading("file");
  EXPECT_EQ(Hdf5Reading::seconds_since_first_asked(), 0);
  std::jthread([] { work_for(kWork); }).join();
  EXPECT_LT(Hdf5Reading::seconds_since_first_asked(), kWork);
  work_for(kWork);
  EXPECT_GE(Hdf5Reading::seconds_since_first_asked(), kWork);

  const Hdf5Reading next("file");
  EXPECT_EQ(Hdf5Reading::seconds_since_first_asked(), 0);
}

TEST(Validate, LeavesItsTaskThrowingErrors) {
  Task task;
  const auto folder = task.runtime().scratch().named_folder();
  std::ofstream(*folder / "in.h5ad") << "no data";
  EXPECT_EQ(schema::validate({.input = {*folder / "in.h5ad"}}, task).findings.size(), 1U);
  EXPECT_TRUE(task.summary().notes().empty());
  EXPECT_THROW(task.summary().attempt({}, [] { throw Error(Code::BadValue, "wrong"); }), Error);
}

}  // namespace adata::test
