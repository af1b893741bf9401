"""Which matrix a loom shows: --layer raw, and the refusal of a scaled X for SCope."""

import gzip
import json
from pathlib import Path

import anndata
import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import save, small
from looms import counts, write_loom
from scope_looms import CELLS, GENES, pyscenic, write
from scope_viewer import open_as_viewer
from support import ROOT, assert_same, convert, converted, dense, elements, refusal, run

EXPORT = ("convert", "in.h5ad", "-o", "new.loom", "--scope")
COUNTS = counts(4, 5, density=0.8)
SCALED = np.array([[0.5, -1, 0], [1, 0, 0], [0, 2, 0], [0, 0, -1.25]], "f4")


def with_raw(data, genes, values=None, **columns):
    values = COUNTS[:, : len(genes)] if values is None else values
    var = pd.DataFrame(columns, index=genes)
    data.raw = anndata.AnnData(scipy.sparse.csr_matrix(values), data.obs[[]], var)
    return data


def analysed():
    data = small(
        X=SCALED,
        var={"mean": [1.0, 2, 3], "id": ["i0", "i1", "i2"]},
        layers={"log": np.abs(SCALED)},
        obsm={"X_umap": np.ones((4, 2))},
        varm={"PCs": np.arange(6.0).reshape(3, 2)},
    )
    data.varp["near"] = scipy.sparse.csr_matrix(np.arange(9.0).reshape(3, 3))
    return data


def main_matrix(path="out.loom"):
    with h5py.File(path) as loom:
        return loom["matrix"][()].T


@pytest.mark.parametrize("flags", [(), ("--scope",)])
def test_raw_with_more_genes(flags):
    genes = ["g2", "extra", "g0", "g1", "more"]
    save(with_raw(analysed(), genes, id=["i2", "x", "i0", "i1", "y"]))
    summary = convert("in.h5ad", "out.loom", "--layer", "raw", *flags)
    assert (summary["matrix"], summary["n_vars"]) == ("raw/X", 5)
    lost = {"X", "layers/log", "var/mean", "varm/PCs", "varp/near"}
    assert set(elements(summary, "left_out")) == lost
    assert_same(main_matrix(), COUNTS)
    with loompy.connect("out.loom", "r", validate=not flags) as loom:
        assert list(loom.ra["Gene"]) == genes
        assert list(loom.ra["id"]) == ["i2", "x", "i0", "i1", "y"]
        assert list(loom.layers.keys()) == [""]


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [2, 0]])
def test_what_has_all_of_raws_genes_follows_them(order):
    data = with_raw(analysed(), [f"g{i}" for i in order], id=["other"] * len(order))
    summary = convert(save(data), "out.loom", "--layer", "raw")
    assert set(elements(summary, "left_out")) == {"var/id"} | ({"var"} if len(order) < 3 else set())
    with loompy.connect("out.loom", "r") as loom:
        assert_same(loom[:, :].T, COUNTS[:, : len(order)])
        assert_same(loom.layers["X"][:, :].T, SCALED[:, order])
        assert_same(loom.layers["log"][:, :].T, np.abs(SCALED)[:, order])
        assert_same(loom.ra["mean"], data.var["mean"].to_numpy()[order])
        assert_same(loom.ra["PCs"], data.varm["PCs"][order])
        assert_same(loom.row_graphs["near"], dense(data.varp["near"])[order][:, order])


def test_a_repeated_name_is_never_aligned_by_guess():
    save(with_raw(analysed(), ["g1", "g0", "g0"]))
    assert "X" in elements(convert("in.h5ad", "out.loom", "--layer", "raw"), "left_out")


def test_regulons_follow_raws_genes():
    members, metadata = pyscenic()
    data = converted(write(members, metadata))[0]
    data.raw = data
    save(data[:, [3, 1]].copy())
    convert("in.h5ad", "out.loom", "--scope", "--layer", "raw")
    expected = members["row_attrs/Regulons"].copy()
    expected[[0, 2, 4]] = 0
    assert open_as_viewer("out.loom")[0].ra["Regulons"].tolist() == (
        members["row_attrs/Regulons"].tolist()
    )
    with h5py.File("in.h5ad", "r+") as file:
        del file["raw/varm/Regulons"]
    summary = convert("in.h5ad", "padded.loom", "--scope", "--layer", "raw")
    assert open_as_viewer("padded.loom")[0].ra["Regulons"].tolist() == expected.tolist()
    assert "3 genes of raw" in elements(summary, "warnings")["varm/Regulons"]


