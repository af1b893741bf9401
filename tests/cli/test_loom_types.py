"""The types that a loom lacks: recorded beside plain values, and restored only while they fit."""

import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import save, small
from looms import counts, read_loom
from support import assert_same, convert, converted, elements, read


def typed():
    obs = {
        "stage": pd.Categorical(["late", None, "early", "late"], ["late", "é", "early"], True),
        "blank": pd.Categorical(["", None, "a", ""]),
        "cluster": pd.Categorical([10, 2, None, 2], [10, 2, 7]),
        "truth": pd.Categorical([True, False, True, True]),
        "count": pd.array([1, None, -3, 4], "Int16"),
        "whole": pd.array([1, 2, 3, 2**63], "UInt64"),
        "doublet": pd.array([True, None, False, False], "boolean"),
    }
    data = small(obs=obs, var={"highly_variable": [True, False, True]})
    data.layers["seen"] = counts(4, 3) > 0
    data.obsm["one"] = np.ones((4, 1), bool)
    data.obsp["near"] = scipy.sparse.csr_matrix(np.eye(4, dtype=bool))
    data.uns = {"scaled": False, "batches": np.array(["only"], object)}
    return data


@pytest.mark.parametrize("flags", [(), ("--scope",)])
def test_a_round_trip_restores_every_type(flags):
    source = read(save(typed()))
    convert("in.h5ad", "a.loom", *flags)
    convert("a.loom", "b.loom", *flags)
    result, summary = converted("b.loom")
    pd.testing.assert_frame_equal(result.obs[list(source.obs)], source.obs, check_names=False)
    assert list(result[:, result.var.highly_variable].var_names) == ["g0", "g2"]
    assert_same(result.layers["seen"], source.layers["seen"])
    assert_same(result.obsm["one"], source.obsm["one"])
    assert_same(result.obsp["near"], source.obsp["near"])
    assert result.uns["loom"]["attrs"]["scaled"] in (False, np.False_)
    assert list(result.uns["loom"]["attrs"]["batches"]) == ["only"]
    assert list(result.uns["loom"]) == ["attrs"]
    assert not summary["warnings"]


def test_other_readers_see_plain_values():
    convert(save(typed()), "a.loom")
    with loompy.connect("a.loom", "r") as loom:
        assert list(loom.ca.stage) == ["late", "", "early", "late"]
        assert_same(loom.ra.highly_variable, np.array([1, 0, 1], "u1"))
        assert set(loom.attrs.keys()) == {"LOOM_SPEC_VERSION", "scaled", "batches"}
    assert list(read_loom("a.loom").obs["truth"]) == [1, 0, 1, 1]


def test_edits_by_loompy_are_read_as_they_are():
    convert(save(typed()), "a.loom")
    with loompy.connect("a.loom") as loom:
        loom.ca.stage = np.array(list("wxyz"))
        loom.ra.highly_variable = np.array([2, 0, 1])
        loom.layers["seen"][0, 0] = 5
    result, summary = converted("a.loom")
    assert list(result.obs["stage"]) == list("wxyz")
    assert list(result.var["highly_variable"]) == [2, 0, 1]
    assert result.layers["seen"][0, 0] == 5
    assert list(elements(summary, "warnings")) == ["layers/seen"]


@pytest.mark.parametrize("name, value", [("stage", "new"), ("count", 0.5), ("doublet", 2)])
def test_a_record_that_no_longer_fits_changes_no_value(name, value):
    convert(save(typed()), "a.loom")
    with h5py.File("a.loom", "r+") as file:
        file[f"col_attrs/{name}"][0] = value
    result, summary = converted("a.loom")
    assert result.obs[name].iloc[0] == value
    assert list(elements(summary, "warnings")) == [f"col_attrs/{name}"]


@pytest.mark.newest
@pytest.mark.parametrize("dtype", ["string", "str"])
def test_string_dtypes_come_back(dtype):
    import anndata

    with anndata.settings.override(allow_write_nullable_strings=True):
        save(small(obs={"note": pd.array(["a", None, "", "é"], dtype)}))
    convert("in.h5ad", "a.loom")
    notes = converted("a.loom")[0].obs["note"]
    pd.testing.assert_extension_array_equal(notes.array, read("in.h5ad").obs["note"].array)
