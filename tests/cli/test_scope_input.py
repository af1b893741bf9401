"""Reading SCope looms."""

import json

import loompy
import numpy as np
import pandas as pd
import pytest

from scope_looms import CELLS, compressed, pyscenic, scenic_plus, table, threshold, vsn, write
from support import CORPUS, assert_same, converted, corpus_files, elements, run


def pair(members, field):
    return np.stack([members[f"col_attrs/Embeddings_{axis}"][field] for axis in "XY"], 1)


def shouting(
    value, keys=("embeddings", "clusterings", "regulonThresholds", "clusters", "id", "name")
):
    if isinstance(value, dict):
        return {key.upper() if key in keys else key: shouting(item) for key, item in value.items()}
    return [shouting(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("encode", [json.dumps, compressed, lambda m: json.dumps(shouting(m))])
def test_pyscenic(encode):
    members, metadata = pyscenic()
    data, summary = converted(write(members, metadata, encode))
    assert summary["input_format"] == "loom (SCope)"
    assert summary["scope"] == "2 regulons, 3 embeddings, 1 clustering"
    assert set(data.obsm) == {"RegulonsAUC", "X_tSNE_default", "X_UMAP", "X_PCA_1_2"}
    assert_same(data.obsm["X_tSNE_default"], pair(members, "-1"))
    assert_same(data.obsm["X_PCA_1_2"], pair(members, "1"))
    assert_same(data.varm["Regulons"]["TP53_(+)"], members["row_attrs/Regulons"]["TP53_(+)"])
    assert list(data.varm["Regulons"].index) == list(data.var_names)
    assert list(data.obs["Cell Type"].cat.categories) == ["B", "A & more"]
    assert list(data.obs["Cell Type"].cat.codes) == list(data.obs["ClusterID"]) == [0, 1] * 3

    scope = data.uns["scope"]
    assert json.loads(scope["metadata"]) in (metadata, shouting(metadata))
    assert "MetaData" not in data.uns["loom"]["attrs"]
    assert scope["embeddings"]["-1"] == {"name": "tSNE (default)", "key": "X_tSNE_default"}
    assert scope["clusterings"]["0"]["key"] == "Cell Type"
    assert scope["regulon_thresholds"].loc["TP53_(+)"].to_dict() == {
        "defaultThresholdValue": 0.25,
        "defaultThresholdName": "gmm",
        "motifData": "0.25.png",
        "gmm": 0.25,
        "tail": 1.25,
    }


def test_text_summary_names_what_was_found():
    printed = run("convert", write(*pyscenic()), "-o", "out.h5ad").stderr
    assert "loom (SCope)" in printed
    assert "2 regulons, 3 embeddings, 1 clustering" in printed


def test_vsn_with_odd_ids_and_clashing_names():
    members, metadata = vsn()
    data, summary = converted(write(members, metadata))
    assert list(data.obs["Tissue"]) == list("xyxyxy")
    assert list(data.obs["Tissue_1"].cat.categories) == ["T", "7", "T_1"]
    assert list(data.obs["Tissue_1"].cat.codes) == [2, 0, 0, 1, -1, -1]
    assert "1 cell" in elements(summary, "left_out")["obs/Tissue_1"]
    assert "clustering Tissue" in elements(summary, "renamed")
    assert list(data.obs["clustering_3"].cat.categories) == ["0"]
    assert_same(
        data.varm["ClusterMarkers_5_pval"]["7"], members["row_attrs/ClusterMarkers_5_pval"]["7"]
    )
    assert summary["scope"].startswith("4 regulons")


def test_region_loom():
    data, _ = converted(write(*scenic_plus()))
    assert data.var_names[0] == "chr1:100-200"
    assert data.var["linkedGene"].iloc[0] == "A; B"


@pytest.mark.parametrize("stored", [None, "{not json", "bm90IHpsaWI=", "[1]"])
def test_without_usable_metadata_things_are_named_by_id(stored):
    members, _ = vsn()
    data, summary = converted(write(members, stored, str))
    assert {"X_embedding_-1", "X_embedding_0", "X_embedding_1"} <= set(data.obsm)
    assert list(data.obs["clustering_5"].cat.categories) == ["2", "7", "10", "99"]
    assert list(data.obs["clustering_5"].cat.codes) == [2, 0, 0, 1, -1, 3]
    assert data.uns["scope"].get("metadata") == stored
    assert ("MetaData" in elements(summary, "warnings")) == (stored is not None)


def test_aucell_output_has_only_thresholds():
    members = {"col_attrs/RegulonsAUC": table(CELLS, ["A(+)"])}
    metadata = {"regulonThresholds": [threshold("A(+)", float("nan"))]}
    data, summary = converted(write(members, metadata, compressed))
    assert summary["scope"] == "1 regulon, 0 embeddings, 0 clusterings"
    assert np.isnan(data.uns["scope"]["regulon_thresholds"].loc["A(+)", "gmm"])


def test_default_embedding_alone_or_differing():
    members, metadata = pyscenic()
    members["col_attrs/Embedding"] = table(CELLS, ["_X", "_Y"], seed=9)
    data, _ = converted(write(members, metadata))
    assert_same(data.obsm["X_tSNE_default"], pair(members, "-1"))
    assert_same(data.obsm["Embedding"]["_Y"], members["col_attrs/Embedding"]["_Y"])

    del members["col_attrs/Embeddings_X"], members["col_attrs/Embeddings_Y"]
    data, _ = converted(write(members, metadata))
    assert_same(data.obsm["X_tSNE_default"][:, 1], members["col_attrs/Embedding"]["_Y"])


def test_names_that_collide_once_mended():
    members, metadata = pyscenic(("A/B", "A_B"))
    metadata["embeddings"][2]["name"] = "UMAP!"
    data, summary = converted(write(members, metadata))
    thresholds = data.uns["scope"]["regulon_thresholds"]
    assert list(data.obsm["RegulonsAUC"]) == list(data.varm["Regulons"]) == ["A_B_1", "A_B"]
    assert list(thresholds.index) == ["A_B_1", "A_B"]
    assert "A/B is now A_B_1" in elements(summary, "warnings")["regulons"]
    assert_same(data.obsm["X_UMAP_1"], pair(members, "1"))


def test_unrelated_metadata_does_not_make_a_scope_loom():
    data, summary = converted(write({}, {"lab": "ours"}))
    assert summary["input_format"] == "loom"
    assert data.uns["loom"]["attrs"]["MetaData"] == '{"lab": "ours"}'


@pytest.mark.corpus
@pytest.mark.parametrize("name", [name for name in corpus_files("loom") if "scope" in name])
def test_real_looms_give_the_tables_of_pyscenics_recipe(name):
    data, summary = converted(CORPUS / "loom" / name)
    assert summary["input_format"] == "loom (SCope)"
    assert not summary["left_out"]
    with loompy.connect(CORPUS / "loom" / name, "r", validate=False) as lf:
        shown_first = data.obsm[data.uns["scope"]["embeddings"]["-1"]["key"]]
        assert_same(shown_first, pd.DataFrame(lf.ca.Embedding))
        for attributes, names, frames in [
            (lf.ca, lf.ca.CellID, data.obsm),
            (lf.ra, lf.ra.Gene, data.varm),
        ]:
            for key, values in attributes.items():
                if "Regulon" in key or "Markers" in key:
                    recipe = pd.DataFrame(values, index=names)
                    assert frames[key].to_dict() == recipe.to_dict()
