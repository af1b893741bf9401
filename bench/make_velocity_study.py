"""Write a loom for each of two samples, and an h5ad of both as an analysis leaves it.

usage: make_velocity_study.py FOLDER [CELLS_A_SAMPLE=5000] [GENES=33538]

The h5ad has nine tenths of the cells and two thirds of the genes, in another order and under
Cell Ranger's names. One barcode in a hundred occurs in both samples.
"""

import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse

import make_velocyto_loom

SAMPLES = ["control", "treated"]
SLAB = 1024


def main(folder: str, cells: int = 5_000, genes: int = 33_538) -> None:
    rng = np.random.default_rng(0)
    Path(folder).mkdir(exist_ok=True)
    barcodes = (
        rng.choice(np.frombuffer(b"ACGT", "S1"), (2, cells, 16)).view("S16")[..., 0].astype(str)
    )
    barcodes[1, ::100] = barcodes[0, ::100]
    kept_genes = np.sort(rng.permutation(genes)[: 2 * genes // 3])[::-1]
    blocks, tables = [], []
    for number, sample in enumerate(SAMPLES):
        path = f"{folder}/{sample}.loom"
        make_velocyto_loom.main(path, cells, genes, seed=number)
        with h5py.File(path, "r+") as loom:
            del loom["col_attrs/CellID"]
            loom["col_attrs/CellID"] = np.array([f"{sample}:{b}x" for b in barcodes[number]], "S")
            slabs = (loom["matrix"][:, i : i + SLAB][kept_genes].T for i in range(0, cells, SLAB))
            counts = scipy.sparse.vstack([scipy.sparse.csr_matrix(slab) for slab in slabs])
        kept = np.argsort(barcodes[number])[: 9 * cells // 10]
        blocks.append(counts[kept].log1p())
        names = [f"{barcode}-{number + 1}" for barcode in barcodes[number, kept]]
        tables.append(pd.DataFrame({"sample": sample}, index=names))

    obs = pd.concat(tables)
    obs["leiden"] = pd.Categorical(rng.integers(4, size=len(obs)).astype(str))
    var = pd.DataFrame(
        {"gene_ids": [f"ENSG{i:011d}" for i in kept_genes]}, index=[f"GENE{i}" for i in kept_genes]
    )
    data = anndata.AnnData(scipy.sparse.vstack(blocks, "csr"), obs, var)
    data.obsm["X_umap"] = rng.normal(size=(len(obs), 2))
    data.write_h5ad(f"{folder}/analysed.h5ad", compression="gzip")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
