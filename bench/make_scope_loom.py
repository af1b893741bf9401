"""Write a seeded synthetic SCope loom whose bulk is its table of regulon activities.

usage: make_scope_loom.py OUT.loom [CELLS=200000] [REGULONS=1000]
"""

import json
import sys

import h5py
import numpy as np

GENES, BLOCK = 2_000, 6_400


def main(path: str, cells: int = 200_000, regulons: int = 1_000) -> None:
    rng = np.random.default_rng(0)
    names = [f"TF{i}_(+)" for i in range(regulons)]
    record = np.dtype([(name, "f4") for name in names])
    gzip = {"compression": "gzip", "compression_opts": 2}
    with h5py.File(path, "w", libver=("v108", "v108")) as loom:
        matrix = loom.create_dataset("matrix", (GENES, cells), "f4", chunks=(64, 64), **gzip)
        activity = loom.create_dataset("col_attrs/RegulonsAUC", (cells,), record, **gzip)
        for start in range(0, cells, BLOCK):
            count = min(BLOCK, cells - start)
            matrix[:, start : start + count] = rng.random((GENES, count)) < 0.02
            # As in real AUC tables, about a third of the values are zero.
            values = np.maximum(rng.normal(0.02, 0.05, (count, regulons)), 0).astype("f4")
            activity[start : start + count] = values.view(record)[:, 0]

        targets = (rng.random((GENES, regulons)) < 0.02).astype("i8")
        masks = targets.view([(name, "i8") for name in names])[:, 0]
        loom.create_dataset("row_attrs/Regulons", data=masks, **gzip)
        loom["row_attrs/Gene"] = np.array([f"GENE{i}" for i in range(GENES)], "S")
        loom["col_attrs/CellID"] = np.array([f"cell{i}" for i in range(cells)], "S")
        loom["col_attrs/Embedding"] = rng.random(2 * cells).view([("_X", "f8"), ("_Y", "f8")])
        loom["col_attrs/Clusterings"] = rng.integers(0, 20, cells).view([("0", "i8")])
        clusters = [{"id": i, "description": f"Cluster {i}"} for i in range(20)]
        loom.attrs["MetaData"] = json.dumps(
            {
                "embeddings": [{"id": -1, "name": "UMAP"}],
                "clusterings": [{"id": 0, "name": "leiden", "clusters": clusters}],
            }
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
