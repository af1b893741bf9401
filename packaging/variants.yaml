# The oldest glibc that the conda package runs on: that of RHEL 8, which many clusters have.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
