"""Make, and check the conversion of, a loom with more than 2^31 non-zero values.

usage: many_entries.py make OUT.loom
       many_entries.py check CONVERTED.h5ad
"""

import sys
import zlib

import h5py
import numpy as np
from numpy.typing import NDArray

GENES, CELLS, SIDE, KINDS = 33_024, 70_400, 64, 7


def tiles() -> NDArray[np.uint8]:
    """The few distinct chunks that the matrix is tiled with. One value in sixteen is zero."""
    return np.random.default_rng(0).integers(0, 16, (KINDS, SIDE, SIDE), dtype=np.uint8)


def kind_at(gene_band: int, cell_band: int) -> int:
    return (3 * gene_band + cell_band) % KINDS


def make(path: str) -> None:
    stored = [zlib.compress(tile.tobytes()) for tile in tiles()]
    with h5py.File(path, "w") as loom:
        matrix = loom.create_dataset(
            "matrix", (GENES, CELLS), "u1", chunks=(SIDE, SIDE), compression="gzip"
        )
        for gene in range(0, GENES, SIDE):
            for cell in range(0, CELLS, SIDE):
                chunk = stored[kind_at(gene // SIDE, cell // SIDE)]
                matrix.id.write_direct_chunk((gene, cell), chunk)
        loom["col_attrs/CellID"] = np.arange(CELLS).astype("S")
        loom["row_attrs/Gene"] = np.arange(GENES).astype("S")


def check(path: str) -> None:
    """Compares every index and value."""
    expected = []
    for cell_band in range(KINDS):
        kinds = [kind_at(gene_band, cell_band) for gene_band in range(GENES // SIDE)]
        band = np.vstack(list(tiles()[kinds])).T
        rows, columns = band.nonzero()
        expected.append((np.bincount(rows), columns, band[rows, columns]))

    with h5py.File(path) as converted:
        indptr, indices, data = (converted["X"][name] for name in ("indptr", "indices", "data"))
        assert indptr.dtype == indices.dtype == np.int64
        assert indptr[-1] == len(indices) == len(data) > 2**31
        for first in range(0, CELLS, SIDE):
            counts, columns, values = expected[first // SIDE % KINDS]
            offsets = indptr[first : first + SIDE + 1]
            np.testing.assert_array_equal(np.diff(offsets), counts)
            assert np.array_equal(indices[offsets[0] : offsets[-1]], columns), first
            assert np.array_equal(data[offsets[0] : offsets[-1]], values), first
        print(f"All {len(data):,} entries are right.", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("make", "check"):
        sys.exit(__doc__)
    (make if sys.argv[1] == "make" else check)(sys.argv[2])
