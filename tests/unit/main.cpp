#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // A fixed seed, unless the caller sets another to explore.
#ifdef NDEBUG
  ::setenv("RC_PARAMS", "seed=1", 0);
#else
  // A fifth of the usual 100 cases of each property, to keep a debugging build quick.
  ::setenv("RC_PARAMS", "seed=1 max_success=20", 0);
#endif
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
