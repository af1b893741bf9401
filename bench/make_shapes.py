"""Write seeded inputs of ordinary shapes that differ from a velocyto loom, as anndata writes them.

usage: make_shapes.py KIND OUTPUT
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse

import make_velocity_study
import make_velocyto_loom

rng = np.random.default_rng(0)


def names(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{i}" for i in range(count)], dtype=object)


def labels(prefix: str, count: int, cells: int) -> pd.Categorical:
    return pd.Categorical.from_codes(rng.integers(count, size=cells), names(prefix, count))


def with_obs(x: Any, **columns: Any) -> anndata.AnnData:
    cells, genes = x.shape
    var = pd.DataFrame({"j": np.arange(genes)}, index=names("g", genes))
    return anndata.AnnData(x, pd.DataFrame(columns, index=names("c", cells)), var)


def counts(cells: int = 20_000, genes: int = 20_000, form: str = "csr") -> anndata.AnnData:
    """A twentieth of the values are not zero."""
    each = genes // 20
    indices = np.arange(each, dtype="i4") * 20 + rng.integers(20, size=(cells, each), dtype="i4")
    values = rng.geometric(0.6, cells * each).astype("f4")
    x = scipy.sparse.csr_matrix(
        (values, indices.ravel(), np.arange(cells + 1) * each), shape=(cells, genes)
    )
    columns = {"s": labels("", 8, cells), "many": labels("S", 500, cells), "i": np.arange(cells)}
    return with_obs(x.toarray() if form == "dense" else x.asformat(form), **columns)


def log_normalised(dtype: str) -> anndata.AnnData:
    cells, genes = 10_000, 20_000
    weight = rng.lognormal(0, 2.2, genes)
    depth = rng.poisson(rng.lognormal(8.2, 0.5, cells))
    gene = np.searchsorted(np.cumsum(weight / weight.sum()), rng.random(depth.sum()))
    places = np.repeat(np.arange(cells), depth), gene.clip(max=genes - 1)
    x = scipy.sparse.csr_matrix((np.ones(len(gene)), places), shape=(cells, genes))
    x.data = np.log1p(x.data * np.repeat(1e4 / depth, np.diff(x.indptr)))
    return with_obs(x.astype(dtype))


def atlas(cells: int = 1_000_000) -> anndata.AnnData:
    """Sixty columns of obs, three of them with a different text for almost every cell."""
    columns: dict[str, Any] = {f"cat{i}": labels("type ", 5 + 3 * i, cells) for i in range(30)}
    columns |= {f"f{i}": rng.random(cells, np.float32 if i % 2 else np.float64) for i in range(20)}
    columns |= {f"i{i}": rng.integers(10_000, size=cells, dtype="i4") for i in range(5)}
    folder = "s3://bucket/project/some/long/path/to/the/run/of/the/sample/outs"
    genes = np.arange(5, dtype="i4") * 10 + rng.integers(10, size=(cells, 5), dtype="i4")
    data = with_obs(
        scipy.sparse.csr_matrix(
            (np.ones(cells * 5, "f4"), genes.ravel(), np.arange(cells + 1) * 5), shape=(cells, 50)
        ),
        **columns,
        sample=labels("S", 500, cells),
        clone=labels("clonotype_", cells // 3, cells),
        joinid=np.array([f"{i * 2654435761 % 2**40:010x}" for i in range(cells)], object),
        path=np.array([f"{folder}/cell_{i:012d}.bam" for i in range(cells)], object),
        ok=rng.random(cells) < 0.5,
    )
    data.obs_names = names("AAACCTGAGCGTCAAG-", cells)
    data.obsm["X_umap"] = rng.random((cells, 2), np.float32)
    return data


def many_columns(cells: int = 1_000_000) -> anndata.AnnData:
    columns = {f"c{i}": rng.integers(9, size=cells, dtype="i1") for i in range(100)}
    return with_obs(np.ones((cells, 2), "f4"), five=labels("", 5, cells), **columns)


def clones(cells: int = 300_000) -> anndata.AnnData:
    sample, clone = labels("S", 100, cells), labels("clonotype_", cells // 3, cells)
    return with_obs(np.ones((cells, 2), "f4"), sample=sample, clone=clone)


def wide_obs() -> anndata.AnnData:
    columns = {f"c{i}": rng.random(2000) if i % 4 else labels("", 3, 2000) for i in range(2000)}
    return with_obs(counts(2000, 100).X, s=labels("", 5, 2000), **columns)


def wide_uns() -> anndata.AnnData:
    """3,000 keys, the markers of 50 clusters, and an image."""
    data = counts(2000, 100)
    data.uns["k"] = {f"k{i}": (i, f"v{i}", rng.random(5))[i % 3] for i in range(3000)}
    genes, clusters = names("GENE", 20_000).to_numpy(), list(names("", 50))
    tables = {"names": [rng.permutation(genes) for _ in clusters]} | {
        key: list(rng.random((len(clusters), len(genes))).astype(dtype))
        for key, dtype in {"scores": "f4", "pvals": "f8", "pvals_adj": "f8", "lfc": "f4"}.items()
    }
    data.uns["rank_genes_groups"] = {
        key: np.rec.fromarrays(fields, dtype=[(name, fields[0].dtype) for name in clusters])
        for key, fields in tables.items()
    }
    data.uns["spatial"] = {"lib": {"images": {"hires": rng.random((2000, 2000, 3), np.float32)}}}
    return data


def analysed(cells: int = 2700, genes: int = 14_000) -> anndata.AnnData:
    """A small object as scanpy's tutorial leaves it: scaled, with raw, embeddings and graphs."""
    raw = counts(cells, genes)
    data = raw[:, :1800].copy()
    data.raw = raw
    data.X = data.X.toarray()
    data.X = (data.X - data.X.mean(axis=0)) / data.X.std(axis=0)
    data.obsm = {
        "X_pca": rng.normal(size=(cells, 50)).astype("f4"),
        "X_umap": rng.random((cells, 2)),
    }
    data.varm["PCs"] = rng.normal(size=(1800, 50))
    for name in ("distances", "connectivities"):
        data.obsp[name] = scipy.sparse.random(cells, cells, 15 / cells, "csr", random_state=rng)
    data.uns = {"neighbors": {"params": {"n_neighbors": 15, "method": "umap"}}}
    return data


