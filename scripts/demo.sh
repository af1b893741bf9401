#!/usr/bin/env bash
# Installs what is missing, builds build/release/adata, converts a small simulated loom, and
# footprints some simulated reads.
source "$(dirname "$0")/common.sh"

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

install_packages samtools
build release adata
mkdir -p build/demo
"$system_python" bench/make_velocyto_loom.py build/demo/velocyto.loom 500 2000
show build/release/adata convert build/demo/velocyto.loom -o build/demo/velocyto.h5ad --overwrite

"$system_python" bench/make_smf_reads.py build/demo/reads direct 600 2000
show build/release/adata smf run build/demo/reads.bam --fasta build/demo/reads.fa --modality direct \
  -o build/demo/footprints --overwrite
