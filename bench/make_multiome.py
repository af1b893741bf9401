"""Writes a seeded h5mu of RNA and protein counts with mudata.

usage: make_multiome.py OUTPUT CELLS
"""

import sys

import anndata
import mudata
import numpy as np
import pandas as pd
import scipy.sparse


def modality(name: str, cells: int, features: int, per_cell: int) -> anndata.AnnData:
    """Each cell has one feature in each of `per_cell` equal stretches of the features."""
    random = np.random.default_rng(features)
    stretch = features // per_cell
    indices = random.integers(stretch, size=(cells, per_cell), dtype=np.int32)
    indices += np.arange(per_cell, dtype=np.int32) * stretch
    values = random.geometric(0.6, cells * per_cell).astype(np.float32)
    starts = np.arange(cells + 1) * per_cell
    return anndata.AnnData(
        scipy.sparse.csr_matrix((values, indices.ravel(), starts), shape=(cells, features)),
        obs=pd.DataFrame(index=[f"cell{i}" for i in range(cells)]),
        var=pd.DataFrame(index=[f"{name}{i}" for i in range(features)]),
    )


def main(output: str, cells: int) -> None:
    data = mudata.MuData(
        {"rna": modality("gene", cells, 30_000, 1_000), "prot": modality("ab", cells, 200, 100)}
    )
    data.obs["batch"] = pd.Categorical(np.random.default_rng(0).choice(["a", "b"], cells))
    data.write(output, compression="gzip")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
