#!/usr/bin/env bash
# Runs clang-format, clang-tidy, ruff, mypy, Biome, tsc and the check of layers. With --fix, only formats.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" clang-format clang-tidy
install_references
mapfile -t sources < <(find include src cli python tests examples -name '*.[ch]pp')
tools=$references/bin
page=src/smf/report/page

if [[ ${1:-} == --fix ]]; then
  clang-format -i "${sources[@]}"
  "$tools/ruff" check --quiet --fix-only
  "$tools/ruff" format --quiet
  "$tools/biome" check --write "$page"
  exit
fi

clang-format --dry-run --Werror "${sources[@]}"
"$tools/ruff" format --check
"$tools/ruff" check
"$tools/mypy"
"$tools/biome" ci --error-on-warnings "$page"
CONDA_PREFIX=$references PATH=$tools:$PATH tsc --project "$page"
scripts/check-layers.sh
# Code that includes this header does not compile with fmt 12.2, although it does with Debian's.
if grep -F '<fmt/core.h>' "${sources[@]}"; then
  echo "Include <fmt/format.h> instead." >&2
  exit 1
fi
# This preset joins each folder into one file, so the system headers are parsed once a folder.
cmake --preset sanitize -B build/lint --log-level=WARNING -D ADATA_PYTHON=ON \
  -D Python_EXECUTABLE="$newest_python" -D nanobind_DIR="$("$newest_python" -m nanobind --cmake_dir)" >/dev/null
"$system_python" scripts/tidy.py build/lint "$ADATA_CACHE/tidy"
