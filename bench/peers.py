"""The benchmarked jobs as users do them in Python.

usage: peers.py JOB INPUT OUTPUT
"""

import sys
import warnings

import anndata


def loom_to_h5ad(source: str, target: str) -> None:
    anndata.io.read_loom(source).write_h5ad(target, compression="gzip")


def h5ad_to_loom(source: str, target: str) -> None:
    import loompy

    data = anndata.read_h5ad(source)
    layers = {"": data.X.T} | {name: layer.T for name, layer in data.layers.items() if name}
    genes, cells = (
        {name: column.to_numpy() for name, column in table.reset_index().items()}
        for table in (data.var, data.obs)
    )
    loompy.create(target, layers, genes, cells)


def h5ad_to_zarr(source: str, target: str) -> None:
    anndata.read_h5ad(source).write_zarr(target)


def zarr_to_h5ad(source: str, target: str) -> None:
    anndata.read_zarr(source).write_h5ad(target, compression="gzip")


def h5ad_to_h5ad(source: str, target: str) -> None:
    anndata.read_h5ad(source).write_h5ad(target, compression="gzip")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    globals()[sys.argv[1]](*sys.argv[2:])
