"""h5ad from R's writers, and elements on which anndata would refuse the whole file."""

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import save, small
from looms import text
from support import CORPUS, assert_same, converted, elements, findings, read, replace, run

NA = -(2**31)


def with_column(values, labels=None, linked=False, **attributes):
    """A table of anndata 0.7, which R's writers copy."""
    with h5py.File(save(small()), "r+") as file:
        file["obs/k"] = values
        file["obs/k"].attrs.update(attributes)
        file["obs"].attrs.update({"column-order": text("k"), "encoding-version": "0.1.0"})
        if labels is not None:
            file["obs/__categories/k"] = text(*labels)
        if linked:
            file["obs/k"].attrs["categories"] = file["obs/__categories/k"].ref
    return converted("in.h5ad")[0].obs["k"]


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("codes", [np.array([0, 2, NA, 1], "i4"), np.array([0, 2, np.nan, 1])])
def test_factors_get_their_labels_and_their_na(codes, linked):
    column = with_column(codes, ["B", "NK", "T"], linked)
    assert list(column.cat.categories) == ["B", "NK", "T"]
    assert list(column.cat.codes) == [0, 2, -1, 1]


def test_numbers_that_are_no_codes_get_no_labels():
    assert list(with_column(np.array([1, 2, 3, 3], "i4"), ["B", "NK", "T"])) == [1, 2, 3, 3]
    with h5py.File("out.h5ad") as copy:
        assert list(copy["obs/__categories/k"].asstr()) == ["B", "NK", "T"]


def test_na_in_the_categorical_of_a_newer_layout():
    with h5py.File(save(small(obs={"k": pd.Categorical(list("abab"))})), "r+") as file:
        replace(file, "obs/k/codes", np.array([0, NA, 1, 1], "i4"))
    assert list(converted("in.h5ad")[0].obs["k"].cat.codes) == [0, -1, 1, 1]


@pytest.mark.parametrize(
    "values, attributes, expected",
    [
        (np.array([5, NA, 0, 1], "i4"), {}, pd.array([5, None, 0, 1], "Int32")),
        (
            np.array([1, NA, 0, 1], "i4"),
            {"storage.mode": "logical"},
            pd.array([True, None, False, True]),
        ),
        (
            np.array([1, 2, 0, 1], h5py.enum_dtype({"FALSE": 0, "TRUE": 1, "NA": 2})),
            {},
            pd.array([True, None, False, True]),
        ),
        (
            np.array([1, 2, 2, 1], h5py.enum_dtype({"z": 1, "a": 2})),
            {},
            pd.Categorical(list("zaaz"), list("za")),
        ),
    ],
)
def test_the_other_types_of_r(values, attributes, expected):
    assert with_column(values, **attributes).values.equals(expected)


def test_the_smallest_integer_that_anndata_wrote_is_a_number():
    values = np.array([NA, 0, 1, 2], "i4")
    assert_same(converted(save(small(obs={"k": values})))[0].obs["k"], values)


@pytest.mark.corpus
def test_seuratdisk_factors_are_the_labels_that_it_stored():
    path = CORPUS / "h5ad/seuratdisk_pbmc_small.h5ad"
    result = converted(path)[0]
    with h5py.File(path) as file:
        assert len(file["obs/__categories"]) > 0
        for name, labels in file["obs/__categories"].items():
            assert list(result.obs[name]) == list(labels.asstr()[:][file[f"obs/{name}"][:]])


def test_encodings_in_another_letter_case():
    with h5py.File(save(small()), "r+") as file:
        file.attrs["encoding-type"] = "AnnData"
        file["X"].attrs["encoding-type"] = "CSR_matrix"
    assert_same(converted("in.h5ad")[0].X, small().X)
    assert set(findings("in.h5ad")[0]) == {"/", "X"}


def test_a_slash_in_a_name_is_no_group():
    with h5py.File(save(small(layers={"new_total": np.zeros((4, 3))})), "r+") as file:
        file["layers/new/total"], file["obsm/pca/a/b"] = np.ones((4, 3)), np.ones((4, 2))
    result, summary = converted("in.h5ad")
    assert {name: layer.sum() for name, layer in result.layers.items() if name} == {
        "new_total": 0,
        "new_total_1": 12,
    }
    assert list(result.obsm) == ["pca_a_b"]
    assert set(elements(summary, "renamed")) == {"layers/new/total", "obsm/pca/a/b"}
    assert set(findings("in.h5ad")[0]) == {"layers/new", "obsm/pca", "obsm/pca/a"}
    run("diff", "in.h5ad", "out.h5ad")


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
def test_a_graph_of_other_cells_is_kept_out_of_the_way(form):
    with h5py.File(save(small(uns={"old": {"distances": form(np.eye(7))}})), "r+") as file:
        file.move("uns/old", "uns/neighbors")
    assert list(findings("in.h5ad")[0]) == ["uns/neighbors/distances"]
    result, summary = converted("in.h5ad")
    assert_same(result.uns["neighbors"]["distances_of_other_cells"], np.eye(7))
    assert list(elements(summary, "renamed")) == ["uns/neighbors/distances"]
    assert not findings("out.h5ad")[0]


def test_a_graph_that_a_subset_outgrows_is_too():
    save(small(obsp={"distances": np.eye(4)}, uns={"neighbors": {"distances": np.eye(4)}}))
    run("subset", "in.h5ad", "-q", "obs_names != c0", "-o", "out.h5ad")
    assert_same(read("out.h5ad").obsp["distances"], np.eye(3))


@pytest.mark.parametrize(
    "categories, expected",
    [(text("a", "b", "a"), ["a", "b", "a", "a"]), ([1, np.nan, 2], [1, None, 2, 1])],
)
def test_categories_that_pandas_refuses_are_mended(categories, expected):
    with h5py.File(save(small(obs={"k": pd.Categorical(list("abca"))})), "r+") as file:
        replace(file, "obs/k/categories", categories)
    result, summary = converted("in.h5ad")
    assert [None if pd.isna(value) else value for value in result.obs["k"]] == expected
    assert list(elements(summary, "warnings")) == ["obs/k"]


def test_what_obsm_may_not_hold_moves_to_uns():
    uns = {
        "labels": pd.Categorical(list("abab")),
        "table": pd.DataFrame({"n": range(4)}, list("wxyz")),
    }
    with h5py.File(save(small(uns=uns)), "r+") as file:
        for name in uns:
            file.move(f"uns/{name}", f"obsm/{name}")
    result, summary = converted("in.h5ad")
    assert set(result.uns) == {"obsm_labels", "obsm_table"}
    assert list(result.uns["obsm_table"].index) == list("wxyz")
    assert set(elements(summary, "renamed")) == {"obsm/labels", "obsm/table"}


def test_neighbours_that_are_a_single_value():
    with h5py.File(save(small(uns={"k": 15})), "r+") as file:
        file.move("uns/k", "uns/neighbors")
    assert list(findings("in.h5ad")[0]) == ["uns/neighbors"]
    assert converted("in.h5ad")[0].uns["neighbors_1"] == 15
