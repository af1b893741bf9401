"""Looms made with h5py, and the reference reader."""

from contextlib import contextmanager

import anndata
import h5py
import numpy as np

TEXT = h5py.string_dtype()

read_loom = anndata.io.read_loom if hasattr(anndata, "io") else anndata.read_loom


def counts(genes=5, cells=4, dtype="f4", seed=0, density=0.3):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 100, (genes, cells)) * (rng.random((genes, cells)) < density)
    return values.astype(dtype)


def text(*strings):
    return np.array(strings, dtype=TEXT)


@contextmanager
def new_loom(matrix=None, path="in.loom", names=True, file_options=None, **storage):
    """Yields the open file, for the test to add to."""
    matrix = counts() if matrix is None else matrix
    with h5py.File(path, "w", **(file_options or {})) as loom:
        loom.create_dataset("matrix", data=matrix, **storage)
        for group in ("row_attrs", "col_attrs", "layers", "row_graphs", "col_graphs"):
            loom.create_group(group)
        if names:
            loom["row_attrs/Gene"] = np.array([f"g{i}" for i in range(matrix.shape[0])], "S8")
            loom["col_attrs/CellID"] = np.array([f"c{i}" for i in range(matrix.shape[1])], "S8")
        yield loom


def write_loom(matrix=None, members=None, **options):
    with new_loom(matrix, **options) as loom:
        for path, values in (members or {}).items():
            loom.pop(path, None)
            loom[path] = values
        return loom.filename


def graph(name, a, b, w):
    return {f"{name}/a": a, f"{name}/b": b, f"{name}/w": w}


def stored_values(dataset):
    """A dataset as h5py reads it, with text as str and enumerations as their labels."""
    if h5py.check_string_dtype(dataset.dtype):
        return np.asarray(dataset.asstr("utf-8")[()], dtype=object)
    if labels := h5py.check_enum_dtype(dataset.dtype):
        names = {value: name for name, value in labels.items()}
        return np.array([names[value] for value in dataset[()]], dtype=object)
    return np.asarray(dataset[()])
