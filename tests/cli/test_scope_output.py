"""Writing SCope looms. Every one goes through the viewer's checks."""

import json

import h5py
import loompy
import numpy as np
import pandas as pd
import pytest

from datasets import save, small
from looms import stored_values
from scope_looms import aucell, compressed, pyscenic, scenic_plus, vsn, write
from scope_viewer import open_as_viewer
from support import CORPUS, assert_same, convert, converted, corpus_files, elements, refusal

EXPORT = ("convert", "in.h5ad", "-o", "out.loom", "--scope")
XY = np.arange(8.0).reshape(4, 2)


def exported(data, *flags):
    summary = convert(save(data), "out.loom", "--scope", *flags)
    return *open_as_viewer("out.loom"), summary


def imported(fixture):
    return converted(write(*fixture))[0]


def frame(index, **columns):
    return pd.DataFrame(columns, index=index)


def assert_attributes_kept(original, copy):
    with h5py.File(original) as before, h5py.File(copy) as after:
        assert_same(after["matrix"], before["matrix"])
        for group in ("col_attrs", "row_attrs"):
            for name, dataset in before[group].items():
                for field in dataset.dtype.names or ():
                    np.testing.assert_array_equal(after[group][name][field], dataset[field])
                if not dataset.dtype.names:
                    assert_same(stored_values(after[group][name]), stored_values(dataset).ravel())
            added = set(after[group]) - set(before[group])
            assert added <= {"Embeddings_X", "Embeddings_Y"}


@pytest.mark.parametrize("between", ["mid.h5ad", "mid.zarr"])
@pytest.mark.parametrize("fixture", [pyscenic, scenic_plus, lambda: pyscenic(("A/B", "A_B"))])
def test_round_trip(fixture, between):
    members, original = fixture()
    convert(write(members, original), between)
    summary = convert(between, "out.loom", "--scope")
    assert summary["left_out"] == summary["warnings"] == summary["renamed"] == []
    loom, metadata = open_as_viewer("out.loom")
    assert_attributes_kept("in.loom", "out.loom")
    for key in ("embeddings", "clusterings", "regulonThresholds"):
        assert metadata[key] == original[key]
    assert loom.attrs["SCopeTreeL1"] == "tree"


@pytest.mark.corpus
@pytest.mark.parametrize("name", [name for name in corpus_files("loom") if "scope" in name])
def test_real_round_trip(name):
    original = json.loads(converted(CORPUS / "loom" / name)[0].uns["scope"]["metadata"])
    assert not convert("out.h5ad", "out.loom", "--scope")["left_out"]
    _, metadata = open_as_viewer("out.loom")
    assert_attributes_kept(CORPUS / "loom" / name, "out.loom")
    for key in ("clusterings", "regulonThresholds"):
        assert metadata[key] == original[key]


def test_aucells_output_has_no_embedding_and_goes_back():
    members, original = aucell()
    convert(write(members, original, compressed), "mid.h5ad")
    summary = convert("mid.h5ad", "out.loom", "--scope")
    assert list(elements(summary, "warnings")) == ["obsm"]
    assert summary["left_out"] == []
    assert open_as_viewer("out.loom")[1]["regulonThresholds"] == original["regulonThresholds"]
    assert_attributes_kept("in.loom", "out.loom")


def test_annotations_named_like_the_servers_clusterings():
    members, original = pyscenic()
    members["col_attrs/Clustering_old"] = np.array([1, 1, 1, 2, 2, 2])
    original["annotations"] = [
        {"name": "Clustering_old", "values": ["2", "1"], "colors": ["a", "b"]}
    ]
    data = imported((members, original))
    data.obs["Clustering_0"], data.obs["clustering_0"] = list("xyxyxy"), True
    data.obs["Clustering_score"] = 0.5
    loom, metadata, summary = exported(data)
    assert metadata["annotations"][0] == original["annotations"][0] | {"name": "clustering_old"}
    assert list(loom.ca["clustering_0_1"]) == list("xyxyxy")
    assert {"name": "Clustering_score"} in metadata["metrics"]
    assert set(elements(summary, "renamed")) == {"obs/Clustering_old", "obs/Clustering_0"}


