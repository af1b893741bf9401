#!/usr/bin/env bash
# Builds the conda package from conda-forge's libraries, into build/packages/conda. It needs
# micromamba. Arguments go to rattler-build, as in --variant hdf5=1.14.
source "$(dirname "$0")/common.sh"

install_from_conda packaging/tools.txt
tools=$(conda_prefix packaging/tools.txt)/bin
ADATA_VERSION=$(sed -n 's/^project(adata VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
export ADATA_VERSION

rm -rf build/packages/conda
# Without an id the paths are the same each time, which ccache needs.
PATH=$tools:$PATH rattler-build build --recipe packaging/recipe.yaml --channel conda-forge \
  --output-dir build/packages/conda --no-build-id "$@"
chmod a+r build/packages/conda/*/*.conda # Only its owner could install it otherwise.
