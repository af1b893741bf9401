"""Zarr stores as other writers make them, and the safety of those that we write."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import anndata
import h5py
import numcodecs
import numpy as np
import pytest
import zarr

from datasets import Maker, assert_same_dataset, save, small
from support import assert_same, convert, converted, elements, read, refusal

VALUES = np.arange(7 * 5 * 3).reshape(7, 5, 3) % 11
NEWEST = int(zarr.__version__.split(".")[0]) >= 3


def store_with_array(version, values, **storage):
    """Our store, with one array added to uns by zarr-python. Only its first rows are written."""
    convert(save(small()), "in.zarr", "--zarr-format", version)
    common = {"shape": values.shape, "dtype": values.dtype, **storage}
    if version == 3:
        array = zarr.create_array("in.zarr/uns/a", **common)
    else:
        array = zarr.create(
            store="in.zarr/uns/a", **common, **({"zarr_format": 2} if NEWEST else {})
        )
    array[:4] = values[:4]
    return array[...]


@pytest.mark.parametrize(
    "dtype, storage",
    [
        ("<i4", {"order": "F", "fill_value": -3}),
        (">f8", {"dimension_separator": "/", "fill_value": np.nan}),
        (">u2", {"compressor": numcodecs.Zlib(), "fill_value": 9}),
        ("<f2", {"compressor": numcodecs.GZip(), "fill_value": -1.5}),
        ("<f4", {"compressor": None, "fill_value": -np.inf}),
        ("<u8", {"compressor": numcodecs.Zstd(), "fill_value": 2**64 - 1}),
        ("<i8", {"filters": [numcodecs.Shuffle(8)], "fill_value": 0}),
        ("|b1", {"compressor": numcodecs.Blosc("zstd", shuffle=2), "fill_value": True}),
        ("<U3", {"order": "F", "fill_value": "é"}),
    ],
)
def test_version_2_storage(dtype, storage):
    expected = store_with_array(2, VALUES.astype(dtype), chunks=(2, 3, 2), **storage)
    assert_same(converted("in.zarr")[0].uns["a"], expected)


@pytest.mark.newest
@pytest.mark.parametrize(
    "storage",
    [
        {"shards": (4, 6, 2)},
        {"shards": {"shape": (8, 3, 4), "index_location": "start"}},
        {"filters": [{"name": "transpose", "configuration": {"order": (1, 2, 0)}}]},
        {"serializer": {"name": "bytes", "configuration": {"endian": "big"}}},
        {"compressors": [{"name": "gzip", "configuration": {"level": 2}}, {"name": "crc32c"}]},
        {"chunk_key_encoding": {"name": "v2", "separator": "."}, "compressors": None},
    ],
)
def test_version_3_storage(storage):
    expected = store_with_array(3, VALUES.astype("f4"), chunks=(2, 3, 2), fill_value=7, **storage)
    assert_same(converted("in.zarr")[0].uns["a"], expected)


@pytest.mark.parametrize("seed", range(300, 308))
def test_stores_that_anndata_writes(seed):
    data = Maker(seed).dataset()
    if not NEWEST:
        # zarr 2 cannot write axes of length 0 in anndata's chunks.
        data = small(
            70, 30, uns={"text": "é", "flag": True, "words": np.array(["a", "bc"], object)}
        )
    data.write_zarr("in.zarr")
    assert_same_dataset(converted("in.zarr")[0], anndata.read_zarr("in.zarr"))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("version", [2, 3])
def test_zip_with_a_top_folder_and_rewritten_entries(version, method):
    data = small(900, 900)
    convert(save(data), "in.zarr", "--zarr-format", version)
    with zipfile.ZipFile("in.zip", "w", method) as archive:
        for file in filter(Path.is_file, Path("in.zarr").rglob("*")):
            archive.writestr(str(file), b"stale")
            archive.write(file)
        archive.writestr("__MACOSX/in.zarr/._X", b"")
    assert_same_dataset(converted("in.zip")[0], data)


def edit_json(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


@pytest.mark.parametrize(
    "changes, problem",
    [
        ({"compressor": {"id": "lzma"}}, "codec 'lzma'"),
        ({"dtype": "|O", "filters": [{"id": "pickle"}]}, "codec 'pickle'"),
        ({"chunks": [0]}, "impossible chunks"),
        ({"chunks": [3]}, "a chunk does not hold"),
        ({"shape": "nine"}, "metadata is not valid"),
        ({"shape": [2**62]}, "past the limit"),
    ],
)
def test_bad_metadata_is_named(changes, problem):
    convert(save(small()), "in.zarr", "--zarr-format", 2)
    edit_json("in.zarr/X/data/.zarray", **changes)
    error = refusal("convert", "in.zarr", "-o", "out.h5ad")
    assert "in.zarr: X/data" in error
    assert problem in error


def test_damaged_shard_and_unfetched_chunk_are_errors():
    convert(save(small(900, 900)), "in.zarr")
    shard = Path("in.zarr/X/data/c/0")
    shard.write_bytes(shard.read_bytes()[:-1])
    assert "X/data: a chunk fails its crc32c" in refusal("convert", "in.zarr", "-o", "out.h5ad")
    shard.unlink()
    shard.symlink_to("not-fetched")
    assert "X/data: cannot open" in refusal("convert", "in.zarr", "-o", "out.h5ad")


def test_names_in_metadata_never_lead_out_of_the_store():
    convert(save(small(obs={"n": [1, 2, 3, 4]})), "in.zarr", "--zarr-format", 2)
    shutil.copytree("in.zarr/obs/n", "outside")
    edit_json("in.zarr/obs/.zattrs", **{"column-order": ["../../outside"]})
    assert "is missing" in refusal("convert", "in.zarr", "-o", "out.h5ad")


@pytest.mark.parametrize("version", [2, pytest.param(3, marks=pytest.mark.newest)])
def test_unsafe_names_are_renamed(version):
    names = ["..", ".zattrs", "zarr.json", "a\\b", "y" * 300]
    with h5py.File(save(small()), "r+") as file:
        for number, name in enumerate([*names, "a_b"]):
            file["uns"][name] = number
    summary = convert("in.h5ad", "out.zarr", "--zarr-format", version)
    assert sorted(os.listdir()) == ["in.h5ad", "out.zarr"]
    assert set(elements(summary, "renamed")) == {f"uns/{name}" for name in names}
    expected = ["_..", "_.zattrs", "_zarr.json", "a_b_1", "y" * 240, "a_b"]
    assert read("out.zarr").uns == {name: number for number, name in enumerate(expected)}


def test_version_follows_the_source_and_files_are_few():
    assert convert(save(small(3000, 3000)), "a.zarr")["zarr_format"] == "3"
    assert len(list(Path("a.zarr/X/data/c").iterdir())) == 1
    convert("a.zarr", "b.zarr", "--zarr-format", 2)
    assert convert("b.zarr", "c.zarr")["zarr_format"] == "2"
    assert len(list(Path("c.zarr/X/data").iterdir())) < 10


def test_only_a_store_is_replaced_by_a_store():
    save(small())
    os.mkdir("out.zarr")
    Path("out.zarr/thesis.txt").write_text("precious")
    assert "not a Zarr store" in refusal("convert", "in.h5ad", "-o", "out.zarr", "--overwrite")
    convert("in.h5ad", "store.zarr/")
    for target in ("store.zarr", "store.zarr/uns/copy.h5ad"):
        assert "would change the input" in refusal(
            "convert", "store.zarr", "-o", target, "--overwrite"
        )
