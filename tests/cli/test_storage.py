"""How values are laid out in a file: the parts of HDF5 that we write ourselves, the choice of
codecs, and chunks that were never stored."""

import json
import os
import resource
from pathlib import Path

import anndata
import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from support import assert_same, convert, converted, elements, findings, read, run


def named(prefix, count):
    return pd.DataFrame(index=pd.Index([f"{prefix}{i}" for i in range(count)], dtype=object))


def saved(x, **slots):
    slots = {"obs": named("c", x.shape[0]), "var": named("g", x.shape[1])} | slots
    data = anndata.AnnData(**slots)
    data.X = x  # The constructor of anndata 0.8 would cast it.
    data.write_h5ad("in.h5ad")
    return "in.h5ad"


def with_x(path, shape, dtype="f4", **storage):
    """An h5ad whose X is open, and has nothing written yet."""
    anndata.AnnData(obs=named("c", shape[0]), var=named("g", shape[1])).write_h5ad(path)
    file = h5py.File(path, "r+")
    file.pop("X", None)
    marks = {"encoding-type": "array", "encoding-version": "0.2.0"}
    file.create_dataset("X", shape, dtype, **storage).attrs.update(marks)
    return file


@pytest.mark.parametrize("chunks", [5000, 2, 63, 64, 65, 4096, 4097])
def test_hdf5_reads_and_edits_our_index_of_chunks(chunks):
    rng = np.random.default_rng(chunks)
    x = np.zeros((160, 80), "f4")
    x[::2].flat[rng.choice(x.size // 2, chunks, replace=False)] = rng.integers(1, 9, chunks)
    with with_x("in.h5ad", x.shape, chunks=(2, 1), compression="gzip") as file:
        for row, column in zip(*x.nonzero(), strict=True):
            file["X"][row, column] = x[row, column]
    convert("in.h5ad", "out.h5ad")
    with h5py.File("out.h5ad", "r+") as file:
        assert file["X"].id.get_num_chunks() == chunks
        assert_same(file["X"][()], x)
        for row in rng.permutation(len(x))[:100]:
            x[row] = file["X"][row] = rng.random(80, "f4")
    assert_same(read("out.h5ad").X, x)
    assert_same(converted(Path("out.h5ad").rename("edited.h5ad"))[0].X, x)


def test_loompy_adds_cells_to_our_loom():
    x = scipy.sparse.random(2100, 1300, 0.01, "csr", "f4", random_state=0)
    convert(saved(x), "out.loom")
    more = np.ones((1300, 300), "f4")
    with loompy.connect("out.loom") as loom:
        loom.add_columns(more, {"CellID": named("new", 300).index.to_numpy()})
    with loompy.connect("out.loom", "r") as loom:
        assert_same(loom[:, :], np.hstack([x.T.toarray(), more]))
        assert list(loom.ca.CellID[2099:2101]) == ["c2099", "new0"]


@pytest.mark.parametrize("count", [40_000, 127, 128, 129, 169, 170, 171, 255])
def test_hdf5_reads_and_edits_our_heap_of_text(count):
    rng = np.random.default_rng(count)
    lengths = rng.integers(0, 40 if count > 1000 else 5, count)
    lengths[:2] = (0, 70_000) if count > 1000 else (1, 1)
    texts = np.array(["γ"[:n] + "x" * n for n in lengths], object)
    convert(saved(np.ones((2, 2), "f4"), uns={"texts": texts}), "out.h5ad")
    with h5py.File("out.h5ad", "r+") as file:
        assert file["uns/texts"].asstr()[()].tolist() == texts.tolist()
        for at in rng.integers(count, size=200):
            texts[at] = file["uns/texts"][at] = "edited" * rng.integers(4)
    assert read("out.h5ad").uns["texts"].tolist() == texts.tolist()


@pytest.mark.parametrize("text_fields, rows", [(12, 6000), (1, 300), (3, 5), (40, 7)])
def test_text_among_the_numbers_of_records(text_fields, rows):
    dtype = [("first", "i1")]
    for i in range(text_fields):
        dtype += [(f"text{i}", h5py.string_dtype()), (f"number{i}", "i2" if i % 2 else "f8")]
    records = np.zeros(rows, np.dtype(dtype, align=text_fields == 3))
    for name in records.dtype.names:
        is_text = name.startswith("text")
        records[name] = [f"{name}/{i}" * (i % 3) if is_text else i % 99 for i in range(rows)]
    with h5py.File(saved(np.ones((2, 2), "f4")), "r+") as file:
        marks = {"encoding-type": "rec-array", "encoding-version": "0.2.0"}
        file.create_dataset("uns/table", data=records, compression="gzip").attrs.update(marks)
    assert converted("in.h5ad")[0].uns["table"].tolist() == records.tolist()


def log_normalised(dtype):
    rng = np.random.default_rng(0)
    counts = scipy.sparse.csr_matrix(rng.poisson(rng.lognormal(-2, 1.5, 3000), (1500, 3000)))
    scale = np.repeat(1e4 / np.asarray(counts.sum(axis=1)).ravel(), np.diff(counts.indptr))
    values = np.log1p(counts.data * scale).astype(dtype)
    return scipy.sparse.csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_bytes_are_shuffled_only_where_that_helps(dtype):
    x = log_normalised(dtype)
    ramp = np.linspace(0, 1, 60_000).reshape(1500, 40)
    convert(saved(x, obsm={"ramp": ramp}, layers={"dense": x.toarray()}), "out.h5ad")
    with h5py.File("out.h5ad") as file:
        paths = ("X/data", "X/indices", "obsm/ramp", "layers/dense")
        assert [file[path].shuffle for path in paths] == [False, True, True, False]
    convert(saved(x), "out.h5ad")
    read("in.h5ad").write_h5ad("theirs.h5ad", compression="gzip")
    assert Path("out.h5ad").stat().st_size < Path("theirs.h5ad").stat().st_size
    assert_same(read("out.h5ad").X, x)


@pytest.mark.newest
def test_zarr_is_no_larger_than_anndatas():
    def codecs_of(path):
        codecs = json.loads(Path(path, "zarr.json").read_text())["codecs"]
        return [codec["name"] for codec in codecs[0].get("configuration", {}).get("codecs", codecs)]

    def size_of(store):
        return sum(file.stat().st_size for file in Path(store).rglob("*") if file.is_file())

    x = log_normalised("f4")
    convert(saved(x), "out.zarr")
    read("in.h5ad").write_zarr("theirs.zarr")
    assert size_of("out.zarr") < size_of("theirs.zarr")
    assert codecs_of("out.zarr/X/data") == ["bytes", "zstd"]
    assert codecs_of("out.zarr/X/indices") == ["bytes", "blosc", "crc32c"]
    assert_same(read("out.zarr").X, x)
    assert_same(converted("out.zarr")[0].X, x)
    convert("in.h5ad", "plain.zarr", "--compression", "zstd")
    assert codecs_of("plain.zarr/X/indices") == ["bytes", "zstd"]


@pytest.mark.newest
@pytest.mark.release
def test_a_filter_plugin_is_loaded():
    import hdf5plugin

    with with_x("in.h5ad", (200, 50), **hdf5plugin.LZ4()) as file:
        file["X"][:] = 7
    plugins = os.environ | {"HDF5_PLUGIN_PATH": hdf5plugin.PLUGIN_PATH}
    run("convert", "in.h5ad", "-o", "out.h5ad", env=plugins)
    assert_same(read("out.h5ad").X, np.full((200, 50), 7, "f4"))


CHUNKED = {"chunks": (500, 1000), "compression": "gzip"}
OTHER_TYPES = [CHUNKED | {"dtype": dtype} for dtype in (">i2", "f2", "c8")]


@pytest.mark.release
@pytest.mark.parametrize("storage", [CHUNKED | {"fillvalue": np.nan}, CHUNKED, *OTHER_TYPES, {}])
def test_what_was_never_stored_is_never_filled_in(storage):
    """Filling 160 GB would take minutes, and the system ends a process after 20 s of them."""

    def limited(*command, status=0):
        limit = (resource.RLIMIT_CPU, (20, 20))
        return run(*command, status=status, preexec_fn=lambda: resource.setrlimit(*limit))

    with with_x("in.h5ad", (200_000, 200_000), **storage) as file:
        if storage:
            file["X"][150_000, 7] = 3
    limited("validate", "in.h5ad")
    limited("convert", "in.h5ad", "-o", "out.h5ad")
    limited("diff", "in.h5ad", "out.h5ad")
    with h5py.File("out.h5ad", "r+") as file:
        file["X"][199_999, 5] = 2
    assert "199999" in limited("diff", "in.h5ad", "out.h5ad", status=1).stdout.replace(",", "")


@pytest.mark.parametrize("dtype, fill", [("f2", 1.5), ("c8", 2j), (">f4", 3), ("S3", b"abc")])
@pytest.mark.parametrize("target", ["out.h5ad", "out.zarr"])
def test_any_fill_value_is_kept(dtype, fill, target):
    with h5py.File(saved(np.ones((2, 2), "f4")), "r+") as file:
        fill = np.array(fill, dtype)
        file.create_dataset("uns/x", (9,), dtype, chunks=(2,), compression="gzip", fillvalue=fill)
    convert("in.h5ad", target)
    convert(target, "back.h5ad")
    assert read("back.h5ad").uns["x"].astype(dtype).tolist() == [fill.item()] * 9


def test_different_fill_values_differ():
    for path, fill in (("a.h5ad", 0), ("b.h5ad", 1)):
        with_x(path, (30, 20), chunks=(5, 5), fillvalue=fill).close()
    assert "X" in run("diff", "a.h5ad", "b.h5ad", status=1).stdout
    assert_same(converted("b.h5ad", "--layout", "csr")[0].X, np.ones((30, 20), "f4"))


def labelled_cells(cells, columns):
    rng = np.random.default_rng(0)
    obs = named("c", cells)
    for i in range(columns):
        codes = rng.integers(-1, 3, cells)
        obs[f"type{i}"] = pd.Categorical.from_codes(codes, ["γδ T", "B", "a&amp;b"])
    return obs


def test_a_loom_of_mostly_text_is_of_the_version_that_compresses_it():
    obs = labelled_cells(50_000, 21)
    source = saved(np.ones((len(obs), 2), "f4"), obs=obs, uns={"title": "é", "sure": True})
    summary = convert(source, "out.loom")
    assert "--loom-version 3" in elements(summary, "notes")["LOOM_SPEC_VERSION"]
    with loompy.connect("out.loom", "r") as loom:
        assert (loom.attrs["LOOM_SPEC_VERSION"], loom.attrs["title"]) == ("2.0.1", "é")
        assert loom.ca.type3.tolist() == obs.type3.astype(object).fillna("").tolist()
    with h5py.File("out.loom") as file:
        assert file.attrs["title"] == b"&#233;"
        assert "attrs" not in file
    assert findings("out.loom") == ({}, {})

    convert(source, "newer.loom", "--loom-version", "3")
    assert Path("out.loom").stat().st_size < Path("newer.loom").stat().st_size / 10
    back, summary = converted("out.loom")
    pd.testing.assert_frame_equal(back.obs[obs.columns], read(source).obs, check_names=False)
    assert (
        back.uns["loom"]["attrs"]["sure"] is np.True_ or back.uns["loom"]["attrs"]["sure"] is True
    )
    assert not summary["warnings"] + summary["left_out"]
    assert back.uns["loom"]["attrs"]["title"] == "é"

    with loompy.connect("out.loom") as loom:
        del loom.attrs.title
    assert "title" not in converted("out.loom")[0].uns["loom"]["attrs"]


def test_one_long_text_keeps_a_loom_at_version_3():
    obs = labelled_cells(50_000, 21)
    obs["remark"] = ["x" * 9999, *obs.index[1:]]
    convert(saved(np.ones((len(obs), 2), "f4"), obs=obs), "out.loom")
    with h5py.File("out.loom") as file:
        assert file["attrs/LOOM_SPEC_VERSION"][()] == b"3.0.0"


@pytest.mark.parametrize("flags", [[], ["--scope"]])
def test_a_small_loom_of_version_2(flags):
    obs = labelled_cells(30, 1).assign(empty="")
    source = saved(np.ones((30, 2), "f4"), obs=obs, obsm={"X_umap": np.ones((30, 2))})
    convert(source, "old.loom", "--loom-version", "2", *flags)
    convert(source, "new.loom", *flags)
    assert findings("old.loom") == findings("new.loom")
    pd.testing.assert_frame_equal(converted("old.loom")[0].obs, converted("new.loom")[0].obs)
