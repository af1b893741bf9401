#!/usr/bin/env bash
# Runs clang-format, clang-tidy, ruff and mypy. With --fix, formats the code and stops.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" clang-format clang-tidy
install_references
mapfile -t sources < <(find src tests examples -name '*.[ch]pp')
tools=build/references/bin

if [[ ${1:-} == --fix ]]; then
  clang-format -i "${sources[@]}"
  "$tools/ruff" check --quiet --fix-only
  "$tools/ruff" format --quiet
  exit
fi

clang-format --dry-run --Werror "${sources[@]}"
"$tools/ruff" format --check
"$tools/ruff" check
"$tools/mypy"
# This preset joins each layer into one file, so the system headers are parsed once a layer.
cmake --preset sanitize --log-level=WARNING >/dev/null
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/sanitize/compile_commands.json | xargs -d '\n' ls -S |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet -p build/sanitize \
    --extra-arg=-Wno-unknown-warning-option 2> >(grep -v ' generated\.$' >&2)
