"""`open`, beside the same indexing of an AnnData in memory."""

import gc
import os
import pickle
import shutil

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import adatakit as ak
from datasets import assert_same_dataset
from objects import atlas
from support import dense, read

FORMS = {"csr": scipy.sparse.csr_matrix, "csc": scipy.sparse.csc_matrix, "dense": np.asarray}


def stored(kind, **shape):
    """An object, and the name of its file."""
    form, storage = kind.split()
    data = atlas(form=FORMS[form], **shape)
    if storage in ("plain", "gzip"):
        data.write_h5ad("in.h5ad", compression="gzip" if storage == "gzip" else None)
        return data, "in.h5ad"
    ak.write(data, f"in.{storage}")
    return (ak.read("in.loom") if storage == "loom" else data), f"in.{storage}"


KINDS = [f"{form} {storage}" for form in FORMS for storage in ("plain", "gzip", "zarr")]
KINDS.append("csr loom")


def random_key(rng, names):
    length = len(names)
    some = rng.permutation(length)[: rng.choice([1, 3, length // 2 + 1])]
    keys = [
        slice(None),
        slice(length // 3, None),
        slice(None, None, -2),
        int(some[0]) - length,
        names[some[0]],
        some,
        np.sort(some).tolist(),
        names[some].tolist(),
        np.isin(np.arange(length), some),
        slice(names[0], names[some[0]]),
    ]
    return keys[rng.integers(len(keys))]


@pytest.mark.parametrize("kind", KINDS)
def test_any_indexing_gives_what_anndata_gives(kind):
    data, name = stored(kind, cells=900, genes=700)
    rng = np.random.default_rng(KINDS.index(kind))
    opened = ak.open(name)
    for _ in range(10):
        lazy, expected = opened, data
        for _ in range(rng.integers(1, 3)):
            key = random_key(rng, expected.obs_names), random_key(rng, expected.var_names)
            lazy, expected = lazy[key], expected[key[0]].copy()[:, key[1]].copy()
        assert lazy.shape == expected.shape
        assert_same_dataset(lazy.to_memory(), expected)
        pd.testing.assert_frame_equal(lazy.obs, expected.obs)
        pd.testing.assert_frame_equal(lazy.var, expected.var)


@pytest.mark.parametrize("kind", KINDS)
def test_repeated_and_empty_selections(kind):
    data, name = stored(kind)
    opened = ak.open(name)
    cells, genes = [7, 7, 0, 299, 7], [3, 0, 3]
    np.testing.assert_array_equal(
        dense(opened[cells, genes].load("X")), dense(data.X)[cells][:, genes]
    )
    assert opened[[]].to_memory().shape == (0, 40)
    assert opened[:, np.zeros(40, bool)].to_memory().X.shape == (300, 0)


def test_the_example_of_the_manual():
    data, name = stored("csr gzip")
    opened = ak.open(name)
    found = opened[opened.obs.type == "T", ["g3", "g1"]].to_memory(only=["X", "obs"], dtype="i4")
    assert found.X.dtype == "i4"
    np.testing.assert_array_equal(dense(found.X), dense(data[data.obs.type == "T", ["g3", "g1"]].X))
    assert opened[:2].load("obs/number").tolist() == [1, 2]
    assert repr(opened[:7]).startswith("LazyAnnData of 7 x 40 in ")
    assert "obsm: 'X_umap'" in repr(opened)


def test_options_of_open_hold_for_every_read():
    _, name = stored("csr gzip")
    part = ak.open(name, exclude="layers", dtype="u2", layout="csc")[5:9].to_memory()
    assert (part.X.format, part.X.dtype, "twice" in part.layers) == ("csc", "u2", False)


def test_an_index_that_could_mislead_is_refused():
    data = atlas(4, 3)
    data.var_names = ["a", "b", "a"]
    data.write_h5ad("in.h5ad")
    opened = ak.open("in.h5ad")
    assert opened[:, "b"].var["length"].tolist() == [1]
    for key, error, message in [
        ((..., "a"), KeyError, "more than once"),
        ((..., ["b", "z"]), KeyError, r"\['z'\] are not among the var_names"),
        (4, IndexError, "4 is no position"),
        ([0, -5], IndexError, "-5 is no position"),
        ([True, False], IndexError, "has 2 values, not 4"),
        (opened.obs["number"][::-1] > 2, IndexError, "not obs_names in their order"),
        ([0.5], IndexError, "positions, names"),
        (True, IndexError, "positions, names"),
        ((0, 0, 0), IndexError, "an index for the cells"),
    ]:
        with pytest.raises(error, match=message):
            opened[key]
    assert opened[pd.array([True, None, False, True])].obs_names.tolist() == ["c0", "c3"]
    with pytest.raises(AttributeError, match=r"load\('X'\)"):
        opened.X.sum()


@pytest.mark.parametrize("kind", ["csr gzip", "csc gzip", "dense zarr", "csr loom"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_blocks_yield_each_cell_once_with_its_own_label(kind, shuffle):
    data, name = stored(kind, cells=2500)
    blocks = list(ak.open(name)[3:].blocks(200, shuffle=shuffle, seed=1, buffer=1000))
    assert [block.n_obs for block in blocks] == [200] * 12 + [97]
    rows = np.concatenate([block.obs["number"] for block in blocks]) - 1
    assert sorted(rows) == list(range(3, 2500))
    assert (abs(np.corrcoef(rows, np.arange(len(rows)))[0, 1]) < 0.2) == shuffle
    np.testing.assert_array_equal(np.vstack([dense(b.X) for b in blocks]), dense(data.X)[rows])
    assert getattr(blocks[0].X, "format", "csr") == "csr"


def test_parts_for_different_workers_share_their_codes():
    obs = pd.DataFrame({"type": pd.Categorical(list("BBNNTT"))}, index=list("abcdef"))
    anndata.AnnData(np.ones((6, 2), "f4"), obs).write_h5ad("in.h5ad")
    parts = [ak.open("in.h5ad")[start : start + 2] for start in (0, 2, 4)]
    codes = [next(part.blocks()).obs["type"].cat.codes.tolist() for part in parts]
    assert codes == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize("choice", [{"exclude": "raw/X"}, {"only": ["X", "raw/var"]}])
def test_raw_without_its_x_is_not_filled_from_the_main_x(choice):
    data = anndata.AnnData(np.ones((3, 2), "f4"))
    data.raw = anndata.AnnData(np.full((3, 4), 100, "f4"))
    data.write_h5ad("in.h5ad")
    opened = ak.open("in.h5ad")
    for load in (lambda: ak.read("in.h5ad", **choice), lambda: opened.to_memory(**choice)):
        with pytest.warns(ak.LeftOutWarning, match="raw"):
            assert load().raw is None
    assert len(opened.load("raw/var")) == 4


def test_a_sparse_mask_and_names_that_stay_as_they_are():
    data, name = stored("csr plain")
    opened = ak.open(name)
    for index in (opened.obs_names, opened.var_names, opened.obs.index, opened.var.index):
        index.name = "changed"
    mask = data.X[:, 0] > 0
    part = opened[mask].to_memory()
    assert part.obs_names.tolist() == data.obs_names[dense(mask).ravel()].tolist()
    assert "changed" not in (part.var_names.name, opened.obs_names.name, opened.obs.index.name)


def test_codes_mean_the_same_in_every_block_and_a_seed_fixes_the_order():
    data, name = stored("csr gzip")

    def epoch(seed):
        blocks = ak.open(name).blocks(8, shuffle=True, seed=seed, only="obs")
        return pd.concat([block.obs["type"].cat.codes for block in blocks])

    codes = epoch(0)
    assert codes.equals(data.obs["type"].cat.codes[codes.index])
    assert codes.equals(epoch(0))
    assert not codes.index.equals(epoch(1).index)


def test_a_selection_is_written_without_being_loaded_but_never_over_its_file():
    data, name = stored("csr gzip")
    part = ak.open(name)[::-7, 5:]
    ak.write(part, "out.h5ad")
    assert_same_dataset(read("out.h5ad"), data[::-7, 5:].copy())
    with pytest.raises(ak.Error, match="input"):
        ak.write(part, name, overwrite=True)


def test_objects_outlive_each_other_a_close_and_a_change_of_folder():
    data, name = stored("csr gzip")
    with ak.open(name) as opened:
        part, blocks = opened[10:20], opened.blocks(100)
    del opened
    gc.collect()
    os.chdir("/")
    assert_same_dataset(part.to_memory(), data[10:20].copy())
    del part
    assert sum(block.n_obs for block in blocks) == 300


def test_a_closed_file_can_be_replaced_and_is_then_refused():
    _, name = stored("csr gzip")
    with ak.open(name) as opened:
        pickled = pickle.dumps(opened[:5])
    atlas(seed=1).write_h5ad(name)
    for stale in (opened, pickle.loads(pickled)):
        with pytest.raises(ak.FileError, match="has changed since it was opened"):
            stale.to_memory()


def test_a_chunk_that_vanishes_is_not_read_as_zeros():
    _, name = stored("csr zarr")
    opened = ak.open(name)
    shutil.rmtree("in.zarr/X/data/c")
    with pytest.raises(ak.FileError, match="changed"):
        opened.load("X")


def test_a_pickle_is_small():
    data, name = stored("csr gzip", cells=3000)
    opened = ak.open(name, dtype="f8")
    part = opened[opened.obs["number"] > 2990]
    assert len(pickle.dumps(part)) < 1000
    copy = pickle.loads(pickle.dumps(part)).load("X")
    assert copy.dtype == "f8"
    np.testing.assert_array_equal(dense(copy), dense(data.X)[2990:])


@pytest.mark.newest
@pytest.mark.parametrize("kind", ["csr gzip", "csc zarr", "dense plain"])
def test_dask_arrays(kind):
    data, name = stored(kind)
    part, expected = ak.open(name)[10:, ::2], data[10:, ::2]
    array = part.to_dask("layers/twice", chunk=16)
    assert array.numblocks == ((1, 2) if "csc" in kind else (19, 1))
    np.testing.assert_array_equal(dense(array.compute()), dense(expected.layers["twice"]))
    np.testing.assert_array_equal(part.to_dask("obsm/X_umap").compute(), expected.obsm["X_umap"])
    with pytest.raises(ak.UsageError, match="varm/PCs"):
        part.to_dask("varm/PCs")


@pytest.mark.newest
def test_a_cluster_of_two_processes():
    import scanpy
    from distributed import Client, LocalCluster

    data, name = stored("csr gzip", cells=2000)
    opened = ak.open(name)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        totals = opened.to_dask(chunk=100, dense=True).sum(axis=0).compute()
        np.testing.assert_allclose(totals, dense(data.X).sum(axis=0))

        spread = anndata.AnnData(opened.to_dask(chunk=300), opened.obs, opened.var)
        for each in (spread, data):
            scanpy.pp.normalize_total(each, target_sum=100)
        np.testing.assert_allclose(dense(spread.X.compute()), dense(data.X), rtol=1e-6)

        def cells_and_process(part):
            return part.to_memory().n_obs, os.getpid()

        workers = client.scheduler_info()["workers"]
        futures = [
            client.submit(cells_and_process, opened[::2], workers=[w], pure=False) for w in workers
        ]
        cells, processes = zip(*client.gather(futures), strict=True)
        assert cells == (1000, 1000)
        assert len({*processes, os.getpid()}) == 3
        with pytest.raises(ak.DataError, match="no member 'absent'"):
            client.submit(ak.LazyAnnData.load, opened, "layers/absent").result()
