"""Each kind of damage is caught and named; what anndata reads is no error."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import scope_looms
from datasets import Maker, save, small
from looms import counts, graph, new_loom, text, write_loom
from stages import STAGES, at_stage
from support import CORPUS, convert, corpus_files, findings, replace, run
from test_loom_corpus import READ_BY_ANNDATA


@pytest.mark.parametrize("seed", range(400, 406))
def test_what_we_write_is_valid(seed):
    save(Maker(seed).dataset())
    for target in ("out.h5ad", "out.zarr", "out.loom"):
        convert("in.h5ad", target)
        assert findings(target)[0] == {}


@pytest.mark.corpus
@pytest.mark.parametrize(
    "path",
    [
        f"{folder}/{name}"
        for folder in ("h5ad", "zarr")
        for name in corpus_files(folder)
        if "anndatar" not in name
    ]
    + [f"loom/{name}.loom" for name in [*READ_BY_ANNDATA, "scconvert_seurat", "singlet_index_attr"]]
    + [f"loom/{name}" for name in corpus_files("loom") if "scope" in name],
)
def test_real_files_that_their_readers_open_have_no_errors(path):
    assert findings(CORPUS / path)[0] == {}


def test_all_damage_is_reported_at_once():
    kinds = pd.Categorical(list("abab"))
    data = small(
        obs={"code": kinds, "twice": kinds, "short": [1, 2, 3, 4], "gone": [1, 2, 3, 4]},
        var={"masked": pd.array([1, None, 3], "Int8")},
        obsm={"tall": np.ones((4, 2))},
        obsp={"oblong": np.ones((4, 4))},
        layers={"chunk": np.ones((4, 3)), "pointers": small().X, "narrow": np.ones((4, 3))},
    )
    data.obsm["frame"] = pd.DataFrame({"a": 1}, index=data.obs_names)
    with h5py.File(save(data, compression="gzip"), "r+") as file:
        for path, values in {
            "X/indptr": [0, 4, 2, 6, 9],
            "X/indices": np.full(9, 3),
            "layers/pointers/indptr": [0, 9],
            "layers/narrow": np.ones((4, 2)),
            "obs/code/codes": [0, 1, 2, 0],
            "obs/twice/categories": text("a", "a"),
            "obs/short": [1, 2],
            "var/masked/mask": np.array([0, 1, 0], "u1"),
            "obsm/tall": np.ones((5, 2)),
            "obsm/frame/_index": text("c0", "c1", "other", "c3"),
            "obsp/oblong": np.ones((4, 3)),
        }.items():
            replace(file, path, values)
        del file["obs/gone"]
        file["layers/chunk"].id.write_direct_chunk((0, 0), b"not deflate")
        file["stray"] = 1
    errors, _ = findings("in.h5ad")
    expected = {
        "X/indptr": "decreases",
        "X/indices": "index 3",
        "layers/pointers/indptr": "2 pointers",
        "layers/narrow": "shape 4 x 2",
        "layers/chunk": "not valid gzip",
        "obs/code": "code 2",
        "obs/twice": "not distinct",
        "obs/short": "shape 2",
        "obs/gone": "missing",
        "var/masked/mask": "not boolean",
        "obsm/tall": "shape 5 x 2",
        "obsm/frame": "'other' in row 2",
        "obsp/oblong": "shape 4 x 3",
        "stray": "no slot",
    }
    assert set(errors) == set(expected)
    for path, problem in expected.items():
        assert problem in errors[path]
    assert run("validate", "in.h5ad", status=1).stdout.endswith(
        "in.h5ad: h5ad: 14 errors, 0 warnings\n"
    )


@pytest.mark.parametrize(
    "spoil, path",
    [
        (lambda f: replace(f, "obs/kind/codes", [0.0, 1, 0, 1]), "obs/kind/codes"),
        (lambda f: replace(f, "X/data", np.ones(9, "f2")), "X/data"),
        (lambda f: f["obs"].attrs.pop("_index"), "obs"),
        (lambda f: f["obs/kind"].attrs.pop("encoding-version"), "obs/kind"),
        (lambda f: f["X"].attrs.update({"encoding-version": "9.0.0"}), "X"),
        (lambda f: f.copy("obs/kind", "obsm/kind"), "obsm/kind"),
        (lambda f: f["uns"].update(gone=h5py.SoftLink("/nothing")), "uns/gone"),
    ],
)
def test_what_we_can_read_but_anndata_cannot_is_an_error(spoil, path):
    with h5py.File(save(small(obs={"kind": pd.Categorical(list("abab"))})), "r+") as file:
        spoil(file)
    assert list(findings("in.h5ad")[0]) == [path]


@pytest.mark.parametrize("version", [2, 3])
def test_half_copied_zarr_store(version):
    convert(save(small(layers={"lost": np.ones((4, 3))})), "in.zarr", "--zarr-format", version)
    shutil.rmtree("in.zarr/layers/lost")
    assert list(findings("in.zarr")[0]) == ["layers/lost"]


def test_what_anndata_reads_is_only_a_warning():
    with h5py.File(save(small(2, 3)), "r+") as file:
        replace(file, "X/indices", [2, 1, 1, 0])
        replace(file, "obs/_index", text("a", "a"))
        del file.attrs["encoding-type"]
    errors, warnings = findings("in.h5ad")
    assert (errors, set(warnings)) == ({}, {"X/indices", "obs", "/"})


def test_unreadable_files_are_findings():
    Path("cut.h5ad").write_bytes(Path(save(small())).read_bytes()[:3000])
    assert "truncated" in findings("cut.h5ad")[0]["/"]
    with h5py.File("in.h5ad", "r+") as file:
        del file["obs/_index"]
    assert list(findings("in.h5ad")[0]) == ["obs/_index"]


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_passes_and_lacks_the_next(stage):
    save(at_stage(stage))
    assert findings("in.h5ad", "--stage", stage) == ({}, {})
    for later in STAGES[STAGES.index(stage) + 1 :][:1]:
        errors, _ = findings("in.h5ad", "--stage", later)
        assert errors
        assert all(f"`adata smf {later}` makes it" in message for message in errors.values())


def test_earlier_stages_dtypes_and_dependencies_are_checked():
    data = at_stage("hmm")
    del data.obs["read_length"], data.layers["raw_mods"]
    data.obs["leiden"] = [1, 2, 3, 4]
    errors, _ = findings(save(data), "--stage", "hmm")
    assert "adata smf raw" in errors.pop("obs/read_length")
    assert errors.pop("obs/leiden") == "is int64, but the registry says category"
    assert set(errors) == {
        "layers/raw_mods",
        "obs/read_length_to_reference_length_ratio",
        "obs/mapped_length_to_read_length_ratio",
    }


@pytest.mark.parametrize("modality, missing", [("direct", 0), ("deaminase", 4)])
def test_stage_and_modality_come_from_smftools_own_record(modality, missing):
    data = at_stage("raw")
    history = [{"step": "load", "params": {"smf_modality": modality, "fasta": None}}]
    data.uns = {"smftools_json": json.dumps({"schema_registry_version": "1", "history": history})}
    result = json.loads(run("validate", save(data), "--json", status=int(missing > 0)).stdout)
    assert (result["stage"], len(result["errors"])) == ("raw", missing)


def test_unknown_registry_version():
    data = at_stage("raw")
    data.uns["smftools"]["schema_registry_version"] = "7"
    assert "version 7" in findings(save(data))[0]["uns/smftools/schema_registry_version"]


def test_loom_spec():
    members = {
        "layers/flags": counts() > 0,
        "layers/swapped": counts(dtype=">f4"),
        "layers/small": counts(2, 2),
        "col_attrs/variable": text(*"abcd"),
        "col_attrs/short": [1],
        "col_attrs/table": np.zeros(4, [("a", "f4")]),
        "row_attrs/group/inner": np.arange(5),
    }
    members |= graph("col_graphs/types", [0.0], [1], [1]) | graph("col_graphs/far", [0], [9], [1.0])
    with h5py.File(write_loom(members=members), "r+") as loom:
        loom.create_dataset(
            "layers/chunk", data=counts(), compression="gzip"
        ).id.write_direct_chunk((0, 0), b"x")
    assert set(findings("in.loom")[0]) == {
        *list(members)[:6],
        "row_attrs/group",
        "col_graphs/types/a",
        "col_graphs/types/w",
        "col_graphs/far",
        "layers/chunk",
    }
    with new_loom() as loom:
        loom.attrs["LOOM_SPEC_VERSION"] = "3.0.0"
        del loom["row_attrs"]
    assert set(findings("in.loom")[0]) == {"attrs", "row_attrs", "col_attrs/CellID"}


def first(metadata, key):
    return metadata[key][0]


@pytest.mark.parametrize(
    "spoil, path, is_error",
    [
        (lambda m, d: m.update({"attrs/SCopeTreeL1": 5}), "SCopeTreeL1", True),
        (lambda m, d: first(d, "embeddings").update(extra=1), "MetaData/embeddings/-1", True),
        (lambda m, d: first(d, "clusterings").update(id="0"), "MetaData/clusterings/0", True),
        (lambda m, d: first(d, "clusterings").pop("clusters"), "MetaData/clusterings/0", True),
        (
            lambda m, d: first(d, "clusterings")["clusters"][0].update(description=3),
            "MetaData/clusterings/0",
            True,
        ),
        (
            lambda m, d: first(d, "annotations").update(name="nGene", values=[0]),
            "MetaData/annotations/nGene",
            True,
        ),
        (
            lambda m, d: m.update({"row_attrs/ClusterMarkers_1": m["row_attrs/Regulons"]}),
            "row_attrs/ClusterMarkers_1",
            True,
        ),
        (
            lambda m, d: m.update({"col_attrs/RegulonsAUC": scope_looms.table(6, ["a b", "a_b"])}),
            "col_attrs/RegulonsAUC",
            True,
        ),
        (lambda m, d: m.pop("col_attrs/Embedding"), "col_attrs/Embedding", False),
        (lambda m, d: m.pop("col_attrs/Embeddings_Y"), "MetaData/embeddings/0", False),
        (lambda m, d: first(d, "clusterings")["clusters"].pop(), "col_attrs/Clusterings/0", False),
        (
            lambda m, d: first(d, "annotations").update(name="nGene", values=["0"]),
            "MetaData/annotations/nGene",
            False,
        ),
        (
            lambda m, d: m.update({"row_attrs/ClusterMarkers_0": m["row_attrs/Regulons"]}),
            "row_attrs/ClusterMarkers_0",
            False,
        ),
        (lambda m, d: m.pop("row_attrs/Regulons"), "col_attrs/RegulonsAUC", False),
        (
            lambda m, d: m.update({"row_attrs/Regulons": scope_looms.table(5, ["a b"])}),
            "row_attrs/Regulons",
            False,
        ),
        (
            lambda m, d: first(d, "regulonThresholds").pop("allThresholds"),
            "MetaData/regulonThresholds",
            False,
        ),
        (lambda m, d: d.update(regulonSettings={}), "MetaData/regulonSettings", False),
    ],
)
def test_what_the_scope_viewer_needs(spoil, path, is_error):
    members, metadata = scope_looms.pyscenic()
    assert findings(scope_looms.write(members, metadata)) == ({}, {})
    spoil(members, metadata)
    errors, warnings = findings(scope_looms.write(members, metadata))
    assert path in (errors if is_error else warnings)
    assert bool(errors) == is_error


def test_scope_needs_genes_and_metadata_that_decodes():
    with h5py.File(scope_looms.write(scope_looms.pyscenic()[0], "{broken", str), "r+") as loom:
        del loom["row_attrs/Gene"]
    assert set(findings("in.loom")[0]) == {"MetaData", "row_attrs/Gene"}


def test_a_partial_loss_names_the_part():
    with h5py.File(save(small()), "r+") as file:
        file["X"].attrs["units"] = "counts"
    _, warnings = findings("in.h5ad")
    assert warnings["X"].startswith("a conversion would leave out only its attributes units,")
