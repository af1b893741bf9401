"""A loom's names, attributes, graphs and globals."""

import html

import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from looms import TEXT, counts, graph, new_loom, text, write_loom
from support import assert_same, converted, elements, refusal

CELLS = text("a", "b", "c", "d")
GENES = text("v", "w", "x", "y", "z")
NA = -(2**31)


@pytest.mark.parametrize(
    "cells, genes",
    [
        ("cell_id", "gene_id"),
        ("obs_names", "var_names"),
        ("barcode", "target_name"),
        ("colnames", "rownames"),
        ("cell_names", "gene_names"),
        ("CellID", "Name"),
    ],
)
def test_usual_name_attributes(cells, genes):
    members = {f"col_attrs/{cells}": CELLS, f"row_attrs/{genes}": GENES}
    ours, summary = converted(write_loom(members=members, names=False))
    assert (ours.obs_names.name, list(ours.obs_names)) == (cells, list(CELLS))
    assert (ours.var_names.name, list(ours.var_names)) == (genes, list(GENES))
    assert summary["obs_names"] == f"col_attrs/{cells}"
    assert not summary["warnings"]


@pytest.mark.parametrize(
    "flags, index",
    [
        ((), "Accession"),
        (("--var-names", "gene_ids"), "Accession"),
        (("--var-names", "gene_symbols"), "Gene"),
        (("--var-names-attr", "Other"), "Other"),
    ],
)
def test_choice_of_gene_names(flags, index):
    write_loom(members={"row_attrs/Accession": GENES, "row_attrs/Other": GENES[::-1]})
    ours, _ = converted("in.loom", *flags)
    assert ours.var_names.name == index
    assert set(ours.var) == {"Accession", "Gene", "Other"} - {index}


def test_wrong_attribute_lists_those_that_exist():
    write_loom(members={"col_attrs/Name": CELLS})
    error = refusal("convert", "in.loom", "-o", "out.h5ad", "--obs-names-attr", "name")
    assert "CellID, Name" in error


def test_axes_without_names_are_numbered():
    ours, summary = converted(write_loom(names=False))
    assert list(ours.obs_names) == list("0123")
    assert set(elements(summary, "warnings")) == {"col_attrs", "row_attrs"}


def test_float_ids_match_anndata_and_point_to_a_better_attribute():
    write_loom(members={"col_attrs/CellID": np.arange(1.0, 5), "col_attrs/Name": CELLS})
    ours, summary = converted("in.loom")
    assert list(ours.obs_names) == ["1.0", "2.0", "3.0", "4.0"]
    assert "--obs-names-attr Name" in elements(summary, "notes")["col_attrs/CellID"]


def test_duplicate_names_stay():
    ours, summary = converted(write_loom(members={"col_attrs/CellID": text("a", "b", "a", "a")}))
    assert list(ours.obs_names) == ["a", "b", "a", "a"]
    assert "2 duplicate" in elements(summary, "warnings")["col_attrs/CellID"]


@pytest.mark.parametrize("dtype", [TEXT, "S40"])
def test_references_are_decoded_once(dtype):
    decoded = ["caf&#233;", "&#x3b3;&delta; T", "a&amp;lt;b", "&#150;&#128512;", "&semi;&Tab;x"]
    untouched = ["T&NK", "CD4&reg", "&notit; &; &#; &#x;", "γδ T", ""]
    as_stored = lambda strings: np.array([s.encode() for s in strings], dtype)  # noqa: E731
    members = {"row_attrs/a": as_stored(decoded), "row_attrs/b": as_stored(untouched)}
    ours, _ = converted(write_loom(members=members))
    assert list(ours.var["a"]) == [html.unescape(s) for s in decoded]
    assert list(ours.var["b"]) == untouched


def test_bytes_that_are_not_utf8_are_spelled_out():
    members = {"col_attrs/note": np.array([b"caf\xe9"] * 4)}
    ours, summary = converted(write_loom(members=members))
    assert ours.obs["note"].iloc[0] == "caf\\xe9"
    assert "col_attrs/note" in elements(summary, "warnings")


def test_attributes_of_any_rank():
    arrays = {
        "wide": counts(4, 3, ">i8"),
        "deep": np.ones((4, 2, 3)),
        "words": np.stack([CELLS] * 2, 1),
    }
    members = {f"col_attrs/{name}": values for name, values in arrays.items()}
    members |= {"col_attrs/tall": counts(4, 1), "col_attrs/turned": counts(2, 4)}
    ours, _ = converted(write_loom(members=members))
    for name, values in arrays.items():
        assert_same(ours.obsm[name], values)
    assert_same(ours.obs["tall"], counts(4, 1)[:, 0])
    assert_same(ours.obsm["turned"], counts(2, 4).T)


