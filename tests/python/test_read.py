"""`read` beside anndata's reading of the converted file."""

import gc
import os
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import adatakit as ak
import looms
import scope_looms
from datasets import Maker, assert_same_dataset
from objects import assert_identical, atlas, run_script
from support import CORPUS, converted, corpus_files


@pytest.mark.newest
@pytest.mark.corpus
@pytest.mark.parametrize(
    "name",
    [f"{kind}/{name}" for kind in ("loom", "h5ad", "zarr", "tenx") for name in corpus_files(kind)],
)
def test_real_files_read_as_anndata_reads_their_conversion(name):
    expected, summary = converted(CORPUS / name)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert_identical(ak.read(CORPUS / name), expected)
    losses = [warning for warning in caught if warning.category is ak.LeftOutWarning]
    assert len(losses) == len(summary["left_out"])


@pytest.mark.parametrize("seed", range(25))
def test_random_objects_come_back(seed):
    data = Maker(seed).dataset()
    data.write_h5ad("in.h5ad", compression=[None, "gzip", "lzf"][seed % 3])
    assert_same_dataset(ak.read("in.h5ad"), anndata.read_h5ad("in.h5ad"))


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(25))
def test_random_objects_have_the_types_that_anndata_gives(seed):
    Maker(seed).dataset().write_h5ad("in.h5ad")
    assert_identical(ak.read("in.h5ad"), converted("in.h5ad")[0])


@pytest.mark.newest
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"var_names": "gene_symbols"}, ["--var-names", "gene_symbols"]),
        ({"layout": "csc"}, ["--layout", "csc"]),
        ({"dense": True, "threads": 1, "memory": "2M"}, ["--dense"]),
        ({"layer": "unspliced", "from_": "loom"}, ["--layer", "unspliced"]),
    ],
)
def test_options_are_those_of_convert(options, flags):
    velocyto()
    assert_identical(ak.read("in.loom", **options), converted("in.loom", *flags)[0])


@pytest.mark.newest
def test_a_scope_loom():
    scope_looms.write(*scope_looms.pyscenic())
    assert_identical(ak.read("in.loom"), converted("in.loom")[0])


def velocyto():
    layers = {
        f"layers/{name}": looms.counts(200, 150, "u2", seed)
        for seed, name in enumerate(["spliced", "unspliced"])
    }
    accessions = {"row_attrs/Accession": looms.text(*(f"ENSG{i:011}" for i in range(200)))}
    looms.write_loom(looms.counts(200, 150), layers | accessions)
    return layers


def test_x_and_its_layer_are_separate_writable_and_outlive_the_file():
    stored = velocyto()["layers/spliced"].T
    data = ak.read("in.loom")
    os.remove("in.loom")
    x, layer = data.X, data.layers["spliced"]
    del data
    gc.collect()
    x.data *= 2
    x.data[::2] = 0
    x.eliminate_zeros()
    assert x.nnz == np.count_nonzero(stored) // 2
    np.testing.assert_array_equal(layer.toarray(), stored)


def test_no_file_stays_open():
    atlas().write_h5ad("in.h5ad")
    data = ak.read("in.h5ad")
    assert not any(
        "in.h5ad" in os.path.realpath(f"/proc/self/fd/{n}") for n in os.listdir("/proc/self/fd")
    )
    data.write_h5ad("in.h5ad")


@pytest.mark.newest
def test_scanpy_works_on_counts_read_as_floats():
    import scanpy

    stored = velocyto()["layers/spliced"]
    assert ak.read("in.loom").X.dtype == "u2"
    data = ak.read("in.loom", dtype=np.float32)
    assert {layer.dtype.name for layer in data.layers.values()} == {"float32"}
    scanpy.pp.calculate_qc_metrics(data, percent_top=[20], inplace=True)
    np.testing.assert_array_equal(data.obs["total_counts"], stored.sum(axis=0))


