#!/usr/bin/env bash
# Installs what is missing, builds build/release/adata, and converts a small simulated loom.
source "$(dirname "$0")/common.sh"

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

build release adata
mkdir -p build/demo
"$system_python" bench/make_velocyto_loom.py build/demo/velocyto.loom 500 2000
show build/release/adata convert build/demo/velocyto.loom -o build/demo/velocyto.h5ad --overwrite
