#pragma once

#include <type_traits>

// Picks among the versions of a kernel that Highway has compiled. Highway's own choice would link
// its library, which in version 1.0 spends 3 ms of every start-up on timing the clock.
#ifdef __x86_64__
namespace adata {

template <class Kernel>
Kernel* best_kernel(std::type_identity_t<Kernel*> avx512, std::type_identity_t<Kernel*> avx2,
                    Kernel* baseline) {
  static const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                               __builtin_cpu_supports("fma");
  static const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512vl") &&
                                 __builtin_cpu_supports("avx512bw") &&
                                 __builtin_cpu_supports("avx512dq");
  if (has_avx512 && avx512 != nullptr) return avx512;
  return has_avx2 && avx2 != nullptr ? avx2 : baseline;
}

}  // namespace adata

#define ADATA_DISPATCH(kernel)                                           \
  ::adata::best_kernel(HWY_CHOOSE_AVX3(kernel), HWY_CHOOSE_AVX2(kernel), \
                       &HWY_STATIC_DISPATCH(kernel))
#else
#define ADATA_DISPATCH(kernel) HWY_STATIC_DISPATCH(kernel)
#endif