def test_every_change_is_in_the_summary():
    data = imported(vsn())
    data.obsm["spatial"] = np.ones((6, 2))
    data.obs["dose"] = pd.Categorical([1, 2, 1, 2, 1, 2])
    data.uns["Genome"] = 38
    del data.obs["Tissue"]
    summary = exported(data, "--clusterings", "dose")[2]
    changed = {
        "obs/ClusterID",
        "obs/dose",
        "Genome",
        "MetaData/clusterings",
        "MetaData/annotations",
    }
    assert changed <= set(elements(summary, "warnings"))
    assert {"obsm/spatial", "varm/ClusterMarkers_5"} <= set(elements(summary, "renamed"))


def test_renumbering_takes_markers_and_curation_along():
    members, original = vsn()
    loom, metadata, _ = exported(imported((members, original)))
    unnamed, tissue = metadata["clusterings"]
    assert (unnamed["name"], tissue["name"]) == ("clustering_3", "Tissue")
    assert [cluster["description"] for cluster in tissue["clusters"]] == ["T", "7", "T"]
    assert tissue["clusters"][2]["cell_type_annotation"] == [{"data": {"label": "T cell"}}]
    assert tissue["clusterColors"] == ["two", "seven", "ten"]
    assert tissue["clusterMarkerMetrics"] == original["clusterings"][0]["clusterMarkerMetrics"]
    assert list(loom.ca["Clusterings"]["1"]) == [2, 0, 0, 1, -1, -1]
    for ending in ("", "_pval", "_avg_logFC"):
        for new, old in enumerate(["2", "7", "10"]):
            expected = members[f"row_attrs/ClusterMarkers_5{ending}"][old]
            assert_same(loom.ra[f"ClusterMarkers_1{ending}"][str(new)], expected)
    for key in ("embeddings", "annotations", "regulonSettings", "ownKey"):
        assert metadata[key] == original[key]


@pytest.mark.parametrize(
    "edit, old_fields",
    [
        (lambda c: c.reorder_categories(["T_1", "T", "7"]), ["10", "2", "7"]),
        (lambda c: c.rename_categories(["x", "y", "z"]), ["2", "7", "10"]),
        (lambda c: c.remove_categories("T").cat.reorder_categories(["7", "T_1"]), ["7", "10"]),
        (
            lambda c: c.rename_categories(["z", "x", "y"]).cat.reorder_categories(list("xyz")),
            ["7", "10", "2"],
        ),
        (lambda c: c.rename_categories(["7", "T", "T_1"]), ["2", "7", "10"]),
        (lambda c: pd.Categorical(["T", "T", "7", "T", None, None], ["T", "7"]), [None, None]),
        (lambda c: c.add_categories("new"), ["2", "7", "10", None]),
    ],
)
def test_markers_follow_edited_categories(edit, old_fields):
    members, original = vsn()
    data = imported((members, original))
    data.obs["Tissue_1"] = edit(data.obs["Tissue_1"].cat)
    written = exported(data)[0].ra["ClusterMarkers_1_pval"]
    assert len(written.dtype.names) == len(old_fields)
    for new, old in enumerate(old_fields):
        expected = members["row_attrs/ClusterMarkers_5_pval"][old] if old else 0
        np.testing.assert_array_equal(written[str(new)], expected)


def test_markers_of_a_removed_clustering_go_to_no_other():
    members, original = pyscenic()
    data = imported((members, original))
    data.varm["ClusterMarkers_0"] = data.varm["ClusterMarkers_0_p"] = frame(
        data.var_names, **{"0": 1}
    )
    data.obs["mine"] = data.obs.pop("Cell Type")
    loom, _, summary = exported(data, "--clusterings", "mine")
    assert "ClusterMarkers_0" not in loom.ra
    assert set(elements(summary, "left_out")) == {
        "uns/scope/metadata",
        "varm/ClusterMarkers_0",
        "varm/ClusterMarkers_0_p",
    }


