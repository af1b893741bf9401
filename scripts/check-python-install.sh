#!/usr/bin/env bash
# Tries adatakit as its users get it, each way in a new environment outside the checkout:
# scripts/check-python-install.sh [pip] [debian] [wheel] [conda] [sdist], by default all.
# pip builds the last commit, and the others take the files as they are. It needs micromamba.
source "$(dirname "$0")/common.sh"

all_ways=(pip debian wheel conda sdist)

# new_environment NAME [ARGUMENT...] makes one with scanpy. The arguments go to micromamba.
new_environment() {
  # With --quiet, micromamba would not say why it fails.
  micromamba create --yes --prefix "$work/$1" --override-channels "${@:2}" \
    --channel conda-forge scanpy >"$work/$1.log" 2>&1 || { cat "$work/$1.log" >&2 && return 1; }
}

# try_installation NAME ARGUMENT... passes the arguments on. The environment is not activated.
try_installation() {
  mkdir "$work/$1-outputs"
  env --ignore-environment --chdir "$work/$1-outputs" PATH=/usr/bin HOME="$work" \
    "$work/$1/bin/python" -I "$PWD/packaging/try_installation.py" "$work" "${@:2}"
}

check_pip() {
  new_environment pip --file tests/conda-build.txt
  # Unoptimised, as only the steps are in question. All paths lie under $work, for ccache's sake.
  # shellcheck disable=SC2016
  TMPDIR=$work CCACHE_BASEDIR=$work CMAKE_CXX_COMPILER_LAUNCHER=ccache \
    CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) micromamba run --prefix "$work/pip" bash -c '
      CXXFLAGS+=" -O0 -U_FORTIFY_SOURCE" pip install --quiet --no-index --no-cache-dir \
        --no-build-isolation -C build-dir=build -C cmake.build-type=None "$0"' "git+file://$PWD"
  try_installation pip without-footprinting
}

# pip again, but with Debian's compiler and libraries under conda's Python.
check_debian() {
  install_packages "${build_packages[@]}"
  new_environment debian nanobind pip scikit-build-core
  rm -rf build/pip
  PATH=/usr/bin CXX=c++ CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) \
    "$work/debian/bin/pip" install --quiet --no-index --no-build-isolation -C build-dir=build/pip .
  try_installation debian with-footprinting system-libraries
}

check_wheel() {
  scripts/build-wheel.sh
  # A later Python than the one that built the wheel, so that the stable ABI is put to use.
  new_environment wheel "python>=3.13" pip
  "$work/wheel/bin/pip" install --quiet --no-index build/packages/adatakit-*.whl
  try_installation wheel with-footprinting
}

check_conda() {
  scripts/build-conda.sh
  new_environment conda --channel "file://$PWD/build/packages/conda" "python>=3.13" adatakit
  try_installation conda without-footprinting
}

# An sdist holds every file that git does not ignore, and by now build/ is full.
check_sdist() {
  install_from_conda packaging/tools.txt
  "$(conda_prefix packaging/tools.txt)/bin/python" -m build --sdist --no-isolation --outdir "$work" >/dev/null
  tar --list --file "$work"/adatakit-*.tar.gz | cut -d/ -f2- >"$work/sdist"
  if grep '^build/' "$work/sdist" || git ls-files | grep -vFxf "$work/sdist"; then
    echo "The sdist has files of build/, or lacks files that git has." >&2
    exit 1
  fi
}

(($# > 0)) || set -- "${all_ways[@]}"
require_checks way "${all_ways[*]}" "$@"
install_packages ccache git python3-h5py samtools
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$system_python" bench/make_velocyto_loom.py "$work/in.loom" 100 1000
"$system_python" bench/make_smf_reads.py "$work/reads" direct 100 1000
for way in "$@"; do
  stage "$way"
  "check_$way"
done
stage "Passed"