def test_a_layer_called_raw_comes_first():
    data = with_raw(analysed(), list("abcde"))
    data.layers["raw"] = np.ones((4, 3))
    summary = convert(save(data), "out.loom", "--layer", "raw")
    assert_same(main_matrix(), np.ones((4, 3)))
    assert "--layer raw/X" in elements(summary, "warnings")["layers/raw"]
    convert("in.h5ad", "out.loom", "--layer", "raw/X")
    assert_same(main_matrix(), COUNTS)
    assert "one of: log, raw, raw/X" in refusal(*EXPORT)
    assert "has no layer 'raw'" in refusal("convert", save(small()), *EXPORT[2:], "--layer", "raw")


def test_choosing_genes_chooses_among_raws():
    save(with_raw(analysed(), ["g2", "extra", "g0", "g1", "more"]))
    flags = ("--var-query", "mean > 1", "--layer", "raw", "--json")
    assert json.loads(run("subset", "in.h5ad", "-o", "out.loom", *flags).stdout)["n_vars"] == 2
    assert_same(main_matrix(), COUNTS[:, [0, 3]])
    splitting = ("--by", "id", "--axis", "var", "--to", "loom", "--layer", "raw")
    assert "every part" in refusal("split", "in.h5ad", "-o", "parts", *splitting, status=2)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_scaled_x_is_refused(form, dtype):
    scaled = (2 * SCALED).astype(dtype)
    data = with_raw(analysed(), list("abcde"))
    data.X, data.layers["scaled"] = None, scaled
    data.X = form(scaled)
    save(data)
    assert "one of: log, raw, or --layer X" in refusal(*EXPORT, "--dry-run")
    for flags in (("--scope", "--layer", "X"), ("--scope", "--layer", "scaled"), ()):
        convert("in.h5ad", "out.loom", *flags)
        assert_same(main_matrix(), scaled)


def test_minus_one_and_nan_are_not_refused():
    values = np.array([[-1, np.nan, 0]] * 4, "f4")
    convert(save(small(X=values)), "out.loom", "--scope")
    assert_same(main_matrix(), values)


def test_the_last_value_of_a_large_matrix_counts():
    values = np.ones((3000, 200), "f4")
    values[-1, -1] = -1.001
    save(small(3000, 200, X=values))
    assert "No layer or raw would do" in refusal(*EXPORT, "--memory", "1M")


@pytest.mark.parametrize("insisting", ["X", "matrix"])
def test_a_scaled_plain_loom(insisting):
    write_loom(SCALED.T, {"layers/counts": COUNTS[:, :3].T})
    assert "one of: counts" in refusal("convert", "in.loom", *EXPORT[2:])
    convert("in.loom", "out.loom", "--scope", "--layer", insisting)
    assert_same(main_matrix(), SCALED)


@pytest.mark.parametrize("reading", [(), ("--dense",), ("--layout", "csc")])
def test_a_scaled_matrix_from_scope_goes_back(reading):
    members, metadata = pyscenic()
    scaled = counts(GENES, CELLS) - 7
    write(members | {"matrix": scaled}, metadata)
    data = converted("in.loom", *reading)[0]
    save(data[[4, 1], 1:].copy(), "part.h5ad")
    # What release 0.2.0 made of this loom, with no record of the matrix.
    older = (ROOT / "tests/released/0.2.0/scaled_scope.h5ad.gz").read_bytes()
    Path("older.h5ad").write_bytes(gzip.decompress(older))
    for source in ("in.loom", "out.h5ad", "older.h5ad"):
        assert "X" in elements(convert(source, "out.loom", "--scope"), "warnings")
        assert_same(main_matrix(), scaled.T)
    convert("part.h5ad", "out.loom", "--scope")
    assert_same(main_matrix(), scaled.T[[4, 1], 1:])


def test_a_matrix_from_scope_that_was_scaled_since_is_refused():
    data = converted(write(*pyscenic()))[0]
    data.layers["counts"] = data.X
    data.X = dense(data.X) - dense(data.X).mean(0)
    save(data[1:].copy())
    assert "one of: counts" in refusal(*EXPORT)


def test_scopes_main_matrix_goes_back_beside_velocity_layers():
    members, metadata = pyscenic()
    spliced = counts(GENES, CELLS, seed=3)
    convert(write(members | {"layers/spliced": spliced}, metadata), "mid.h5ad")
    convert("mid.h5ad", "out.loom", "--scope")
    assert_same(main_matrix(), main_matrix("in.loom"))
    with h5py.File("out.loom") as loom:
        assert list(loom["layers"]) == ["spliced"]
        assert_same(loom["layers/spliced"], spliced)
