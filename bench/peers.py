"""The benchmarked jobs as users do them in Python.

usage: peers.py JOB INPUT OUTPUT
"""

import sys
import warnings

import anndata


def loom_to_h5ad(source: str, target: str) -> None:
    anndata.io.read_loom(source).write_h5ad(target, compression="gzip")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    globals()[sys.argv[1]](*sys.argv[2:])
