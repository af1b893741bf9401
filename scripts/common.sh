# shellcheck shell=bash
# Shared by the scripts in this folder, which source it.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The interpreter that Debian's python3-* packages install for, whatever else is on the PATH.
system_python=/usr/bin/python3

build_packages=(
  cmake g++ ninja-build pkg-config
  libblosc-dev libcli11-dev libdeflate-dev libeigen3-dev libfmt-dev libgumbo-dev
  libhdf5-dev libhts-dev libhwy-dev libigraph-dev libisal-dev liblzf-dev libpng-dev libspectra-dev
  libssl-dev libutfcpp-dev libyaml-cpp-dev libzip-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
  libgmock-dev libgtest-dev librapidcheck-dev
  python3-h5py
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing, saying which.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu; assuming that you have the equivalents of: $*" >&2
    return
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build PRESET [TARGET]
build() {
  install_packages "${build_packages[@]}"
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "$(nproc)" --target "${2:-all}"
}

# Makes build/references: the newest anndata, loompy and linters from conda-forge.
install_references() {
  local list=tests/references.txt
  cmp -s "$list" build/references/references.txt && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to install the packages in $list from conda-forge." >&2
    return 1
  fi
  rm -rf build/references
  micromamba create --yes --quiet --prefix "$PWD/build/references" \
    --override-channels --channel conda-forge --file "$list"
  cp "$list" build/references/
}
