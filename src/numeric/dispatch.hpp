#pragma once

/// Compiles a function a second time for an x86 extension, and picks between them at run time. The
/// choice is made before ThreadSanitizer has started, which it does not survive.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define ADATA_CLONED_FOR(extension) __attribute__((target_clones(extension, "default")))
#else
#define ADATA_CLONED_FOR(extension)
#endif
