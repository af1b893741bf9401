"""Looms that we write, as loompy validates and reads them."""

import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import WORDS, assert_same_dataset, save, small
from looms import counts, graph, read_loom, text, write_loom
from support import CORPUS, assert_same, convert, converted, corpus_files, elements, read, refusal


def exported(data, *flags):
    summary = convert(save(data), "out.loom", *flags)
    return loompy.connect("out.loom", "r"), summary


@pytest.mark.parametrize("form", [scipy.sparse.csr_matrix, scipy.sparse.csc_matrix, np.asarray])
def test_everything_reads_back_in_loompy(form):
    x, other = counts(150, 70, "f4"), counts(150, 70, "u2", seed=1, density=0.01)
    knn = scipy.sparse.random(150, 150, 0.1, random_state=0).toarray()
    data = small(
        150,
        70,
        X=form(x),
        layers={"other": form(other), "mask": form(x > 0)},
        obs={"n": np.arange(150), "flag": np.arange(150) > 9},
        obsm={"pca": counts(150, 4)},
        obsp={"knn": form(knn)},
        varp={"links": form(np.eye(70, dtype="i4"))},
        uns={"title": "naïve & co", "k": 15},
    )
    loom, summary = exported(data)
    assert loom.attrs["LOOM_SPEC_VERSION"] == "3.0.0"
    assert_same(loom[:, :], x.T)
    assert_same(loom.layers["other"][:, :], other.T)
    assert_same(loom.layers["mask"][:, :], (x.T > 0).astype("u1"))
    assert list(loom.ra["Gene"]) == list(data.var_names)
    assert_same(loom.ca["flag"], data.obs["flag"].to_numpy("u1"))
    assert_same(loom.ca["pca"], counts(150, 4))
    assert_same(loom.col_graphs["knn"], knn)
    assert_same(loom.row_graphs["links"], np.eye(70))
    assert (loom.attrs["title"], loom.attrs["k"]) == ("naïve & co", 15)
    assert summary["uncompressed"] == "73.5 kB"
    assert_same(read_loom("out.loom").X, x)


def test_loompy_can_add_cells():
    convert(save(small()), "out.loom")
    with loompy.connect("out.loom") as loom:
        loom.add_columns(np.ones((3, 1), "f4"), {"CellID": np.array(["new"])})
        assert_same(loom[:, 3:], np.array([[4, 1], [0, 1], [1, 1]], "f4"))


def test_text_survives_loompy():
    words = [*WORDS, "&", "a&b;c", "&#x41", "&notin;", "&copy2020", "R&D &lt", "&é;"]
    loom, _ = exported(small(len(words), 1, obs={"words": words}))
    assert list(loom.ca["words"]) == words
    with h5py.File("out.loom") as file:
        assert all(stored.isascii() for stored in file["col_attrs/words"])
        assert b"T&NK" in file["col_attrs/words"][()]


def test_missing_values_stay_implausible():
    columns = {
        "kind": pd.Categorical(["b", None, "a", "b"]),
        "number": pd.Categorical([0, None, 2, 0]),
        "count": pd.array([0, None, 2**53 + 1, 3], "Int64"),
        "flag": pd.array([False, None, True, True], "boolean"),
        "complete": pd.array([1, 2, 3, 4], "Int8"),
    }
    loom, summary = exported(small(obs=columns))
    assert list(loom.ca["kind"]) == ["b", "", "a", "b"]
    assert_same(loom.ca["number"], np.array([0, np.nan, 2, 0]))
    assert_same(loom.ca["flag"], np.array([0, np.nan, 1, 1]))
    assert_same(loom.ca["complete"], np.array([1, 2, 3, 4], "i1"))
    warnings = elements(summary, "warnings")
    assert set(warnings) == {"obs/kind", "obs/number", "obs/count", "obs/flag"}
    assert "1 missing value" in warnings["obs/count"]
    assert "2^53" in warnings["obs/count"]


IDS = [f"ENSG0000000000{i}" for i in range(3)]
SYMBOLS = ["TP53", "ENSA", "CD4"]


@pytest.mark.parametrize(
    "index, columns, expected",
    [
        (SYMBOLS, {}, {"Gene": SYMBOLS}),
        (IDS, {}, {"Accession": IDS}),
        (IDS, {"Gene": SYMBOLS}, {"Accession": IDS}),
        (IDS, {"feature_name": SYMBOLS}, {"Accession": IDS, "Gene": SYMBOLS}),
        (SYMBOLS, {"gene_ids": IDS}, {"Accession": IDS, "Gene": SYMBOLS}),
        ([*IDS[:2], "CD4"], {"gene_ids": IDS}, {"Accession": IDS, "Gene": [*IDS[:2], "CD4"]}),
        ([IDS[0], *SYMBOLS[1:]], {}, {"Gene": [IDS[0], *SYMBOLS[1:]]}),
        (SYMBOLS, {"Gene": SYMBOLS}, {}),
        (["x", "y", "z"], {"Gene": SYMBOLS, "Accession": IDS}, {"var_names": ["x", "y", "z"]}),
    ],
)
def test_gene_names(index, columns, expected):
    data = small(var=columns)
    data.var_names = index
    loom, summary = exported(data)
    assert {name: list(values) for name, values in loom.ra.items()} == columns | expected
    assert not summary["left_out"]