@pytest.mark.parametrize(
    ("value", "stored", "wanted", "fits"),
    [
        (2**24, "i8", "f4", True),
        (2**24 + 1, "i8", "f4", False),
        (2**64 - 1, "u8", "f8", False),
        (2**63, "u8", "i8", False),
        (-1, "i1", "u1", False),
        (-1, "i8", "u8", False),
        (255, "u1", "i1", False),
        (127, "u1", "i1", True),
        (256, "i4", "u1", False),
        (0.1, "f8", "f4", False),
        (0.5, "f8", "f4", True),
        (1e300, "f8", "f4", False),
        (0.5, "f4", "i4", False),
        (np.nan, "f4", "i4", False),
        (np.nan, "f8", "f4", True),
        (-0.0, "f8", "u1", True),
        (3, "f2", "u1", True),
        (2, "i4", "?", False),
        (1, "i4", "?", True),
    ],
)
def test_a_cast_that_changes_a_value_is_refused_unless_forced(value, stored, wanted, fits):
    matrix = np.array([[0, 1], [value, 0]], stored)
    anndata.AnnData(shape=(2, 2), layers={"a": matrix}).write_h5ad("in.h5ad")
    if fits:
        assert_identical(ak.read("in.h5ad", dtype=wanted).layers["a"], matrix.astype(wanted))
        return
    with pytest.raises(ak.DataError, match="in.h5ad: layers/a: has the value .* force=True"):
        ak.read("in.h5ad", dtype=wanted)
    assert ak.read("in.h5ad", dtype=wanted, force=True).layers["a"].dtype == wanted


def members(data):
    slots = ("obs", "var", "layers", "obsm", "varm", "obsp", "uns")
    paths = {f"{slot}/{name}" for slot in slots for name in getattr(data, slot) if name}
    return paths | {slot for slot in ("X", "raw") if getattr(data, slot) is not None}


def test_only_and_exclude_choose_elements():
    data = atlas()
    data.raw = data
    data.write_h5ad("in.h5ad")
    everything = members(data)
    some = ak.read("in.h5ad", only=["X", "obs/type", "obsm"])
    assert members(some) == {"X", "obs/type", "obsm/X_umap"}
    assert some.var_names.tolist() == data.var_names.tolist()
    assert members(ak.read("in.h5ad", only=[])) == set()
    assert members(ak.read("in.h5ad", only="obs", exclude="obs/type")) == {"obs/number"}
    rest = ak.read("in.h5ad", exclude=("X", "raw", "var", "layers/twice"))
    assert members(rest) == everything - {"X", "raw", "var/length", "layers/twice"}
    assert list(ak.read("in.h5ad", only="raw/X").raw.var) == []
    with pytest.raises(
        ak.DataError, match="layers: has no member 'thrice'. Its members are: twice"
    ):
        ak.read("in.h5ad", only="layers/thrice")
    with pytest.warns(ak.AdataWarning, match="layer/twice: there is no such element for exclude="):
        ak.read("in.h5ad", exclude="layer/twice")


def test_what_is_left_out_is_a_warning_at_the_callers_line_unless_it_is_not_wanted():
    atlas().write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "r+") as file:
        file["uns/elsewhere"] = h5py.ExternalLink("other.h5", "/")
    with pytest.warns(ak.LeftOutWarning, match="in.h5ad: uns/elsewhere: left out") as caught:
        ak.read("in.h5ad")
    assert {w.filename for w in caught if w.category is ak.LeftOutWarning} == {__file__}
    with warnings.catch_warnings():
        warnings.simplefilter("error", ak.AdataWarning)
        ak.read("in.h5ad", exclude="uns")


@pytest.mark.newest
def test_awkward_arrays_nested_objects_and_very_wide_matrices():
    import awkward

    data = atlas(3, 2)
    data.obsm["ragged"] = awkward.Array([[1, 2], [], [3]])
    data.obsm["genome"] = scipy.sparse.csr_matrix(([5], [3 << 30], [0, 0, 1, 1]), (3, 1 << 32))
    data.uns["inner"] = atlas(4, 2)
    data.uns["nothing"] = None
    ak.write(data, "out.h5ad")
    for found in (ak.read("out.h5ad"), anndata.read_h5ad("out.h5ad")):
        assert found.obsm["ragged"].tolist() == [[1, 2], [], [3]]
        assert found.obsm["genome"][1, 3 << 30] == 5
        assert found.uns["nothing"] is None
        pd.testing.assert_frame_equal(found.uns["inner"].obs, data.uns["inner"].obs)


@pytest.mark.release
@pytest.mark.parametrize("name", ["in.loom", "in.h5ad"])
def test_memory_is_that_of_the_result(name):
    block = scipy.sparse.random(500, 4000, 0.5, "csr", "f4", random_state=0)
    ak.write(anndata.AnnData(scipy.sparse.vstack([block] * 30, "csr")), name)
    script = """
        import re, sys, adatakit as ak
        def megabytes(key):
            return int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
        before = megabytes("VmRSS")
        x = ak.read(sys.argv[1], threads=2).X
        print((megabytes("VmHWM") - before) / ((x.data.nbytes + x.indices.nbytes) / 1.024e6))
    """
    assert 0.9 < float(run_script(script, name).stdout) < 1.2
