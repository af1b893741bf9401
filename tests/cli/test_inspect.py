"""view, ls and diff."""

import json
import os
import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest

from datasets import Maker, save, small
from looms import counts, graph, write_loom
from support import ADATA, CORPUS, convert, corpus_files, elements, refusal, run


def differences(first, second, *flags):
    result = subprocess.run(
        [ADATA, "diff", first, second, "--json", *flags], capture_output=True, text=True
    )
    assert result.stdout, result.stderr
    found = json.loads(result.stdout)
    assert result.returncode == (0 if found["same"] else 1)
    return elements(found, "differences")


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


@pytest.mark.parametrize("seed", range(500, 512))
def test_copies_in_any_layout_do_not_differ(seed):
    maker = Maker(seed)
    convert(save(maker.dataset()), "out.zarr", "--layout", maker.pick(["csr", "csc", "dense"]))
    assert differences("in.h5ad", "out.zarr") == differences("out.zarr", "in.h5ad") == {}


@pytest.mark.corpus
@pytest.mark.parametrize(
    "path", [f"{folder}/{name}" for folder in ("loom", "zarr") for name in corpus_files(folder)]
)
def test_real_conversions_lose_nothing(path):
    convert(CORPUS / path, "out.h5ad")
    assert differences(CORPUS / path, "out.h5ad") == {}


def set_value(container, key, value):
    container[key] = value


@pytest.mark.parametrize(
    "edit, path, message",
    [
        (lambda d: set_value(d.X, (2, 1), 9), "X", "at [2, 1]: 2.0 against 9.0"),
        (lambda d: set_value(d.X, (0, 0), 9), "X", "at [0, 0]: 0.0 against 9.0"),
        (
            lambda d: set_value(d.obsm["X_pca"], (3, 0), np.nan),
            "obsm/X_pca",
            "at [3, 0]: 1.0 against nan",
        ),
        (
            lambda d: set_value(d.obsm, "X_pca", np.ones((4, 3))),
            "obsm/X_pca",
            "shape: 4 x 2 against 4 x 3",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(list("abaa"))),
            "obs/kind",
            "at [3]: 'b' against 'a'",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(["a", None, "a", "b"])),
            "obs/kind",
            "at [1]: missing only in the second",
        ),
        (
            lambda d: set_value(d.obs, "kind", pd.Categorical(list("abab"), ["b", "a"])),
            "obs/kind/(categories)",
            "at [0]: 'a' against 'b'",
        ),
        (
            lambda d: setattr(d, "var_names", ["g0", "g1", "x"]),
            "var/(index)",
            "at [2]: 'g2' against 'x'",
        ),
        (lambda d: set_value(d.uns["k"], "n", "15"), "uns/k/n", "15 against '15'"),
        (lambda d: set_value(d.uns, "k", 1), "uns/k", "kind: a mapping against a scalar"),
        (lambda d: d.obsm.pop("X_pca"), "obsm/X_pca", "only in the first"),
        (lambda d: setattr(d, "raw", d), "raw", "only in the second"),
    ],
)
def test_diff_says_where(edit, path, message):
    edited = example()
    edit(edited)
    assert differences(save(example()), save(edited, "edited.h5ad")) == {path: message}


def test_tolerance_and_form():
    save(small(X=np.full((4, 3), 100, "i4")))
    save(small(X=np.full((4, 3), 100.5)), "near.h5ad")
    assert differences("in.h5ad", "near.h5ad", "--atol", "0.4")
    assert not differences("in.h5ad", "near.h5ad", "--rtol", "0.01")
    assert (
        "Form: X: int32 against float64"
        in run("diff", "in.h5ad", "near.h5ad", "--tolerance", 1).stdout
    )
    run("diff", "in.h5ad", "near.h5ad", "--tolerance", 1, "--strict", status=1)


def test_what_a_conversion_loses_is_a_difference():
    convert(write_loom(counts(), graph("col_graphs/bad", [0], [9], [1.0])), "out.h5ad")
    assert list(differences("in.loom", "out.h5ad")) == ["col_graphs/bad"]
    write_loom(counts(), graph("col_graphs/bad", [0], [9], [2.0]), path="other.loom")
    assert list(differences("in.loom", "other.loom")) == ["col_graphs/bad"]

    columns = {
        "big": pd.array([2**53 + 1, None, 0, 0], "Int64"),
        "few": pd.array([1, None, 0, 0], "Int8"),
    }
    convert(save(small(obs=columns, uns={"title": "kept"})), "out.loom")
    assert list(differences("in.h5ad", "out.loom")) == ["obs/big"]
