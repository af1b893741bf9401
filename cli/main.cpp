#include <malloc.h>

#include "cli/frame/cli.hpp"

int main(int argc, char** argv) {
  // Slabs are freed and allocated again many times a second. By default glibc would hand each back
  // to the kernel, and then take a page fault for every 4 KiB of the next.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  return adata::cli::run(argc, argv);
}
