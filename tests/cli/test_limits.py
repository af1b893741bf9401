"""Small files that declare or unfold into far too much, under a cap on memory and time."""

import gzip
import json
import os
import resource
import zipfile
import zlib
from pathlib import Path

import h5py
import pytest

from datasets import save, small
from looms import new_loom
from support import assert_same, read, refusal, run

pytestmark = pytest.mark.release

ZEROS = bytes(1 << 24)


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 28, 1 << 28))


def refused(source):
    return refusal("convert", source, "-o", "out.h5ad", "--threads", "2", preexec_fn=cap)


def zarr_store(**changes):
    run("convert", save(small()), "-o", "in.zarr")
    metadata = Path("in.zarr/X/data/zarr.json")
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | changes))
    return metadata


@pytest.mark.parametrize("shape", [(2**31, 1), (2**30, 2**30)])
def test_declared_shape(shape):
    with h5py.File("in.loom", "w") as loom:
        loom.create_dataset("matrix", shape, "f4", chunks=(1, 1))
    assert "limit" in refused("in.loom")


def test_declared_chunk():
    zarr_store(
        chunk_grid={"name": "regular", "configuration": {"chunk_shape": [2**40]}},
        codecs=[{"name": "bytes"}, {"name": "zstd"}],
    )
    assert "limit of 4 GiB" in refused("in.zarr")


def test_a_chunk_that_inflates_past_its_size():
    with new_loom(chunks=(5, 4), compression="gzip") as loom:
        loom["matrix"].id.write_direct_chunk((0, 0), zlib.compress(ZEROS * 4))
    assert "in.loom: matrix" in refused("in.loom")


def test_nested_groups_and_json():
    with h5py.File(save(small()), "r+") as file:
        file["uns"].create_group("/".join("g" * 100))
    assert "limit" in refused("in.h5ad")
    zarr_store().write_text("[" * 1_000_000)
    assert "nest" in refused("in.zarr")


def test_links_that_unfold_without_end():
    with h5py.File(save(small()), "r+") as file:
        group = file["uns"]
        for _ in range(40):
            group["b"] = group.create_group("a")
            group = group["a"]
    assert "limit" in refusal("convert", "in.h5ad", "-o", "out.h5ad")


def test_matrix_market_sizes_and_lines():
    os.mkdir("in")
    for name in ("barcodes", "features"):
        Path(f"in/{name}.tsv").write_text("a\n")
    banner = b"%%MatrixMarket matrix coordinate integer general\n"
    for text, cause in (
        (b"2147483647 2147483647 1\n1 1 1\n", "has 1 line"),
        (b"1 1 4000000000000\n1 1 1\n", "header says"),
        (b"1 1 1\n" + ZEROS, "limit of 1 MiB"),
        (b"1 1 1\n" + b"1 1 1\n" * 3_000_000, "header says"),
    ):
        Path("in/matrix.mtx.gz").write_bytes(gzip.compress(banner + text, 1))
        assert cause in refused("in")


def test_zip_entry_names_lead_nowhere():
    os.mkdir("work")
    run("convert", save(small()), "-o", "work/in.zip")
    os.chdir("work")
    with zipfile.ZipFile("in.zip", "a") as archive:
        group = archive.read("uns/zarr.json")
        for name in (
            "../escaped/zarr.json",
            "uns/../../escaped/zarr.json",
            os.path.abspath("../escaped/zarr.json"),
        ):
            archive.writestr(name, group)
    run("convert", "in.zip", "-o", "out.zarr", "--zarr-format", "2", preexec_fn=cap)
    assert_same(read("out.zarr").X, small().X)
    assert sorted(os.listdir("..")) == ["in.h5ad", "work"]
    assert sorted(os.listdir()) == ["in.zip", "out.zarr"]


def test_names_in_a_file_lead_nowhere_as_zarr():
    with h5py.File(save(small()), "r+") as file:
        file["uns"].create_group("..").create_group("..")["escaped"] = 1
    run("convert", "in.h5ad", "-o", "out.zarr")
    assert sorted(os.listdir()) == ["in.h5ad", "out.zarr"]
    assert [len(path.parts) for path in Path("out.zarr/uns").rglob("escaped")] == [5]
