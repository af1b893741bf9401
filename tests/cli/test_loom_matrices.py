"""X and the layers of a loom, in every dtype and storage."""

import zlib

import h5py
import loompy
import numpy as np
import pytest

from looms import counts, new_loom, read_loom, write_loom
from support import assert_same, convert, converted, dense, elements, peak_megabytes, refusal

LAYERS = ("spliced", "unspliced", "ambiguous")


@pytest.fixture
def velocyto():
    layers = {name: counts(150, 70, "u2", seed) for seed, name in enumerate(LAYERS)}
    layers[""] = sum(layers.values()).astype("f4")
    genes = {
        "Accession": np.array([f"ENSG{i}" for i in range(150)]),
        "Gene": np.array([f"G{i}" for i in range(150)]),
        "Start": np.arange(150),
    }
    cells = {"CellID": np.array([f"s:{i}x" for i in range(70)]), "pca": counts(70, 3)}
    loompy.create("in.loom", layers, genes, cells)
    return layers


def test_velocyto_loom_reads_as_in_anndata_but_keeps_dtypes(velocyto):
    ours, summary = converted("in.loom", "--var-names", "gene_symbols")
    theirs = read_loom("in.loom")
    assert ours.X.format == "csr"
    assert ours.X.has_canonical_format
    assert_same(ours.X, velocyto["spliced"].T)
    assert set(ours.layers) == set(theirs.layers)
    for name in (*LAYERS, "matrix"):
        np.testing.assert_array_equal(dense(ours.layers[name]), dense(theirs.layers[name]))
    assert ours.layers["matrix"].dtype == "f4"
    assert list(ours.obs_names) == list(theirs.obs_names)
    assert ours.var.to_dict() == theirs.var.to_dict()
    assert_same(ours.obsm["pca"], theirs.obsm["pca"])
    assert (summary["X"], summary["n_obs"], summary["n_vars"]) == ("layers/spliced", 70, 150)


@pytest.mark.parametrize("layer, source", [("matrix", ""), ("unspliced", "unspliced")])
def test_layer_chooses_x(velocyto, layer, source):
    ours, _ = converted("in.loom", "--layer", layer)
    assert_same(ours.X, velocyto[source].T)
    assert ("matrix" in ours.layers) == (layer != "matrix")
    assert all(name in ours.layers for name in LAYERS)


def test_wrong_layer_lists_those_that_exist(velocyto):
    error = refusal("convert", "in.loom", "-o", "out.h5ad", "--layer", "Spliced")
    assert "in.loom" in error
    assert "matrix, ambiguous, spliced, unspliced" in error


def test_main_matrix_yields_its_name_to_a_layer():
    main, spliced, layer = (counts(seed=seed) for seed in range(3))
    ours, summary = converted(write_loom(main, {"layers/spliced": spliced, "layers/matrix": layer}))
    assert_same(ours.layers["matrix"], layer.T)
    assert_same(ours.layers["matrix_1"], main.T)
    assert "matrix" in elements(summary, "renamed")


@pytest.mark.parametrize("flags", [(), ("--dense",)])
@pytest.mark.parametrize(
    "dtype",
    ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", ">i4", ">f8", ">f2"],
)
def test_dtypes_and_extreme_values_are_kept(dtype, flags):
    matrix = counts(70, 90, dtype)
    native = matrix.dtype.newbyteorder("=")
    if native.kind in "iu":
        matrix[0, :2] = np.iinfo(native).min, np.iinfo(native).max
    if native.kind == "f":
        matrix[0, :4] = np.nan, -np.inf, -0.0, np.finfo(native).tiny / 4
    ours, _ = converted(write_loom(matrix, chunks=(64, 64), compression="gzip"), *flags)
    assert_same(ours.X, matrix.T.astype("f4") if native == "f2" and not flags else matrix.T)
    assert isinstance(ours.X, np.ndarray) == bool(flags)
    if native.kind == "f":
        assert np.signbit(dense(ours.X)[2, 0]) == bool(flags)