def test_ordinary_scanpy_result():
    obs = {
        "leiden": pd.Categorical(["10", "2", "2", None], ["10", "2"]),
        "batch": pd.Categorical(["b", "a", None, "b"], ["b", "a"]),
        "dose": pd.Categorical([1, 5, 5, 1]),
        "doublet": [True, False, False, False],
        "n_counts": [1.5, 2, 3, 4],
        "ClusterID": [9, 9, 9, 9],
    }
    data = small(
        obs=obs,
        obsm={"X_pca": np.ones((4, 3)), "X_tsne": -XY, "X_umap": XY},
        uns={"SCopeTreeL1": 5},
    )
    data.var_names = [f"ENSG0000000000{i}" for i in range(3)]
    data.varm["ClusterMarkers_0"] = frame(
        data.var_names, **{"2": [True, False, False], "10": False}
    )
    data.varm["ClusterMarkers_0_pval"] = frame(data.var_names, **{"2": 0.5, "10": 0.25})
    data.varm["ClusterMarkers_1"] = data.varm["ClusterMarkers_0"]
    loom, metadata, summary = exported(data, "--clusterings", "leiden")

    assert metadata["embeddings"] == [{"id": -1, "name": "umap"}, {"id": 0, "name": "tsne"}]
    assert_same(pd.DataFrame(loom.ca["Embedding"]), XY)
    assert_same(loom.ca["Embeddings_Y"]["0"], -XY[:, 1])
    assert list(loom.ca["Clusterings"]["0"]) == list(loom.ca["ClusterID"]) == [0, 1, 1, -1]
    assert {"leiden", "X_umap"}.isdisjoint(loom.ca.keys())
    assert loom.ca["X_pca"].shape == (4, 3)
    assert list(loom.ra["Gene"]) == list(loom.ra["Accession"]) == list(data.var_names)
    assert list(loom.ra["ClusterMarkers_0"]["1"]) == [1, 0, 0]
    assert loom.ra["ClusterMarkers_0_pval"][0].tolist() == (0.25, 0.5)
    assert metadata["metrics"] == [{"name": "n_counts"}]
    assert {entry["name"]: entry["values"] for entry in metadata["annotations"]} == {
        "batch": ["b", "a", ""],
        "dose": ["1", "5"],
        "doublet": ["0", "1"],
    }
    assert list(elements(summary, "left_out")) == ["varm/ClusterMarkers_1"]


@pytest.mark.parametrize("values, listed", [(245, True), (246, False)])
def test_annotations_have_at_most_245_values(values, listed):
    data = small(
        values, 1, obs={"label": list(map(str, range(values)))}, obsm={"xy": np.ones((values, 2))}
    )
    loom, metadata, _ = exported(data)
    assert len(loom.ca["label"]) == values
    assert bool(metadata["annotations"]) == listed


@pytest.mark.parametrize(
    "keys, flags, name",
    [
        (["a", "X_tsne", "X_umap"], (), "umap"),
        (["a", "X_tsne"], (), "tsne"),
        (["a", "b"], (), "a"),
        (["a", "X_umap"], ("--default-embedding", "a"), "a"),
        (["X_tSNE", "X_umap"], ("--default-embedding", "x_tsne"), "tSNE"),
        (["X_UMAP", "X_umap"], ("--default-embedding", "X_UMAP"), "UMAP"),
    ],
)
def test_default_embedding(keys, flags, name):
    assert exported(small(obsm=dict.fromkeys(keys, XY)), *flags)[1]["embeddings"][0] == {
        "id": -1,
        "name": name,
    }


def test_velocytos_coordinates_serve_and_odd_globals_do_no_harm():
    loom, _, summary = exported(
        small(obs={"_X": XY[:, 0], "_Y": XY[:, 1]}, uns={"SCopeTreeL1": np.array([1, 2])})
    )
    assert_same(pd.DataFrame(loom.ca["Embedding"]), XY)
    assert list(elements(summary, "left_out")) == ["SCopeTreeL1"]


def test_new_default_leaves_other_ids_alone():
    _, metadata, _ = exported(imported(pyscenic()), "--default-embedding", "X_UMAP")
    listed = {entry["name"]: entry["id"] for entry in metadata["embeddings"]}
    assert listed == {"UMAP": -1, "tSNE (default)": 0, "PCA 1/2": 1}


def test_edited_thresholds():
    data = imported(pyscenic(("a", "b", "c", "d")))
    table = data.uns["scope"]["regulon_thresholds"].drop("d")
    table.loc["a", "defaultThresholdValue"] = 0.75
    table.loc["b", "defaultThresholdName"] = "tail"
    table.loc["c", "gmm"] = 0.125
    data.uns["scope"]["regulon_thresholds"] = table
    entries = exported(data)[1]["regulonThresholds"]
    assert [entry["defaultThresholdValue"] for entry in entries] == [0.75, 1.25, 0.125]
    assert [entry["allThresholds"][entry["defaultThresholdName"]] for entry in entries] == [
        0.75,
        1.25,
        0.125,
    ]