def test_first_to_ask_keeps_a_name():
    data = small(obs={"CellID": list("wxyz"), "pca": [1, 2, 3, 4]}, obsm={"pca": np.ones((4, 2))})
    loom, summary = exported(data)
    assert list(loom.ca["CellID"]) == list(data.obs_names)
    assert list(loom.ca["pca"]) == [1, 2, 3, 4]
    assert set(elements(summary, "left_out")) == {"obs/CellID", "obsm/pca"}


def test_what_a_loom_cannot_hold_is_named():
    uns = {"nested": {"a": 1}, "MetaData": "{}", "LOOM_SPEC_VERSION": "2.0.1"}
    data = small(obsm={"sparse": scipy.sparse.eye(4, format="csr")}, uns=uns)
    data.raw = data
    loom, summary = exported(data)
    assert set(elements(summary, "left_out")) == {
        "raw",
        "obsm/sparse",
        "uns/nested",
        "uns/MetaData",
    }
    assert dict(loom.attrs.items()) == {"LOOM_SPEC_VERSION": "3.0.0"}


def test_layer_becomes_the_main_matrix_and_x_is_kept():
    data = small(layers={"counts": counts(4, 3, "i4")})
    loom, _ = exported(data, "--layer", "counts")
    assert_same(loom[:, :], counts(4, 3, "i4").T)
    assert_same(loom.layers["X"][:, :].T, data.X)
    assert "one of: counts" in refusal("convert", "in.h5ad", "-o", "b.loom", "--layer", "count")


def test_no_x_needs_force():
    assert "--force" in refusal("convert", save(small(X=None)), "-o", "out.loom")
    assert not exported(small(X=None), "--force")[0][:, :].any()


def test_huge_and_empty_costs_nothing_but_gets_a_warning():
    data = small(X=None)[[0] * 60_000, [0] * 60_000].copy()
    data.X = scipy.sparse.csr_matrix(([5.0], ([59_999], [64])), data.shape)
    loom, summary = exported(data)
    assert "28.8 GB" in elements(summary, "warnings")["matrix"]
    assert_same(loom[64, 59_998:], np.array([0.0, 5.0]))
    with h5py.File("out.loom") as file:
        assert file["matrix"].id.get_num_chunks() == 1


@pytest.mark.parametrize("flags", [(), ("--layer", "matrix")])
def test_velocyto_round_trips_do_not_pile_up(flags):
    layers = {
        name: counts(90, 70, "u2", seed) for seed, name in enumerate(["spliced", "unspliced"])
    }
    members = {f"layers/{name}": values for name, values in layers.items()}
    members |= graph("col_graphs/knn", [0, 3], [3, 0], [0.5, 0.0])
    members |= {"attrs/title": "é", "row_attrs/Accession": text(*map(str, range(90)))}
    members |= {"attrs/LOOM_SPEC_VERSION": "3.0.0", "tools/steps": [1, 2]}
    first, _ = converted(write_loom(sum(layers.values()).astype("f4"), members))
    for _ in range(3):
        convert("out.h5ad", "out.loom", *flags)
        assert_same_dataset(converted("out.loom")[0], first)


@pytest.mark.parametrize("flags", [(), ("--obs-names-attr", "Name")])
def test_numeric_ids_and_a_reserved_name_come_back(flags):
    members = {"col_attrs/CellID": np.arange(1.0, 5), "col_attrs/_index": text(*"abcd")}
    convert(write_loom(members=members | {"col_attrs/Name": text(*"wxyz")}), "between.zarr", *flags)
    convert("between.zarr", "out.loom")
    with loompy.connect("out.loom", "r") as loom:
        assert_same(loom.ca["CellID"], np.arange(1.0, 5))
        assert list(loom.ca["_index"]) == list("abcd")


def test_loom_to_loom_keeps_the_main_matrix():
    write_loom(
        counts(99, 70), {"layers/spliced": counts(99, 70, "f2", 1)}, chunks=(64, 64), compression=2
    )
    convert("in.loom", "out.loom")
    with loompy.connect("out.loom", "r") as loom:
        assert set(loom.layers.keys()) == {"", "spliced"}
        assert_same(loom[:, :], counts(99, 70))
        assert_same(loom.layers["spliced"][:, :], counts(99, 70, "f2", 1))


@pytest.mark.corpus
@pytest.mark.parametrize("name", [name for name in corpus_files("loom") if "scope" not in name])
def test_real_looms_round_trip(name):
    first, _ = converted(CORPUS / "loom" / name)
    assert not convert("out.h5ad", "out.loom")["left_out"]
    loompy.connect("out.loom", "r").close()
    convert("out.loom", "second.h5ad")
    second = read("second.h5ad")
    assert_same(second.X, first.X)
    for slot in ("layers", "obsm", "varm", "obsp", "varp"):
        assert set(getattr(second, slot)) == set(getattr(first, slot))
        for key, value in getattr(first, slot).items():
            assert_same(getattr(second, slot)[key], value)
    for axis in ("obs", "var"):
        before, after = (getattr(data, axis) for data in (first, second))
        for key, column in before.reset_index(drop=not before.index.name).items():
            assert_same(after.reset_index()[key], column)
    for key, value in first.uns["loom"]["attrs"].items():
        assert key == "LOOM_SPEC_VERSION" or np.all(second.uns["loom"]["attrs"][key] == value)
