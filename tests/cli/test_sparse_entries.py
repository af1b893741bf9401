"""Entries that repeat or are out of order on purpose, as SnapATAC2's fragments are."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import save, small
from support import assert_same, convert, converted, dense, elements, findings, read, refusal, run

CELLS, GENOME = 40, 3_088_269_832


def jumbled(shape, form="csr", seed=0):
    """Every value is different, so that a line's values also show their order."""
    rng = np.random.default_rng(seed)
    lines, length = shape if form == "csr" else shape[::-1]
    starts = np.cumsum([0, *rng.integers(0, 12, lines)])
    indices = rng.choice(rng.integers(0, length, 8), starts[-1])
    values = rng.permutation(starts[-1]).astype("u4") + 1
    return getattr(scipy.sparse, form + "_matrix")((values, indices, starts), shape)


def entries(matrix):
    """Row, column and value, in the stored order."""
    lines = np.repeat(np.arange(len(matrix.indptr) - 1), np.diff(matrix.indptr))
    places = (lines, matrix.indices) if matrix.format == "csr" else (matrix.indices, lines)
    return list(zip(*(part.tolist() for part in (*places, matrix.data)), strict=True))


def of_cells(matrix, cells, graph=False):
    place = {cell: i for i, cell in enumerate(cells)}
    return [
        (place[row], place[column] if graph else column, value)
        for row, column, value in entries(matrix)
        if row in place and (not graph or column in place)
    ]


def fragments(**options):
    data = small(CELLS, 9, X=jumbled((CELLS, 9)), obs={"k": pd.Categorical(list("abcab" * 8))})
    data.layers["by_gene"] = jumbled((CELLS, 9), "csc", 1)
    data.obsm["fragments"] = jumbled((CELLS, 10**6), seed=2)
    data.obsm["genome"] = jumbled((CELLS, GENOME), seed=3)
    data.obsp["graph"] = jumbled((CELLS, CELLS), seed=4)
    data.obsp["by_column"] = jumbled((CELLS, CELLS), "csc", 5)
    save(data, **options)
    return read("in.h5ad")


def assert_has_cells(result, source, cells):
    for pick in (
        lambda d: d.X,
        lambda d: d.layers["by_gene"],
        *(lambda d, k=k: d.obsm[k] for k in source.obsm),
    ):
        assert entries(pick(result)) == of_cells(pick(source), cells)
    for name in source.obsp:
        assert entries(result.obsp[name]) == of_cells(source.obsp[name], cells, graph=True)
    assert result.obsm["genome"].shape == (len(cells), GENOME)


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_stores_keep_entries_as_they_are(compression):
    source = fragments(compression=compression)
    for hop in ("in.h5ad", "a.zarr"):
        convert("in.h5ad", "a.zarr")
        result, summary = converted(hop)
        assert_has_cells(result, source, range(CELLS))
        assert not summary["warnings"] + summary["left_out"]
    run("diff", "in.h5ad", "a.zarr")
    assert not findings("in.h5ad")[0]
    assert "3088269832" in run("view", "in.h5ad", "obsm", "--tree").stdout.replace(",", "")


def test_subset_and_split_keep_them():
    source = fragments()
    run("split", "in.h5ad", "--by", "k", "-o", "parts", "--memory", "1M")
    for label in "abc":
        run("subset", "in.h5ad", "-q", f"k == {label}", "-o", f"{label}.h5ad")
        for path in (f"{label}.h5ad", f"parts/{label}.h5ad"):
            assert_has_cells(read(path), source, np.flatnonzero(source.obs.k == label).tolist())


def test_concat_keeps_them():
    source = fragments()
    save(small(3, 9), "bare.h5ad")
    run("concat", "in.h5ad", "bare.h5ad", "in.h5ad", "--join", "outer", "-o", "out.h5ad")
    result = read("out.h5ad")
    for cells in (range(CELLS), range(CELLS + 3, 2 * CELLS + 3)):
        assert of_cells(result.X, cells) == entries(source.X)
        assert sorted(of_cells(result.layers["by_gene"], cells)) == sorted(
            entries(source.layers["by_gene"])
        )
        for name in source.obsm:
            assert of_cells(result.obsm[name], cells) == entries(source.obsm[name])


def test_genes_in_another_order_keep_their_repeats():
    source = small(CELLS, 9, X=jumbled((CELLS, 9)))
    turned = small(2, 9)
    turned.var_names = source.var_names[::-1]
    run("concat", save(turned, "turned.h5ad"), save(source), "-o", "out.h5ad")
    expected = [(row, 8 - column, value) for row, column, value in entries(source.X)]
    found = of_cells(read("out.h5ad").X, range(2, CELLS + 2))
    assert sorted(found, key=lambda entry: entry[:2]) == sorted(
        expected, key=lambda entry: entry[:2]
    )


@pytest.mark.parametrize("target, flags", [("out.loom", ()), ("out.zarr", ("--dense",))])
def test_adding_them_up_is_said_and_is_a_difference(target, flags):
    matrix = jumbled((CELLS, 9))
    save(
        small(
            CELLS, 9, X=matrix, layers={"unsorted": scipy.sparse.csr_matrix(dense(matrix))[:, ::-1]}
        )
    )
    assert list(elements(convert("in.h5ad", target, *flags), "warnings")) == ["X"]
    assert_same(converted(target)[0].X, dense(matrix))
    said = run("diff", "in.h5ad", target, status=1).stdout
    assert said.count("Differs") == 1
    assert "Differs: X: at" in said
    assert "the entries" in said


def test_exports_keep_them_or_say_so():
    source = fragments()
    for name in source.obsm:
        run("export", "sparse", "in.h5ad", f"obsm/{name}", "-o", f"{name}.mtx")
        lines = np.loadtxt(f"{name}.mtx", "i8", skiprows=2) - [1, 1, 0]
        assert list(map(tuple, lines.tolist())) == entries(source.obsm[name])
    assert "added up" in run("export", "array", "in.h5ad", "X", "-o", "x.npy").stderr
    assert_same(np.load("x.npy"), source.X)


def test_a_wide_matrix_is_checked_compared_and_named_where_it_cannot_go():
    fragments()
    assert "obsm/genome" in elements(convert("in.h5ad", "out.loom"), "left_out")
    convert("in.h5ad", "out.h5ad")
    with h5py.File("out.h5ad", "r+") as file:
        file["obsm/genome/indices"][0] ^= 1
    assert "obsm/genome: the indices of row" in run("diff", "in.h5ad", "out.h5ad", status=1).stdout
    with h5py.File("in.h5ad", "r+") as file:
        file["obsm/genome/indices"][0] = GENOME
    assert f"has the index {GENOME}" in refusal("convert", "in.h5ad", "-o", "bad.h5ad")