STORAGE = {
    "contiguous": {},
    "one chunk": {"chunks": (333, 211), "compression": "gzip"},
    "by gene": {"chunks": (1, 211), "compression": "gzip"},
    "by cell": {"chunks": (333, 1), "compression": "gzip"},
    "odd": {"chunks": (7, 13), "compression": "gzip", "shuffle": True},
    "unfiltered": {"chunks": (200, 200)},
    "overhanging": {"chunks": (400, 300), "maxshape": (None, None), "compression": "gzip"},
    "growable": {"chunks": (64, 64), "maxshape": (333, None), "compression": "gzip"},
    "checksum": {"chunks": (33, 21), "compression": "gzip", "shuffle": True, "fletcher32": True},
    "checksum only": {"chunks": (33, 21), "fletcher32": True},
    "lzf": {"chunks": (64, 64), "compression": "lzf", "shuffle": True},
    "szip": {"chunks": (64, 64), "compression": "szip"},
    "scale-offset": {"chunks": (64, 64), "scaleoffset": 0},
}
FILES = {
    "default": {},
    "1.8": {"libver": ("v108", "v108"), "track_order": True},
    "1.10": {"libver": ("v110", "v110")},
    "user block": {"userblock_size": 1024},
}


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("storage", STORAGE)
def test_any_storage_reads(storage, file):
    matrix = counts(333, 211, "u2")
    write_loom(matrix, file_options=FILES[file], **STORAGE[storage])
    for flags in [(), ("--dense",), ("--memory", "1M")]:
        assert_same(converted("in.loom", *flags)[0].X, matrix.T)


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("dtype, fill", [("f4", 0), ("f4", np.nan), (">i2", 7), ("f8", -1.5)])
def test_unwritten_chunks_read_as_the_fill_value(dtype, fill, file):
    with new_loom(counts(100, 90), file_options=FILES[file]) as loom:
        storage = {"shape": (100, 90), "dtype": dtype, "fillvalue": fill}
        loom.create_dataset("layers/some", chunks=(16, 32), compression="gzip", **storage)
        loom["layers/some"][20:40, 40:50] = 3
        loom.create_dataset("layers/none", chunks=(16, 32), compression="gzip", **storage)
        loom.create_dataset("layers/contiguous", **storage)
        expected = {name: layer[()].T for name, layer in loom["layers"].items()}
    ours, _ = converted("in.loom")
    for name, values in expected.items():
        assert_same(ours.layers[name], values)


def test_chunks_that_skipped_a_filter_read():
    matrix = np.random.default_rng(0).integers(0, 2**32, (64, 128), "u4")
    with new_loom(matrix, chunks=(64, 64), compression="lzf") as loom:
        loom.flush()
        assert loom["matrix"].id.read_direct_chunk((0, 64))[0] == 1
    assert_same(converted("in.loom")[0].X, matrix.T)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0), (1, 1)])
def test_empty_axes(shape):
    assert_same(converted(write_loom(np.ones(shape, "f4")))[0].X, np.ones(shape[::-1], "f4"))


@pytest.mark.release
@pytest.mark.parametrize(
    "shape, density, storage",
    [
        ((9000, 4000), 0.05, {"chunks": (9000, 4000), "compression": 1, "shuffle": True}),
        ((9000, 4000), 0.05, {}),
        ((200_000, 128), 1, {"chunks": (64, 64)}),
    ],
    ids=["one huge chunk", "contiguous", "wide and dense"],
)
def test_memory_is_set_by_the_budget(shape, density, storage):
    matrix = np.tile(counts(100, shape[1], "f4", density=density), (shape[0] // 100, 1))
    write_loom(matrix, **storage)
    flags = ("--threads", "2", "--memory", "32M")
    assert peak_megabytes("convert", "in.loom", "-o", "out.h5ad", *flags) < 90
    assert_same(converted("in.loom", *flags)[0].X, matrix.T)


@pytest.mark.parametrize("replacement", [b"not deflate", zlib.compress(b"short")])
def test_damaged_chunk_is_an_error(replacement):
    with new_loom(counts(128, 128), chunks=(64, 64), compression="gzip") as loom:
        loom["matrix"].id.write_direct_chunk((64, 64), replacement)
    assert "in.loom: matrix: a chunk" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_failed_checksum_is_an_error():
    with new_loom(counts(64, 64), chunks=(64, 64), fletcher32=True) as loom:
        loom.flush()
        chunk = bytearray(loom["matrix"].id.read_direct_chunk((0, 0))[1])
        chunk[9] ^= 1
        loom["matrix"].id.write_direct_chunk((0, 0), bytes(chunk))
    assert "fletcher32" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_unknown_filter_is_named():
    with new_loom() as loom:
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((5, 4))
        properties.set_filter(32999, h5py.h5z.FLAG_OPTIONAL)
        space = h5py.h5s.create_simple((5, 4))
        h5py.h5d.create(loom["layers"].id, b"odd", h5py.h5t.IEEE_F32LE, space, properties)
    error = refusal("convert", "in.loom", "-o", "out.h5ad")
    assert "layers/odd" in error
    assert "32999" in error


@pytest.mark.parametrize("values", [counts(4, 5), np.ones(5), np.full((5, 4), b"x")])
def test_layer_that_does_not_fit_is_an_error(values):
    write_loom(members={"layers/bad": values})
    assert "in.loom: layers/bad" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_matrix_alone_is_recognised_by_its_name():
    for name in ("alone.loom", "alone.h5"):
        with h5py.File(name, "w") as loom:
            loom["matrix"] = counts()
    assert_same(converted("alone.loom")[0].X, counts().T)
    assert "none of the formats" in refusal("convert", "alone.h5", "-o", "x.h5ad")
    assert convert("alone.h5", "x.h5ad", "--from", "loom")["input_format"] == "loom"