@pytest.mark.parametrize("text_type", ["S4", TEXT])
@pytest.mark.parametrize("storage", [{}, {"chunks": (700,), "compression": "gzip"}])
def test_compound_attributes_become_dataframes(text_type, storage):
    fields = [("A_(+)", ">f4"), ("a/b", "i8"), ("label", text_type), ("pair", "u1", (2,))]
    table = np.zeros(30_000, fields)
    table["A_(+)"] = table["a/b"] = np.arange(30_000)
    table["label"], table["pair"] = b"text", (1, 2)
    with new_loom(counts(2, 30_000)) as loom:
        loom.create_dataset("col_attrs/table", data=table, **storage)
    ours, summary = converted("in.loom", "--memory", "1M")
    frame = ours.obsm["table"]
    assert list(frame) == ["A_(+)", "a_b", "label", "pair_0", "pair_1"]
    assert list(frame.index) == list(ours.obs_names)
    assert_same(frame["A_(+)"], table["A_(+)"])
    assert_same(frame["a_b"], table["a/b"])
    assert frame.iloc[-1, 2:].tolist() == ["text", 1, 2]
    assert any("a/b" in name for name in elements(summary, "renamed"))


def test_attribute_of_the_wrong_length_is_an_error():
    write_loom(members={"col_attrs/short": np.arange(3)})
    assert "col_attrs/short: has shape 3" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_r_factors_logicals_and_missing_values():
    logical = h5py.enum_dtype({"FALSE": 0, "TRUE": 1, "NA": 2}, "u1")
    with new_loom() as loom:
        cells = loom["col_attrs"]
        cells["factor"] = np.array([2, 1, 3, 2], h5py.enum_dtype({"z": 1, "a": 2}, "u1"))
        cells["complete"] = np.array([0, 1, 1, 0], logical)
        cells["hdf5r"] = np.array([0, 1, 2, 0], logical)
        cells["rhdf5"] = np.array([0, 1, -128, 0], "i1")
        cells["rhdf5"].attrs["storage.mode"] = np.array([b"logical"])
        cells["integer"] = np.array([1, NA, 3, 4], "i4")
        cells["python"] = np.array([1, NA, 3, 4], "i4")
        cells["python"].attrs["last_modified"] = "20200101T000000.000000Z"
        cells["words"] = text("NA", "b", "c", "d")
        loom["layers/missing"] = np.full((5, 4), NA, "i4")
        loom["layers/missing"].attrs["rhdf5-NA.OK"] = [1]
    ours, _ = converted("in.loom")
    obs = ours.obs
    assert list(obs["factor"].cat.categories) == ["z", "a"]
    assert list(obs["factor"].cat.codes) == [1, 0, -1, 1]
    assert_same(obs["complete"], np.array([False, True, True, False]))
    for name in ("hdf5r", "rhdf5"):
        assert obs[name].array.equals(pd.array([False, True, None, False], "boolean"))
    assert obs["integer"].array.equals(pd.array([1, None, 3, 4], "Int32"))
    assert_same(obs["python"], np.array([1, NA, 3, 4], "i4"))
    assert obs["words"].iloc[0] == "NA"
    assert_same(ours.layers["missing"], np.full((4, 5), np.nan))


def test_graphs_match_loompy():
    loompy.create("in.loom", counts(40, 30), {"Gene": np.arange(40)}, {"CellID": np.arange(30)})
    cells, genes = (scipy.sparse.random(n, n, 0.2, "coo", random_state=0) for n in (30, 40))
    with loompy.connect("in.loom") as loom:
        loom.col_graphs["knn"], loom.row_graphs["coexpression"] = cells, genes
    ours, _ = converted("in.loom")
    assert_same(ours.obsp["knn"], cells)
    assert_same(ours.varp["coexpression"], genes)


