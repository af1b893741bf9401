"""Write the X of an h5ad as Cell Ranger's gzipped Matrix Market folder.

usage: make_mtx_folder.py FOLDER IN.h5ad COPIES
"""

import gzip
import io
import sys
from pathlib import Path

import anndata
import scipy.io
import scipy.sparse


def main(folder: Path, source: str, copies: int) -> None:
    data = anndata.read_h5ad(source)
    folder.mkdir()
    with gzip.open(folder / "barcodes.tsv.gz", "wt") as file:
        file.writelines(f"{i:016}-1\n" for i in range(copies * data.n_obs))
    with gzip.open(folder / "features.tsv.gz", "wt") as file:
        file.writelines(
            f"{name}\t{gene}\tGene Expression\n" for name, gene in data.var["Gene"].items()
        )

    entries = data.X.tocoo()
    shape = data.n_vars, copies * data.n_obs
    with gzip.open(folder / "matrix.mtx.gz", "wb", compresslevel=1) as matrix:
        matrix.write(b"%%MatrixMarket matrix coordinate integer general\n")
        matrix.write(b"%d %d %d\n" % (*shape, copies * entries.nnz))
        for copy in range(copies):
            positions = entries.col, entries.row + copy * data.n_obs
            text = io.BytesIO()
            scipy.io.mmwrite(
                text, scipy.sparse.coo_matrix((entries.data.astype("i4"), positions), shape)
            )
            # Less its own banner, comment and sizes.
            matrix.write(text.getvalue().split(b"\n", 3)[3])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
