"""`adata export`, read back with pandas, NumPy and SciPy."""

import csv
import io
import json
import os

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io

from datasets import Maker, save, small
from looms import new_loom
from support import assert_same, dense, elements, refusal, run


def rows_of(*arguments):
    result = run("export", "dataframe", "in.h5ad", *arguments)
    return list(csv.reader(io.StringIO(result.stdout))), result.stderr


@pytest.mark.parametrize("seed", range(8))
def test_matrices(seed):
    maker = Maker(seed)
    matrix = maker.matrix((70, 9))
    cube = maker.pick([maker.numbers, maker.words])((70, 2, 3))
    save(small(70, 9, X=matrix, obsm={"cube": cube}))
    run("export", "array", "in.h5ad", "X", "-o", "x.npy")
    assert_same(np.load("x.npy"), matrix)
    run("export", "array", "in.h5ad", "obsm/cube", "-n", "5", "-o", "cube.npy")
    assert_same(np.load("cube.npy"), cube[:5])
    if matrix.dtype != np.uint64:
        run("export", "sparse", "in.h5ad", "X", "-o", "x.mtx.gz", "--memory", "1M")
        np.testing.assert_array_equal(dense(scipy.io.mmread("x.mtx.gz")), dense(matrix))


@pytest.mark.parametrize("seed", range(4))
def test_dataframes_equal_pandas(seed):
    maker = Maker(seed)
    data = small(5000)
    for i in range(6):
        data.obs[f"column {i}"] = maker.column(5000)
    save(data)
    ours = rows_of("obs", "--verbatim", "--memory", "1M")[0]
    theirs = list(csv.reader(io.StringIO(data.obs.to_csv())))
    for our_row, their_row in zip(ours, theirs, strict=True):
        for a, b in zip(our_row, their_row, strict=True):
            # NumPy's versions differ in when a float32 gets an exponent.
            assert a == b or float(a) == float(b)


def test_formulas_stay_text():
    texts = ["=1+1", "@SUM(A1)", "-2+3", " =cmd|x", "-", "-1", 'a"b,\nc', "a;=1"]
    save(small(8, obs={"=title": pd.Categorical(texts), "n": np.arange(-4, 4)}))
    rows, message = rows_of("obs")
    assert rows[0] == ["", "'=title", "n"]
    assert [row[1] for row in rows[1:]] == ["'" + text for text in texts[:4]] + texts[4:]
    assert rows[1][2] == "-4"
    assert "--verbatim" in message
    assert '"a;=1"' in run("export", "dataframe", "in.h5ad", "obs").stdout


def test_a_matrix_or_column_gets_its_names():
    save(small(obs={"k": pd.Categorical(["a", None, "b", "a"])}))
    assert rows_of("X", "-c", "g2,g0", "-n", "2")[0] == [
        ["", "g2", "g0"],
        ["c0", "2.0", "0.0"],
        ["c1", "0.0", "3.0"],
    ]
    assert rows_of("obs/k", "-n", "2")[0] == [["", "k"], ["c0", "a"], ["c1", ""]]


def test_refusals():
    save(small(obs={"k": 1}))
    assert "obs" in refusal("export", "array", "in.h5ad", "obs", "-o", "out.npy")
    assert "has no" in refusal("export", "sparse", "in.h5ad", "layers/none")
    assert "has no" in refusal("export", "dataframe", "in.h5ad", "obs", "-c", "none")
    assert "input" in refusal(
        "export", "dataframe", "in.h5ad", "obs", "-o", "in.h5ad", "--overwrite"
    )


def test_columns_that_are_not_exported_are_named():
    with h5py.File(save(small(obs={"n": range(4)})), "r+") as file:
        for path in ("obs/ragged", "var/ragged"):
            file.create_dataset(path, (4 - path.startswith("var"),), h5py.vlen_dtype("i4"))
        file["obs/future"], file["obs/unlisted"] = np.ones(4), np.ones(2)
        file["obs/future"].attrs.update({"encoding-type": "new", "encoding-version": "1"})
        file["obs"].attrs["column-order"] = ["n", "ragged", "future"]
        file["var"].attrs["column-order"] = ["ragged"]
    export = ("export", "dataframe", "in.h5ad", "obs", "-o", "out.csv", "--json", "--overwrite")
    summary = json.loads(run(*export).stdout)
    assert set(elements(summary, "left_out")) == {"obs/ragged", "obs/future", "obs/unlisted"}
    assert list(pd.read_csv("out.csv", index_col=0)) == ["n"]
    assert not json.loads(run(*export, "-c", "n").stdout)["left_out"]


def test_so_are_the_attributes_of_a_loom():
    with new_loom() as loom:
        loom.create_dataset("col_attrs/ragged", (4,), h5py.vlen_dtype("i4"))
    assert "Left out: col_attrs/ragged" in run("export", "dataframe", "in.loom", "obs").stderr
    assert run("export", "dataframe", "in.loom", "var").stderr == ""


def test_a_dash_is_standard_output():
    save(small())
    assert rows_of("X", "-o", "-") == rows_of("X")
    assert os.listdir() == ["in.h5ad"]