@pytest.mark.parametrize("group", ["col_graphs", "col_edges"])
@pytest.mark.parametrize("first", [0, 1, 0.0, 1.0])
def test_edges_are_summed_and_shifted_only_when_certain(group, first):
    a, b = np.array([3, 0, 3, 1]) + first, np.array([1, 2, 1, 1]) + first
    ours, summary = converted(write_loom(members=graph(f"{group}/g", a, b, [1.0, 2, 4, 0])))
    edges = ours.obsp["g"].tocoo()
    assert list(zip(edges.row, edges.col, edges.data, strict=True)) == [
        (0, 2, 2),
        (1, 1, 0),
        (3, 1, 5),
    ]
    assert (f"{group}/g" in elements(summary, "notes")) == (first == 1)


@pytest.mark.parametrize(
    "a, b, w",
    [
        ([0, 4], [1, 1], [1.0, 1]),
        ([1, 5], [1, 1], [1.0, 1]),
        ([-1, 2], [1, 1], [1.0, 1]),
        ([0.5, 2], [1, 1], [1.0, 1]),
        ([np.nan, 2], [1, 1], [1.0, 1]),
        ([0, 2], [1], [1.0, 1]),
        ([b"x", b"y"], [1, 1], [1.0, 1]),
    ],
)
def test_graph_that_cannot_be_right_is_left_out_by_name(a, b, w):
    members = graph("col_graphs/bad", a, b, w) | graph("col_graphs/good", [1], [2], [3.0])
    ours, summary = converted(write_loom(members=members))
    assert list(ours.obsp) == ["good"]
    assert ours.obsp["good"][1, 2] == 3
    assert list(elements(summary, "left_out")) == ["col_graphs/bad"]


def test_globals_merge_from_both_places():
    with new_loom() as loom:
        loom.attrs.update(old=np.bytes_(b"caf&#233;"), both="root", one=[7], many=[1.5, 2.5])
        loom.attrs["a/b"] = 1
        loom["attrs/both"], loom["attrs/names"], loom["attrs/sub/deep"] = "group", CELLS, 2**60 + 1
    kept = converted("in.loom")[0].uns["loom"]["attrs"]
    assert (kept["old"], kept["both"], kept["one"], kept["a_b"]) == ("café", "group", 7, 1)
    assert list(kept["many"]) == [1.5, 2.5]
    assert list(kept["names"]) == list(CELLS)
    assert kept["sub"]["deep"] == 2**60 + 1


def test_what_has_no_slot_is_kept_in_uns():
    with new_loom() as loom:
        loom["tools/steps"] = [1, 2, 3]
        loom["row_attrs/ranges/starts"] = [5, 6]
        loom["col_attrs/CellID"].attrs["units"] = "none"
    kept = converted("in.loom")[0].uns["loom"]
    assert list(kept["extra"]["tools"]["steps"]) == [1, 2, 3]
    assert list(kept["extra"]["row_attrs"]["ranges"]["starts"]) == [5, 6]
    assert kept["hdf5_attrs"]["col_attrs.CellID"]["units"] == "none"


def test_links_never_leave_the_file():
    with h5py.File("other.h5", "w") as other:
        other["secret"] = np.arange(4)
    links = {
        "col_attrs/external": h5py.ExternalLink("other.h5", "/secret"),
        "col_attrs/indirect": h5py.SoftLink("/col_attrs/external"),
        "col_attrs/dangling": h5py.SoftLink("/nothing"),
    }
    members = {**links, "col_attrs/alias": h5py.SoftLink("/col_attrs/CellID")}
    ours, summary = converted(write_loom(members=members))
    assert list(ours.obs) == ["alias"]
    assert set(elements(summary, "left_out")) == set(links)


def test_external_storage_is_refused():
    with new_loom() as loom:
        loom.create_dataset("col_attrs/outside", data=np.arange(4), external=[("raw.bin", 0, 32)])
    assert "col_attrs/outside" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_cycle_of_groups_is_refused():
    with new_loom() as loom:
        loom["col_attrs/again"] = loom["col_attrs"]
    assert "nested past the limit" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_ids_with_gaps_yield_to_symbols():
    ours, summary = converted(
        write_loom(members={"row_attrs/Accession": text("E1", "", "", "E4", "E5")})
    )
    assert ours.var_names.name == "Gene"
    assert "row_attrs/Accession" in elements(summary, "warnings")


def test_integer_weights_widen_only_if_their_sums_need_it():
    weights = np.array([200, 100], "u1")
    members = graph("col_graphs/twice", [0, 0], [1, 1], weights) | graph(
        "col_graphs/once", [0, 2], [1, 1], weights
    )
    ours, _ = converted(write_loom(members=members))
    assert ours.obsp["twice"][0, 1] == 300
    assert ours.obsp["once"].dtype == "u1"
