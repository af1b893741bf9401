"""Real h5ad files and Zarr stores: anndata must read from our copy what it reads from them."""

import zipfile
from pathlib import Path

import h5py
import loompy
import numpy as np
import pandas as pd
import pytest
import zarr

from datasets import assert_same_dataset
from support import CORPUS, assert_same, convert, corpus_files, read

pytestmark = [pytest.mark.corpus, pytest.mark.newest]

STORES = [f"{folder}/{name}" for folder in ("h5ad", "zarr") for name in corpus_files(folder)]


def unpack_printed_lists(value):
    if isinstance(value, dict):
        return {key: unpack_printed_lists(item) for key, item in value.items()}
    return value[2:-2] if isinstance(value, str) and value.startswith("['") else value


def with_seuratdisk_labels(path):
    """anndata reads its factors as bare codes."""
    data = read(path)
    with h5py.File(path) as file:
        for name, labels in file["obs/__categories"].items():
            data.obs[name] = pd.Categorical.from_codes(data.obs[name], labels.asstr()[:])
    return data


def read_original(path):
    if path.name.startswith("seuratdisk"):
        return with_seuratdisk_labels(path)
    if path.suffix != ".zip":
        return read(path)
    zipfile.ZipFile(path).extractall("unzipped")
    root = next(Path("unzipped").glob("*.zarr"), Path("unzipped"))
    # anndataR's example has categoricals in R's own form, which anndata cannot read.
    for member in list(root.rglob("ordered")):
        group = zarr.open_group(member.parent, mode="r+")
        group.attrs["ordered"] = bool(group["ordered"][...].item())
        group["codes"][:] = np.maximum(group["codes"][:] - 1, -1)
    data = read(root)
    # It also stores a string as a list of one, which anndata prints instead of unpacking.
    if list(root.rglob("ordered")):
        data.uns = unpack_printed_lists(data.uns)
    return data


@pytest.mark.parametrize("store", STORES)
def test_copies(store):
    original = read_original(CORPUS / store)
    for target, *flags in [("out.h5ad",), *[("out.zarr", "--zarr-format", v) for v in "23"]]:
        convert(CORPUS / store, target, *flags)
        assert_same_dataset(read(target), original)

    convert(CORPUS / store, "out.loom", "--force")
    with loompy.connect("out.loom", "r") as loom:
        assert list(loom.ca["CellID"]) == list(original.obs_names)
        if original.X is not None:
            assert_same(loom[:, :].T, original.X)


def test_codes_from_r_agree_with_the_same_data_from_python():
    convert(CORPUS / "zarr/anndatar_example.zarr.zip", "out.h5ad")
    from_python = read(CORPUS / "h5ad/anndata_nullable_recarray.h5ad")
    assert read("out.h5ad").uns["Category"].equals(from_python.uns["Category"])
