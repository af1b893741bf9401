#!/usr/bin/env bash
# Tries adata as its users get it, outside the checkout: from the .deb, and built from a git URL and
# installed with CMake. It installs the package and removes it again, so it needs root or sudo.
source "$(dirname "$0")/common.sh"

if dpkg-query -W -f '${db:Status-Status}' adata 2>/dev/null | grep -qx installed; then
  echo "The package adata is installed, and this would replace it. Remove it first." >&2
  exit 1
fi
install_packages dpkg-dev file git man-db samtools
build release
checkout=$PWD
work=$(mktemp -d)
chmod a+rx "$work"
trap 'as_root dpkg --purge adata libadata-dev >/dev/null 2>&1; rm -rf "$work"' EXIT
cd "$work"
"$system_python" "$checkout/bench/make_velocyto_loom.py" in.loom 100 1000
"$system_python" "$checkout/bench/make_smf_reads.py" reads direct 100 1000

# try_installation PREFIX NAME
try_installation() {
  local adata=$1/bin/adata
  "$adata" convert in.loom -o "$2.h5ad" --quiet
  "$adata" diff in.loom "$2.h5ad"
  "$adata" smf run reads.bam --fasta reads.fa --modality direct -o "$2" --quiet
  "$adata" validate "$2/hmm.h5ad" --stage hmm
  test -s "$2/report.html"
  test -s "$1/share/adata/Snakefile"

  cmake -S "$checkout/examples/library" -B "$2-example" -D CMAKE_PREFIX_PATH="$1" --log-level=WARNING >/dev/null
  cmake --build "$2-example" --parallel "$(nproc)" >/dev/null
  "$2-example/busy_cells" in.loom "$2-busy.zarr" | grep -E '^Kept [1-9][0-9]* of 100 cells$'
  "$adata" validate "$2-busy.zarr"
  "$2-example/footprints" reads.bam reads.fa "$2-footprints" | grep report.html
}

cpack --config "$checkout/build/release/CPackConfig.cmake" -B packages >/dev/null
depends=$(dpkg-deb --field packages/adata_*.deb Depends | tr ',' '\n' | awk '{ print $1 }')
for library in $(objdump -p "$checkout/build/release/adata" | awk '$1 == "NEEDED" { print $2 }'); do
  owners=$(dpkg-query --search "*/$library" | cut -d: -f1)
  grep -qFx "$owners" <<<"$depends" || { echo "The package lacks $library" >&2; exit 1; }
done
as_root dpkg --install packages/*.deb >/dev/null
try_installation /usr deb
as_root dpkg --purge adata libadata-dev >/dev/null

git clone --quiet "file://$checkout" source
# Unoptimised and in few files, as only the steps are in question.
cmake -S source -B source/build -G Ninja -D CMAKE_BUILD_TYPE=None -D CMAKE_UNITY_BUILD=ON \
  --log-level=WARNING >/dev/null
cmake --build source/build --parallel "$(nproc)" >/dev/null
cmake --install source/build --prefix "$work/prefix" >/dev/null
rm -rf source
try_installation "$work/prefix" git
test -s prefix/share/bash-completion/completions/adata
man --warnings -l prefix/share/man/man1/adata.1 2>man.log | grep -c -- --sample-column >/dev/null
test ! -s man.log
echo "Both installations work"
