#include <fstream>

#include "adata/validate.hpp"
#include "runtime/scratch.hpp"
#include "support.hpp"

namespace adata::test {

TEST(Validate, LeavesItsTaskThrowingErrors) {
  Task task;
  const auto folder = task.runtime().scratch().named_folder();
  std::ofstream(*folder / "in.h5ad") << "no data";
  EXPECT_EQ(validate({.input = {*folder / "in.h5ad"}}, task).errors.size(), 1U);
  EXPECT_TRUE(task.summary().notes().empty());
  EXPECT_THROW(task.summary().attempt({}, [] { throw Error(Code::BadValue, "wrong"); }), Error);
}

}  // namespace adata::test