def test_regulon_names_lose_their_spaces_alike():
    loom, metadata, summary = exported(imported(pyscenic(("TP53 (5g)", "A b", "A_b"))))
    expected = ("TP53_(5g)", "A_b_1", "A_b")
    assert loom.ca["RegulonsAUC"].dtype.names == loom.ra["Regulons"].dtype.names == expected
    assert tuple(entry["regulon"] for entry in metadata["regulonThresholds"]) == expected
    assert "regulons" in elements(summary, "warnings")


def test_keys_that_would_hide_the_loom_are_dropped():
    members, original = pyscenic()
    original["embeddings"][0]["perplexity"] = 30
    original["regulonSettings"] = {"min_genes_regulon": 5}
    messages = [note["message"] for note in exported(imported((members, original)))[2]["left_out"]]
    assert len(messages) == 2
    assert "perplexity" in " ".join(messages)


def test_precedence_of_names():
    data = small(obs={"Embedding": [1, 2, 3, 4], "scores": [5, 6, 7, 8]}, obsm={"X_umap": XY})
    data.obsm["scores"] = data.obsm["kept"] = frame(data.obs_names, a=1.0, words="text")
    loom, _, summary = exported(data)
    assert list(loom.ca["scores"]) == [5, 6, 7, 8]
    assert loom.ca["kept"].dtype.names == ("a",)
    assert {"obs/Embedding", "obsm/scores", "obsm/kept/words"} <= set(elements(summary, "left_out"))


def test_plain_export_hints_at_scope():
    summary = convert(save(imported(pyscenic())), "out.loom")
    assert "--scope" in elements(summary, "left_out")["obsm/RegulonsAUC"]
    with loompy.connect("out.loom", "r") as loom:
        assert list(loom.ca["Cell Type"][:2]) == ["B", "A & more"]
        assert "MetaData" not in loom.attrs


def test_refusals_come_before_any_output():
    save(small(obs={"n": [1, 2, 3, 4], "kind": pd.Categorical(list("abab"))}, obsm={"X_umap": XY}))
    assert "obs/n: is not categorical" in refusal(*EXPORT, "--clusterings", "kind,n")
    assert "are: kind" in refusal(*EXPORT, "--clusterings", "absent")
    assert "one of: X_umap" in refusal(*EXPORT, "--default-embedding", "X_pca")
    assert "--scope" in refusal(*EXPORT[:-1], "--clusterings", "kind", status=2)
    assert "--scope" in refusal("convert", "in.h5ad", "-o", "out.zarr", "--scope", status=2)
    save(small(obsm={"X_pca": np.ones((4, 3))}))
    assert "Add one" in refusal(*EXPORT, "--default-embedding", "X_pca", "--dry-run")
    save(small(obsm={"X_umap": XY, "X_UMAP": XY, "X_tsne": XY}))
    assert refusal(*EXPORT, "--default-embedding", "x_umap").endswith("one of: X_UMAP, X_umap.\n")


@pytest.mark.parametrize("dtype, name_bytes, most", [("f4", 16, 1680), ("i8", 24, 1680)])
def test_compound_limit_is_exact(dtype, name_bytes, most):
    """The last name is stretched until the type has exactly 65,535 bytes, and then by one more."""
    per_field = name_bytes + 1 + (20 if dtype == "f4" else 12) + 2
    spare = 65_535 - 8 - most * per_field

    def with_table(extra):
        names = [f"{i:0{name_bytes}}" for i in range(most)]
        names[-1] += "x" * extra
        data = small(obsm={"X_umap": XY})
        data.obsm["RegulonsAUC"] = pd.DataFrame(np.ones((4, most), dtype), data.obs_names, names)
        return data

    assert len(exported(with_table(spare))[0].ca["RegulonsAUC"].dtype.names) == most
    save(with_table(spare + 1))
    assert "65,536 bytes" in refusal(*EXPORT[:3], "wide.loom", "--scope")
