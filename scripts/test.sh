#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test that needs only Debian's packages.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" \
  python3-anndata python3-loompy python3-pytest python3-pytest-xdist python3-yaml python3-zarr \
  python3-pil chromium fonts-liberation minimap2 samtools snakemake time
build release
build/release/tests/unit_tests --gtest_brief=1
"$system_python" -m pytest -n auto -m "not corpus and not newest" "$@"
