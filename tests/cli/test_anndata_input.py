"""Reading h5ad, sound and damaged, and what copies of it keep."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import assert_same_dataset, save, small
from looms import text
from support import (
    assert_same,
    convert,
    converted,
    elements,
    peak_megabytes,
    read,
    refusal,
    replace,
    run,
)

COPY = ("convert", "in.h5ad", "-o", "out.h5ad")


def mark(node, encoding, version="0.1.0"):
    node.attrs.update({"encoding-type": encoding, "encoding-version": version})
    return node


def raw_chunks(dataset):
    return [dataset.id.read_direct_chunk((at,)) for at in range(0, len(dataset), dataset.chunks[0])]


def test_copy_that_keeps_its_codec_keeps_the_chunks():
    data = small(500, 400)
    convert(save(data, compression="gzip", compression_opts=9), "out.h5ad")
    with h5py.File("in.h5ad") as source, h5py.File("out.h5ad") as copy:
        for part in ("X/data", "X/indices"):
            assert raw_chunks(copy[part]) == raw_chunks(source[part])
    assert_same_dataset(read("out.h5ad"), data)


def test_damaged_chunk_is_not_copied():
    with h5py.File(save(small(500, 400), compression="gzip"), "r+") as file:
        file["X/data"].id.write_direct_chunk((0,), b"\x78\x01 not deflate")
    assert "in.h5ad: X/data" in refusal(*COPY)


@pytest.mark.newest
@pytest.mark.parametrize("plugin", ["Zstd", "Blosc"])
def test_plugin_filters(plugin):
    import hdf5plugin

    data = small(300, 200)
    with h5py.File(save(data), "r+") as file:
        for path in ("X/data", "X/indices"):
            values = file.pop(path)[()]
            file.create_dataset(path, data=values, **getattr(hdf5plugin, plugin)())
        file.create_dataset("uns/words", data=text(*["word"] * 500), **hdf5plugin.Zstd())
    result, _ = converted("in.h5ad")
    assert_same(result.X, data.X)
    assert list(result.uns["words"]) == ["word"] * 500


@pytest.mark.parametrize("index_type", ["u1", "i4", "u4", "i8"])
def test_indices_of_any_type_are_read_and_unused_ones_dropped(index_type):
    with h5py.File(save(small(2, 3)), "r+") as file:
        replace(file, "X/data", np.array([1, 2, 4, 0, 9], "f4"))
        replace(file, "X/indices", np.array([2, 0, 2, 1, 0], index_type))
        replace(file, "X/indptr", np.array([0, 3, 4], "u8"))
    assert_same(converted("in.h5ad")[0].X, np.array([[2, 0, 5], [0, 0, 0]], "f4"))
    with h5py.File("out.h5ad") as file:
        assert file["X/indices"][:].tolist() == [2, 0, 2, 1]
        assert file["X/indices"].dtype == file["X/indptr"].dtype == "i4"


@pytest.mark.parametrize(
    "path, values, problem",
    [
        ("X/indptr", [0, 4, 2, 6, 9], "X/indptr: decreases"),
        ("X/indptr", [1, 2, 4, 6, 9], "X/indptr: starts at 1"),
        ("X/indptr", [0, 2, 4, 6, 99], "X/indptr: ends at 99"),
        ("X/indptr", [0, 9], "X/indptr: has 2 pointers"),
        ("X/indices", np.full(9, 3, "i4"), "X/indices: has the index 3"),
        ("X/indices", np.full(9, -1, "i4"), "X/indices: has the index -1"),
        ("X/indices", np.full(9, 2**32, "i8"), "X/indices: has the index 4294967296"),
        ("X/indices", [0], "X/indices: has 1 indices"),
        ("obs/kind/codes", [0, 1, 2, 0], "obs/kind: has the code 2"),
        ("obs/kind/codes", [0, 1], "obs/kind: is a categorical of shape 2"),
        ("obsm/pca", np.ones((5, 2)), "obsm/pca: has shape 5 x 2"),
        ("obs/kind", None, "obs/kind: is missing"),
        ("X/data", None, "X/data: is missing"),
    ],
)
def test_damage_is_named(path, values, problem):
    data = small(obs={"kind": pd.Categorical(list("abab"))}, obsm={"pca": np.ones((4, 2))})
    with h5py.File(save(data), "r+") as file:
        if values is None:
            del file[path]
        else:
            replace(file, path, values)
    assert f"in.h5ad: {problem}" in refusal(*COPY)


@pytest.mark.parametrize("hop", [("a.h5ad",), ("a.zarr",), ("a.zarr", "--zarr-format", 2)])
def test_none_and_string_dtypes_keep_their_encodings(hop):
    with h5py.File(save(small(obs={"note": list("abcd")})), "r+") as file:
        for path, mask, shown in [("obs/_index", [0] * 4, "NaN"), ("obs/note", [0, 1, 0, 0], "NA")]:
            del file[path]
            group = mark(file.create_group(path), "nullable-string-array")
            group["values"], group["mask"] = text("w", "", "y", "x"), np.array(mask, bool)
            group.attrs["na-value"] = shown
        mark(file.create_dataset("uns/base", data=h5py.Empty("f4")), "null")
    assert not convert("in.h5ad", *hop)["left_out"]
    assert not convert(hop[0], "out.h5ad")["left_out"]
    run("diff", "in.h5ad", "out.h5ad", "--strict")
    run("subset", "out.h5ad", "-q", "obs_names != y", "--inplace")
    with h5py.File("out.h5ad") as file:
        assert file["uns/base"].shape is None
        assert file["uns/base"].attrs["encoding-type"] == "null"
        assert file["obs/note/mask"][:].tolist() == [False, True, False]
        assert [file[f"obs/{name}"].attrs["na-value"] for name in ("_index", "note")] == [
            "NaN",
            "NA",
        ]


@pytest.mark.newest
@pytest.mark.parametrize("hop", [("a.h5ad",), ("a.zarr",), ("a.zarr", "--zarr-format", 2)])
def test_an_object_from_scanpy_equals_its_copy(hop):
    import scanpy

    data = small(obs={"note": pd.array(["a", None, "", "d"], "string")})
    data.obs["plain"] = pd.array(["w", "x", None, "z"], "str")
    data.var_names = data.var_names.astype("string")
    scanpy.pp.log1p(data)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad("in.h5ad", convert_strings_to_categoricals=False)
    convert("in.h5ad", *hop)
    run("concat", hop[0], "in.h5ad", "--uns-merge", "same", "-o", "both.h5ad")
    source, copy, both = read("in.h5ad"), read(hop[0]), read("both.h5ad")
    assert copy.uns["log1p"] == both.uns["log1p"] == {"base": None}
    pd.testing.assert_frame_equal(copy.obs, source.obs)
    pd.testing.assert_frame_equal(both.obs, pd.concat([source.obs, source.obs]))
    pd.testing.assert_index_equal(copy.var_names, source.var_names)


def test_an_unmarked_none_is_not_given_an_encoding_that_old_readers_lack():
    with h5py.File(save(small()), "r+") as file:
        file["uns/nothing"] = h5py.Empty("f4")
    assert list(elements(converted("in.h5ad")[1], "left_out")) == ["uns/nothing"]


@pytest.mark.parametrize(
    "path, value",
    [
        ("X/note", np.arange(3)),
        ("obs/kind/note", np.arange(3)),
        ("uns/grid", np.array([[1, 2]], h5py.enum_dtype({"a": 1, "b": 2}))),
    ],
)
def test_whatever_is_not_read_is_named(path, value):
    with h5py.File(save(small(obs={"kind": pd.Categorical(list("abab"))})), "r+") as file:
        file[path] = value
    assert list(elements(converted("in.h5ad")[1], "left_out")) == [path]


def test_a_stray_file_in_a_zarr_store_is_named():
    convert(save(small()), "in.zarr")
    Path("in.zarr/uns/notes.txt").write_text("kept by hand")
    Path("in.zarr/.DS_Store").write_text("")
    assert list(elements(converted("in.zarr")[1], "left_out")) == ["uns/notes.txt"]


def test_unknown_encodings_are_copied_as_they_are():
    with h5py.File(save(small()), "r+") as file:
        group = mark(file.create_group("obsm/ragged"), "awkward-array")
        group.attrs.update(form='{"class": "ListOffsetArray"}', length=4)
        group["node0-offsets"] = np.arange(5)
        mark(file.create_dataset("uns/future", data=[1.5]), "array", "9.0.0")
    convert("in.h5ad", "between.zarr")
    summary = convert("between.zarr", "out.h5ad")
    assert set(elements(summary, "notes")) == {"obsm/ragged", "uns/future"}
    with h5py.File("in.h5ad") as source, h5py.File("out.h5ad") as copy:
        for path in ("obsm/ragged", "uns/future"):
            assert dict(copy[path].attrs) == dict(source[path].attrs)
        assert_same(copy["obsm/ragged/node0-offsets"], np.arange(5))
    left_out = elements(convert("in.h5ad", "out.loom"), "left_out")
    assert set(left_out) == {"obsm/ragged", "uns/future"}


def test_unknown_root_member_moves_to_uns():
    with h5py.File(save(small()), "r+") as file:
        file["notes/lanes"] = [1, 2]
    assert list(converted("in.h5ad")[0].uns["notes"]["lanes"]) == [1, 2]


def test_table_wider_than_the_default_hdf5_format_allows():
    with h5py.File(save(small()), "r+", libver="v108") as file:
        table = mark(file.create_group("uns/wide"), "dataframe", "0.2.0")
        table.attrs.update({"_index": "i", "column-order": text(*map(str, range(4200)))})
        for name in [*range(4200), "i"]:
            table[str(name)] = [1]
    convert("in.h5ad", "out.h5ad")
    with h5py.File("out.h5ad") as file:
        assert len(file["uns/wide"].attrs["column-order"]) == 4200


def test_option_without_a_use_is_refused():
    save(small())
    for flags in [("--layer", "x"), ("--zarr-format", "2"), ("--compression", "zstd")]:
        assert refusal(*COPY, *flags, status=2)


@pytest.mark.release
def test_transposing_stays_within_the_budget():
    band = scipy.sparse.random(500, 4000, 0.25, "csr", "f8", random_state=0)
    matrix = scipy.sparse.vstack([band] * 30, "csr")
    save(small(*matrix.shape, X=matrix))
    assert matrix.data.nbytes + matrix.indices.nbytes > 150e6
    assert peak_megabytes(*COPY, "--layout", "csc", "--memory", "32M") < 80
    result = read("out.h5ad").X
    assert result.format == "csc"
    assert (result != matrix).nnz == 0


@pytest.mark.newest
def test_blosc_chunks_that_skipped_their_filter_and_none_reach_zarr_3():
    import hdf5plugin

    with h5py.File(save(small()), "r+") as file:
        file.create_dataset("uns/tiny", data=[1.5], **hdf5plugin.Blosc())
        mark(file.create_dataset("uns/base", data=h5py.Empty("f4")), "null")
    convert("in.h5ad", "out.zarr", "--compression", "blosc")
    assert read("out.zarr").uns == {"tiny": [1.5], "base": None}


@pytest.mark.parametrize("storage", [{}, {"chunks": (700, 1), "compression": "lzf"}])
@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_strings_that_were_rewritten_or_never_written(storage, libver):
    rng = np.random.default_rng(0)
    save(small())
    with h5py.File("in.h5ad", "r+", libver=libver) as file:
        texts = file.create_dataset("uns/texts", (5000, 2), h5py.string_dtype(), **storage)
        texts[:4000] = [[f"é{i}" * (i % 9), "x" * (i % 2) * 70_000 * (i < 4)] for i in range(4000)]
        for row in rng.integers(4000, size=200):
            texts[row, 0] = f"again {row}"
        expected = texts.asstr()[()].tolist()
    assert converted("in.h5ad")[0].uns["texts"].tolist() == expected
