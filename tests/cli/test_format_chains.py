"""Seeded random datasets through random chains of formats, against the object in memory."""

from pathlib import Path

import loompy
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import Maker, assert_same_dataset, assert_same_element, save, small
from support import assert_same, convert, converted, dense, elements, read

HOPS = [
    (".h5ad",),
    (".h5ad", "--compression", "lzf"),
    (".h5ad", "--compression", "none"),
    (".zarr.zip",),
    *[
        (".zarr", "--zarr-format", version, "--compression", codec)
        for version in "23"
        for codec in ("gzip", "zstd", "blosc", "none")
    ],
]


def through_stores(maker, path, hops):
    for hop in range(hops):
        suffix, *flags = maker.pick(HOPS)
        convert(path, f"hop{hop}{suffix}", *flags, "--threads", maker.pick([1, 3]))
        path = f"hop{hop}{suffix}"
    return path


@pytest.mark.parametrize("seed", range(40))
def test_anndata_stores_lose_nothing(seed):
    maker = Maker(seed)
    data = maker.dataset()
    last = through_stores(maker, save(data, compression=maker.pick([None, "gzip", "lzf"])), 3)
    result, summary = converted(last)
    assert_same_dataset(result, data)
    assert not summary["left_out"]


@pytest.mark.parametrize("version", ["2", pytest.param("3", marks=pytest.mark.newest)])
@pytest.mark.parametrize("seed", range(100, 115))
def test_anndata_reads_our_zarr(seed, version):
    maker = Maker(seed)
    data = maker.dataset()
    codec = maker.pick(["gzip", "zstd", "blosc", "none"])
    convert(save(data), "out.zarr", "--zarr-format", version, "--compression", codec)
    assert_same_dataset(read("out.zarr"), data)


def as_a_loom_holds(values):
    """The model: no booleans, categories or masks."""
    series = pd.Series(values)
    if pd.api.types.infer_dtype(series.astype(object)) == "string" or series.dtype == object:
        return series.astype(object).where(series.notna(), "").to_numpy(object)
    if isinstance(series.dtype, pd.CategoricalDtype):
        numpy_type = series.cat.categories.to_numpy().dtype
        if numpy_type.kind == "O":
            return series.astype(object).where(series.notna(), "").to_numpy(object)
    else:
        numpy_type = getattr(series.dtype, "numpy_dtype", series.dtype)
    if series.isna().any() and not isinstance(values, np.ndarray):
        return np.array([np.nan if pd.isna(value) else float(value) for value in values], "f8")
    return without_booleans(np.array(series.tolist(), numpy_type))


def without_booleans(matrix):
    matrix = dense(matrix)
    return matrix.astype("u1") if matrix.dtype == bool else matrix


@pytest.mark.parametrize("seed", range(200, 240))
def test_looms_lose_only_what_they_name(seed):
    maker = Maker(seed)
    data = maker.dataset()
    codec = maker.pick(["gzip", "gzip", "lzf", "none"])
    summary = convert(through_stores(maker, save(data), 1), "out.loom", "--compression", codec)
    left_out, warnings = elements(summary, "left_out"), elements(summary, "warnings")
    result, _ = converted("out.loom", "--dense")

    assert_same(result.X, data.X)
    for name in filter(None, data.layers):
        assert_same(result.layers[name], data.layers[name])
    for axis in ("obs", "var"):
        ours, theirs = getattr(result, axis), getattr(data, axis)
        assert ours.index.tolist() == theirs.index.tolist()
        for name in theirs if len(theirs) else ():
            if "rounds" in warnings.get(f"{axis}/{name}", ""):
                assert_same(ours[name], as_a_loom_holds(theirs[name].values))
            else:
                assert_same_element(ours[name].values, theirs[name].values)
        for name, value in getattr(data, axis + "m").items():
            if isinstance(value, np.ndarray):
                assert_same(getattr(result, axis + "m")[name], value)
            else:
                assert f"{axis}m/{name}" in left_out
        for name, graph in getattr(data, axis + "p").items():
            ours = getattr(result, axis + "p")[name]
            if f"{axis}p/{name}" in warnings:
                np.testing.assert_array_equal(dense(ours).astype("f8"), dense(graph).astype("f8"))
            else:
                assert_same(ours, dense(graph).astype("f4" if graph.dtype == "f2" else graph.dtype))
    for name in data.uns:
        assert (name in result.uns["loom"]["attrs"]) != (f"uns/{name}" in left_out)
    assert ("raw" in left_out) == (data.raw is not None)

    if data.n_obs and data.n_vars:
        with loompy.connect("out.loom", "r") as loom:
            assert_same(loom[:, :], without_booleans(data.X).T)
            assert list(loom.ca["CellID"]) == list(data.obs_names)
            for name in data.obs:
                expected = as_a_loom_holds(data.obs[name].values)
                if expected.dtype != object:
                    assert_same(loom.ca[name], expected)


def contents(path):
    path = Path(path)
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [(file.name, file.read_bytes()) for file in files if file.is_file()]


@pytest.mark.sweep(5)
@pytest.mark.parametrize("layout", ["csr", "csc", "dense"])
@pytest.mark.parametrize("target", ["out.h5ad", "out.zarr", "out.zarr.zip", "out.loom"])
def test_threads_and_memory_change_no_byte(target, layout):
    matrix = scipy.sparse.random(1500, 2000, 0.2, "csr", "f4", random_state=0)
    save(small(1500, 2000, X=matrix, layers={"other": matrix.tocsc()}))
    flags = () if target == "out.loom" else ("--layout", layout)
    # ISA-L's gzip streams vary in about one run in fifty, even on one thread.
    flags += ("--compression", "lzf") if target == "out.h5ad" else ()
    results = []
    for resources in [("--threads", 1), ("--threads", 4), ("--memory", "1M")]:
        convert("in.h5ad", target, *flags, *resources)
        results.append(contents(target))
    assert results[0] == results[1] == results[2]
    result = converted(target)[0] if target != "out.h5ad" else read(target)
    assert_same(result.X, matrix)
    assert_same(result.layers["other"], matrix)
    assert getattr(result.X, "format", "dense") == ("csr" if target == "out.loom" else layout)
