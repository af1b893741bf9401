#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests that need no corpus. Arguments go to pytest.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
  install_packages python3-{anndata,loompy,pil,pytest,pytest-xdist,selenium,yaml,zarr}
  python=$system_python
else
  # Debian 13 has no package of anndata.
  install_references
  python=$newest_python
fi
build release
build/release/tests/unit_tests --gtest_brief=1
"$python" -m pytest -n auto -m "not corpus and not newest" "$@"
