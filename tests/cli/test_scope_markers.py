"""scanpy's rank_genes_groups as SCope's cluster markers."""

import anndata
import numpy as np
import pandas as pd
import pytest

from scope_viewer import open_as_viewer
from support import CORPUS, convert, elements

pytestmark = pytest.mark.newest

TYPES = ["T", "B", "NK cell", "10"]
KEY = "rank_genes_groups"


@pytest.fixture
def scanpy():
    import scanpy

    return scanpy


def planted(types=TYPES):
    """Cluster i has the markers g{5i} to g{5i+4}."""
    rng = np.random.default_rng(0)
    codes = rng.integers(len(types), size=400)
    rates = np.where(np.arange(60) // 5 == codes[:, None], 8, 0.5)
    data = anndata.AnnData(np.log1p(rng.poisson(rates)).astype("f4"))
    data.var_names = [f"g{i}" for i in range(60)]
    data.obs["type"] = pd.Categorical.from_codes(codes, types)
    data.obsm["X_umap"] = rng.normal(size=(400, 2))
    return data


def own_genes(cluster):
    return {f"g{5 * cluster + i}" for i in range(5)}


def exported(data, *flags, clusterings="type"):
    """Each cluster's table of markers, as the server makes it, and the summary."""
    data.write_h5ad("in.h5ad")
    summary = convert("in.h5ad", "out.loom", "--scope", "--clusterings", clusterings, *flags)
    return marker_tables(), summary


def marker_tables():
    loom, metadata = open_as_viewer("out.loom")
    clustering = metadata["clusterings"][-1]
    mask, tables = f"ClusterMarkers_{clustering['id']}", {}
    for cluster in clustering["clusters"] if mask in loom.ra else ():
        field = str(cluster["id"])
        columns = {
            metric["accessor"]: loom.ra[f"{mask}_{metric['accessor']}"][field]
            for metric in clustering["clusterMarkerMetrics"]
        }
        table = pd.DataFrame(columns, index=loom.ra["Gene"])
        tables[cluster["description"]] = table[loom.ra[mask][field] == 1].dropna()
    loom.close()
    return tables


def significant(scanpy, data, group, key=KEY):
    table = scanpy.get.rank_genes_groups_df(data, group, key=key, pval_cutoff=0.05)
    return table[(table["scores"] > 0) & ~(table["logfoldchanges"] <= 0)].set_index("names")


@pytest.mark.parametrize("method", ["t-test", "t-test_overestim_var", "wilcoxon"])
@pytest.mark.parametrize(
    "options", [{}, {"n_genes": 3}, {"rankby_abs": True, "pts": True}, {"key_added": "mine"}]
)
def test_markers_are_scanpys(scanpy, method, options):
    data = planted()
    scanpy.tl.rank_genes_groups(data, "type", method=method, **options)
    data.obs["type"] = data.obs["type"].cat.reorder_categories(TYPES[::-1])
    data.obs["batch"] = pd.Categorical(["a", "b"] * 200)
    tables, summary = exported(data, clusterings="batch,type")
    key = options.get("key_added", KEY)
    for cluster, name in enumerate(TYPES):
        expected = significant(scanpy, data, name, key)
        assert set(tables[name].index) == set(expected.index)
        assert len(own_genes(cluster) & set(expected.index)) == options.get("n_genes", 5)
        found = tables[name].loc[expected.index]
        np.testing.assert_array_equal(found["avg_logFC"], expected["logfoldchanges"])
        np.testing.assert_array_equal(found["pval"], expected["pvals_adj"])
    assert "ClusterMarkers_1" in elements(summary, "renamed")[f"uns/{key}"]
    assert summary["left_out"] == summary["warnings"] == []


@pytest.mark.parametrize(
    "types, groups, marked",
    [
        (TYPES, "all", TYPES),
        (TYPES, ["10", "T", "B"], ["10", "T", "B"]),
        (TYPES[:2], "all", TYPES[:2]),
        (TYPES[:2], ["B", "T"], TYPES[:2]),
        (TYPES, ["T", "NK cell"], ["T"]),
        (TYPES, ["NK cell", "T"], ["NK cell"]),
    ],
)
def test_logistic_regression(scanpy, types, groups, marked):
    data = planted(types)
    scanpy.tl.rank_genes_groups(data, "type", method="logreg", groups=groups)
    tables, _ = exported(data)
    for cluster, name in enumerate(types):
        best = set(tables[name]["score"].nlargest(5).index)
        assert best == (own_genes(cluster) if name in marked else set())


@pytest.mark.parametrize("reference", ["rest", "B"])
def test_some_of_the_groups(scanpy, reference):
    data = planted()
    scanpy.tl.rank_genes_groups(data, "type", groups=["10", "T"], reference=reference)
    tables, summary = exported(data)
    assert own_genes(3) <= set(tables["10"].index) == set(significant(scanpy, data, "10").index)
    assert tables["B"].empty
    assert "no markers for B, NK cell" in elements(summary, "warnings")["obs/type"]


def test_ranked_in_raw(scanpy):
    data = planted()
    data.raw = data
    data = data[:, 2:].copy()
    scanpy.pp.scale(data)
    scanpy.tl.rank_genes_groups(data, "type", use_raw=True)
    assert own_genes(0) <= set(exported(data, "--layer", "raw")[0]["T"].index)
    tables, summary = exported(data, "--layer", "X")
    assert own_genes(0) - set(tables["T"].index) == {"g0", "g1"}
    assert "2 markers" in elements(summary, "left_out")[f"uns/{KEY}"]


def test_fold_changes_of_scaled_data_are_nan_and_hide_no_marker(scanpy):
    data = planted()
    scanpy.pp.scale(data)
    scanpy.tl.rank_genes_groups(data, "type")
    table = exported(data, "--layer", "X")[0]["T"]
    assert own_genes(0) <= set(table.index)
    assert list(table) == ["pval", "score"]


@pytest.mark.parametrize("blank", ["", "nan"])
def test_filtered_names(scanpy, blank):
    data = planted()
    data.var_names = [*data.var_names[:-1], "nan"]
    scanpy.tl.rank_genes_groups(data, "type")
    scanpy.tl.filter_rank_genes_groups(data, key_added=KEY, max_out_group_fraction=0.4)
    names = pd.DataFrame(data.uns[KEY]["names"])
    # anndata cannot save the NaN among them.
    data.uns[KEY]["names"] = names.fillna(blank).astype(object).to_records(index=False)
    tables, summary = exported(data)
    assert 0 < sum(map(len, tables.values())) < 20
    for name in TYPES:
        assert set(tables[name].index) == set(names[name].dropna())
    assert summary["left_out"] == []


def test_shuffled_labels_have_no_markers(scanpy):
    data = planted()
    data.obs["type"] = pd.Categorical(np.random.default_rng(1).permutation(data.obs["type"]))
    scanpy.tl.rank_genes_groups(data, "type", method="wilcoxon")
    tables, summary = exported(data)
    assert tables == {}
    assert "no cluster a marker" in elements(summary, "left_out")[f"uns/{KEY}"]


def test_a_ranking_older_than_its_clusters(scanpy):
    data = planted()
    scanpy.tl.rank_genes_groups(data, "type")
    data.obs["type"] = data.obs["type"].cat.rename_categories(["B", "T", "NK cell", "new"])
    tables, summary = exported(data)
    assert [name for name, table in tables.items() if len(table)] == ["NK cell"]
    assert "for B, T mark other clusters" in elements(summary, "warnings")[f"uns/{KEY}"]
    assert "does not have: 10" in elements(summary, "left_out")[f"uns/{KEY}"]


def test_one_source_of_markers_for_each_written_clustering(scanpy):
    data = planted()
    data.obs["batch"] = pd.Categorical(["a", "b"] * 200)
    scanpy.tl.rank_genes_groups(data, "type", n_genes=2)
    scanpy.tl.rank_genes_groups(data, "type", key_added="another")
    tables, summary = exported(data)
    assert len(tables["T"]) == 2
    assert list(elements(summary, "left_out")) == ["uns/another"]
    tables, summary = exported(data, clusterings="batch")
    assert tables == {}
    assert "--clusterings type" in elements(summary, "left_out")[f"uns/{KEY}"]


@pytest.mark.corpus
def test_blood_cells_get_their_known_markers():
    source = CORPUS / "h5ad/anndata06_pbmc68k_raw_dot.h5ad"
    summary = convert(
        source, "out.loom", "--scope", "--layer", "raw", "--clusterings", "bulk_labels"
    )
    tables = marker_tables()
    assert f"uns/{KEY}" not in elements(summary, "warnings")
    for name, gene in {"CD19+ B": "CD79A", "CD56+ NK": "GNLY", "Dendritic": "CST3"}.items():
        assert gene in tables[name]["score"].nlargest(10)
