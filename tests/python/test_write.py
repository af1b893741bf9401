"""`write`, judged by what anndata and loompy read."""

import os

import anndata
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import adatakit as ak
from datasets import Maker, assert_same_dataset
from objects import assert_identical, atlas
from support import CORPUS, corpus_files, dense, read


@pytest.mark.parametrize("seed", range(30))
def test_random_objects_come_back(seed):
    data = Maker(seed).dataset()
    name, options = [("out.h5ad", {}), ("out.zarr", {"zarr_format": 2})][seed % 2]
    ak.write(data, name, **options)
    assert_same_dataset(read(name), data)


@pytest.mark.newest
@pytest.mark.corpus
@pytest.mark.parametrize("name", corpus_files("h5ad"))
def test_real_objects_are_written_as_convert_writes_their_files(name):
    ak.convert(CORPUS / "h5ad" / name, "converted.h5ad")
    data = read("converted.h5ad")
    ak.write(data, "out.h5ad")
    assert_identical(read("out.h5ad"), data)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csc_matrix])
def test_a_view_is_written_and_stays_a_view(form):
    data = atlas(form=form)
    view = data[data.obs["type"] == "T", ::-3]
    result = ak.write(view, "out.h5ad", compression=None)
    assert (result.shape, result.output_format, view.is_view) == (view.shape, "h5ad", True)
    assert_same_dataset(read("out.h5ad"), view.copy())


def test_a_backed_object():
    atlas().write_h5ad("in.h5ad")
    ak.write(anndata.read_h5ad("in.h5ad", backed="r"), "out.h5ad")
    assert ak.diff("in.h5ad", "out.h5ad").same


def test_looms():
    data = atlas()
    ak.write(data, "out.loom", layer="twice")
    with loompy.connect("out.loom", "r") as loom:
        np.testing.assert_array_equal(loom[:, :], dense(data.layers["twice"]).T)
        assert loom.ca["type"].tolist() == data.obs["type"].tolist()
    ak.write(data, "scope.loom", scope=True, clusterings="type")
    assert ak.validate("scope.loom").valid
    with loompy.connect("scope.loom", "r", validate=False) as loom:
        assert loom.ca["Clusterings"]["0"].tolist() == data.obs["type"].cat.codes.tolist()


def test_the_layout_can_be_chosen():
    ak.write(atlas(), "out.h5ad", layout="csc")
    assert read("out.h5ad").layers["twice"].format == "csc"


@pytest.mark.newest
def test_what_people_keep_in_columns_and_uns():
    data = atlas(3, 2)
    given = {
        "objects": np.array([1, 2, 3], object),
        "gaps": np.array([True, None, False], object),
        "floats": pd.array([0.5, None, 2], "Float32"),
        "strings": pd.array(["a", None, ""], "string"),
        "inferred": pd.array(["a", None, ""], "str"),
        "big_endian": np.array([1, 2, 3], ">i4"),
        "bytes": np.array([b"a", b"b", "é".encode()]),
    }
    for name, column in given.items():
        data.obs[name] = column
    data.uns = {
        "list": [1, 2.5],
        "pair": ("a", "b"),
        "strided": np.arange(24).reshape(2, 3, 4)[:, ::2, ::-1],
        "masked": np.ma.masked_array([1.0, 2.0], [False, True]),
        "coo": scipy.sparse.coo_matrix(np.eye(2)),
        "truth": True,
    }
    ak.write(data, "out.h5ad")
    found = read("out.h5ad")
    assert found.obs["objects"].tolist() == found.obs["big_endian"].tolist() == [1, 2, 3]
    assert found.obs["gaps"].tolist() == [True, pd.NA, False]
    assert_identical(found.obs["floats"].to_numpy(), np.array([0.5, np.nan, 2], "f4"))
    assert_identical(found.obs[["strings", "inferred"]], data.obs[["strings", "inferred"]])
    assert found.obs["bytes"].tolist() == ["a", "b", "é"]
    assert (found.uns["list"].tolist(), found.uns["pair"].tolist()) == ([1, 2.5], ["a", "b"])
    assert_identical(found.uns["strided"], data.uns["strided"])
    assert_identical(found.uns["masked"], np.array([1, np.nan]))
    assert_identical(found.uns["coo"].toarray(), np.eye(2))
    assert found.uns["truth"] is True


def looped():
    mapping = {}
    mapping["again"] = mapping
    return mapping


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (np.array(["2020-01-01"], "M8[s]"), "dtype datetime64"),
        (["a", 1], r"Python objects \(int, str\)"),
        ([[1], [1, 2]], "unequal lists"),
        (2**70, r"Python objects \(int\)"),
        ({1: 2}, "has the name 1"),
        ({1, 2}, "is a set"),
        (pd.cut([1, 2], 2), "Interval"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "several columns called 'a'"),
        ("\ud800", "not UTF-8"),
        ("a\0b", "NUL"),
        (looped(), "nested more than"),
    ],
)
def test_what_no_file_can_hold_is_refused_by_name(value, problem):
    data = atlas(3, 2)
    data.uns["odd"] = value
    with pytest.raises(ak.Error, match=f"uns/odd.*{problem}"):
        ak.write(data, "out.h5ad")
    assert os.listdir() == []


@pytest.mark.parametrize("name", ["out.h5ad", "out.loom"])
def test_a_broken_sparse_matrix_is_refused(name):
    data = atlas()
    data.X.indices[7] = 40
    with pytest.raises(ak.DataError, match="X/indices: has the index 40 on an axis of length 40"):
        ak.write(data, name)
    assert os.listdir() == []


def test_an_output_is_replaced_only_on_request():
    ak.write(atlas(5), "out.h5ad")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        ak.write(atlas(6), "out.h5ad")
    assert ak.write(atlas(7), "out.h5ad", overwrite=True, dry_run=True).dry_run
    assert read("out.h5ad").n_obs == 5
    ak.write(atlas(8), "out.h5ad", overwrite=True)
    assert read("out.h5ad").n_obs == 8


def test_what_a_loom_cannot_hold_is_a_warning_and_in_the_result():
    data = atlas()
    data.raw = data
    with pytest.warns(ak.LeftOutWarning, match="raw"):
        result = ak.write(data, "out.loom")
    assert "raw" in [note.element for note in result.left_out]
    assert "Wrote out.loom: loom, 300 x 40" in repr(result)
