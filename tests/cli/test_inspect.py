"""view and ls."""

import json
import os
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest

from datasets import save, small
from looms import graph, write_loom
from support import ADATA, convert, refusal, run


def example():
    return small(
        obs={"kind": pd.Categorical(list("abab"))},
        obsm={"X_pca": np.ones((4, 2))},
        uns={"k": {"n": 15}},
    )


@pytest.mark.parametrize("name", ["a.h5ad", "a.zarr", "a.zarr.zip", "a.loom"])
def test_view(name):
    convert(save(example()), name)
    lines = run("view", name).stdout.splitlines()
    assert lines[0].endswith("4 cells x 3 genes")
    assert ["obsm", "X_pca"] in [line.split() for line in lines]
    assert "X_pca  array float64 4 x 2" in run("view", name, "obsm", "--tree").stdout
    assert "X_pca" not in run("view", name, "--depth", 1).stdout
    described = json.loads(run("view", name, "/obsm/X_pca", "--json").stdout)
    assert described == {"name": "obsm/X_pca", "kind": "array", "dtype": "float64", "shape": [4, 2]}
    assert "members are: X_pca" in refusal("view", name, "obsm/X_umap")


def test_view_and_ls_read_no_matrix_and_no_graph():
    with h5py.File(write_loom(chunks=(5, 4), compression="gzip"), "r+") as loom:
        for path in graph("col_graphs/knn", 0, 0, 0):
            loom.create_dataset(path, data=[1], compression="gzip").id.write_direct_chunk(
                (0,), b"bad"
            )
        loom["matrix"].id.write_direct_chunk((0, 0), b"bad")
    assert "knn" in run("view", "in.loom").stdout
    assert "array float32 5 x 4, chunks 5 x 4, gzip" in run("ls", "in.loom", "matrix", "-l").stdout


def test_ls_agrees_with_h5py_on_hdf5_and_zarr():
    names = []
    for path in ("in.h5ad", "in.zarr"):
        convert(save(example(), "source.h5ad"), path)
    with h5py.File("in.h5ad") as file:
        file.visit(names.append)
    for path in ("in.h5ad", "in.zarr"):
        assert run("ls", path, "-1").stdout.splitlines() == names
        assert run("ls", path, "obs", "-1", "-d", 1).stdout.split() == ["obs/_index", "obs/kind"]
    with h5py.File("any.h5", "w") as file:
        file["group/\x1b[31m"] = 1
    assert run("ls", "any.h5").stdout == "group/\n  \\x1b[31m\n"


def test_closed_pipe_is_no_failure():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([ADATA, "ls", save(example())], stdout=writer, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")