def small_files(folder: Path) -> None:
    """200 files of 50 cells, each with its own nine tenths of the genes."""
    folder.mkdir()
    for i in range(200):
        counts(50)[:, rng.random(20_000) < 0.9].copy().write_h5ad(folder / f"{i:03}.h5ad")


def loom(chunks: tuple[int, int] | None, path: Path) -> None:
    data = counts(4000, 15_000, "dense")
    with h5py.File(path, "w") as file:
        file.create_dataset("matrix", data=data.X.T, chunks=chunks, compression=chunks and "gzip")
        for group in ("layers", "row_graphs", "col_graphs"):
            file.create_group(group)
        file["row_attrs/Gene"] = data.var_names.to_numpy().astype("S")
        file["col_attrs/CellID"] = data.obs_names.to_numpy().astype("S")


def unstored(path: Path) -> None:
    """A dense X of 40 GB, of which only a corner was ever written."""
    anndata.AnnData(
        obs=pd.DataFrame(index=names("c", 100_000)), var=pd.DataFrame(index=names("g", 100_000))
    ).write_h5ad(path)
    with h5py.File(path, "r+") as file:
        file.pop("X", None)
        x = file.create_dataset(
            "X", (100_000, 100_000), "f4", chunks=(64, 4096), compression="gzip", fillvalue=np.nan
        )
        x.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
        x[:100, :100] = 1


OBJECTS: dict[str, Callable[[], anndata.AnnData]] = {
    "counts": counts,
    "csc": partial(counts, form="csc"),
    "dense": partial(counts, 25_000, 10_000, "dense"),
    "panel": partial(counts, 1000, 300, "dense"),
    "small": partial(counts, 300, 2000),
    "log32": partial(log_normalised, "f4"),
    "log64": partial(log_normalised, "f8"),
    **{make.__name__: make for make in (atlas, many_columns, clones, wide_obs, wide_uns, analysed)},
}
FILES: dict[str, Callable[[Path], None]] = {
    "small_files": small_files,
    "by_gene": partial(loom, (1, 4000)),
    "by_cell": partial(loom, (15_000, 1)),
    "contiguous": partial(loom, None),
    "unstored": unstored,
    "small_loom": lambda path: make_velocyto_loom.main(str(path), 300, 2000),
    "small_study": lambda path: make_velocity_study.main(str(path), 300, 2000),
}


def main(kind: str, output: str) -> None:
    if kind in FILES:
        FILES[kind](Path(output))
    elif output.endswith(".zarr"):
        OBJECTS[kind]().write_zarr(output)
    else:
        OBJECTS[kind]().write_h5ad(output, compression="gzip" if "-gzip" in output else None)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
