#!/usr/bin/env bash
# Builds a self-contained wheel from Debian's libraries, into build/packages. It needs micromamba.
# With --without-footprinting, the wheel goes into a folder of that name there.
source "$(dirname "$0")/common.sh"

case $* in
  "") footprinting=ON output=build/packages ;;
  --without-footprinting) footprinting=OFF output=build/packages/without-footprinting ;;
  *) echo "usage: $0 [--without-footprinting]" >&2 && exit 2 ;;
esac
install_packages "${build_packages[@]}"
install_from_conda packaging/tools.txt
tools=$(conda_prefix packaging/tools.txt)/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The libraries must be Debian's, so CMake sees nothing of an active conda environment. With the
# release preset's compiler, language and depth of folder, ccache has the objects already.
rm -rf build/wheel
env -i PATH=/usr/bin HOME="$HOME" ${LANG:+LANG="$LANG"} CXX=c++ CMAKE_CXX_COMPILER_LAUNCHER=ccache \
  CMAKE_BUILD_PARALLEL_LEVEL="$(nproc)" \
  CCACHE_DIR="$CCACHE_DIR" CCACHE_BASEDIR="$CCACHE_BASEDIR" CCACHE_NOHASHDIR=1 \
  "$tools/python" -m build --wheel --no-isolation --outdir "$work/plain" \
  -C build-dir=build/wheel -C cmake.define.ADATA_FOOTPRINTING="$footprinting"

env -u LD_LIBRARY_PATH PATH="$tools:$PATH" auditwheel repair --wheel-dir "$work/bundled" "$work"/plain/*.whl
"$tools/wheel" unpack --dest "$work/unpacked" "$work"/bundled/*.whl
"$tools/python" packaging/finish_wheel.py "$work"/unpacked/*
mkdir -p "$output"
rm -f "$output"/adatakit-*.whl
"$tools/wheel" pack --dest-dir "$output" "$work"/unpacked/*
