"""The spatial stage, against NumPy, SciPy, leidenalg and smftools' values."""

import numpy as np
import pandas as pd
import pytest
import scipy.signal
import scipy.stats

from reads import deaminated, preprocess, raw, simulate, stage
from support import CORPUS, elements, read, refusal, run

LOOSE = ("--no-duplicates", "--mapped-length", "none", "--c-modified", "none", "--min-called", "0")
ALL_GROUPS = ("--min-correlation-reads", "1")


def spatial(*flags, **options):
    return stage("spatial", "preprocess.h5ad", *flags, **options)


def simulated(modality="direct", *flags, **sizes):
    truth = simulate(modality, **sizes)
    raw(modality, "sim.bam", fasta="sim.fa")
    preprocess(*flags)
    return truth


def pair_statistics(first, second):
    both = (first >= 0) & (second >= 0)
    table = np.array(
        [[np.sum(both & (first == i) & (second == j)) for j in (1, 0)] for i in (1, 0)]
    )
    (a, b), (c, d) = table
    reads, full = table.sum(), table.sum(0).all() and table.sum(1).all()
    return {
        "pearson": np.corrcoef(first[both], second[both])[0, 1] if full else np.nan,
        "binary_covariance": a / reads if reads else 0,
        "chi_squared": scipy.stats.chi2_contingency(table, correction=False)[0]
        if full and reads >= 10
        else np.nan,
        "relative_risk": a / (a + b) / (c / (c + d)) if c and a + b and reads >= 10 else np.nan,
    }


@pytest.mark.parametrize("reads", [14, 150])
def test_site_pairs_with_missing_calls(reads):
    rng = np.random.default_rng(reads)
    pattern = rng.choice([1, 0, -1], (reads, 14), p=[0.4, 0.4, 0.2])
    pattern[:, 0], pattern[:, 1] = 1, 0
    pattern[:, 2] = np.where(pattern[:, 3] < 0, 1, -1)
    raw("deaminase", deaminated(pattern))
    preprocess(*LOOSE)
    uns = spatial("--methods", "all", *ALL_GROUPS)[0].uns
    assert uns["positionwise_positions"]["amp_top"].tolist() == list(range(1, 29, 2))
    called = (pattern >= 0).astype(int)
    np.testing.assert_array_equal(uns["positionwise_result_n"]["one"]["amp_top"], called.T @ called)
    expected = [[pair_statistics(i, j) for j in pattern.T] for i in pattern.T]
    for method in expected[0][0]:
        values = [[pair[method] for pair in row] for row in expected]
        rounding = 2**-21 if method == "pearson" else 0
        np.testing.assert_allclose(
            uns["positionwise_result"][method]["one"]["amp_top"],
            values,
            1e-6,
            1e-7 + rounding,
            err_msg=method,
        )


@pytest.mark.parametrize("modality, site", [("direct", "A"), ("conversion", "GpC")])
def test_autocorrelation_and_repeat_length(modality, site):
    simulated(modality, "--no-umap", reads=40, length=3000)
    data, summary = spatial("--max-lag", "300", "--max-sites", "50", "--no-umap", *ALL_GROUPS)
    assert abs(summary[f"{site}_repeat_length"] - 191.5) < 8
    assert "50 evenly spread" in elements(summary, "notes")["amp_top"]
    assert data.uns["positionwise_result"]["pearson"]["barcode01"]["amp_top"].shape == (50, 50)
    assert data.obs[f"{site}_repeat_length"].notna().mean() > 0.6
    periods = np.arange(149, 252)
    for row in np.flatnonzero(data.obs["passes_dedup"])[:12]:
        sites = data.var[f"{data.obs['Reference_strand'].iloc[row]}_{site}_site"].to_numpy()
        values = np.where(sites, data.X[row], np.nan).astype(float)
        known = np.isfinite(values)
        centred = np.nan_to_num(values - np.nanmean(values))
        pairs = np.correlate(known * 1.0, known * 1.0, "full")[len(known) - 1 :][:301]
        sums = np.correlate(centred, centred, "full")[len(known) - 1 :][:301]
        np.testing.assert_array_equal(data.obsm[f"{site}_spatial_autocorr_counts"][row], pairs)
        np.testing.assert_allclose(
            data.obsm[f"{site}_spatial_autocorr"][row],
            sums / pairs / np.nanvar(values),
            atol=1e-5 + 2**-11,
        )
        x = np.flatnonzero(known).astype(float)
        rest = values[known] - np.polynomial.Polynomial.fit(x, values[known], 2)(x)
        power = scipy.signal.lombscargle(x, rest, 2 * np.pi / periods)
        peaks = scipy.signal.find_peaks(power)[0]
        ours = data.obs[f"{site}_repeat_length"].iloc[row]
        best = peaks[power[peaks].argmax()]
        assert ours == periods[best] or np.isnan(ours)


def test_small_groups_get_no_matrices():
    simulated("direct", "--no-umap", reads=240, length=600)
    data, summary = spatial("--no-umap")
    sizes = data.obs[data.obs["passes_dedup"]].value_counts(["Sample", "Reference_strand"])
    large = set(sizes.index[sizes >= 30])
    assert 0 < len(large) < len(sizes)
    for results in (data.uns["positionwise_result"]["pearson"], data.uns["positionwise_result_n"]):
        assert {(sample, strand) for sample in results for strand in results[sample]} == large
    note = elements(summary, "notes")["site-by-site statistics"]
    assert f"none for {len(sizes) - len(large)} group" in note


def test_noise_has_no_repeat_length():
    raw("deaminase", deaminated(np.random.default_rng(0).integers(2, size=(100, 600))))
    preprocess("--no-umap")
    data, summary = spatial("--no-umap", "--max-sites", "5")
    assert "C_repeat_length" not in summary
    assert data.uns["repeat_length"]["median"].isna().all()


@pytest.mark.long
def test_clusters_find_the_open_promoter_and_reuse_the_embedding():
    truth = simulated(reads=300)
    data, summary = spatial()
    before = read("preprocess.h5ad").obsm["X_umap"]
    assert summary["embedding"] == "reused"
    np.testing.assert_array_equal(data.obsm["X_umap"], before)
    is_open = pd.Series(truth["promoter_open"], truth["name"])[data.obs_names].to_numpy()
    table = pd.crosstab(data.obs["leiden"], is_open)
    assert table.max(axis=1).sum() > 0.98 * data.n_obs
    assert (pd.crosstab(data.obs["leiden"], data.obs["Strand"]).min(axis=1) == 0).all()
    assert spatial("--resolution", "2")[1]["clusters"] > summary["clusters"]

    changed, summary = spatial("--pcs", "5", "--threads", "1")
    assert summary["embedding"] == "fitted"
    np.testing.assert_array_equal(
        changed.obsm["X_umap"], preprocess("--pcs", "5")[0].obsm["X_umap"]
    )
    again, summary = spatial("--threads", "3")
    assert summary["embedding"] == "reused"
    assert again.obs["leiden"].tolist() == changed.obs["leiden"].tolist()

    preprocess("--no-umap")
    np.testing.assert_array_equal(spatial()[0].obsm["X_umap"], before)


@pytest.mark.newest
def test_modularity_matches_leidenalg():
    import igraph
    import leidenalg
    import scanpy

    simulated(reads=400)
    data = spatial("--resolution", "1")[0]
    top = data[data.obs["Strand"] == "top"].copy()
    scanpy.pp.neighbors(top, n_neighbors=15, use_rep="X_pca")
    graph = igraph.Graph.Weighted_Adjacency(top.obsp["connectivities"].toarray(), "max")
    theirs = leidenalg.find_partition(
        graph, leidenalg.ModularityVertexPartition, weights="weight", seed=0
    )
    ours = graph.modularity(top.obs["leiden"].cat.codes.tolist(), "weight")
    assert ours > graph.modularity(theirs.membership, "weight") - 0.01


def test_unused_reads_and_odd_sample_names():
    simulate("direct", reads=60)
    raw("direct", "sim.bam", fasta="sim.fa")
    pd.DataFrame(
        {"Barcode": ["barcode01", "barcode02", "barcode03"], "Sample": ["a/b", "a%2Fb", ".."]}
    ).to_csv("sheet.csv", index=False)
    preprocess("--sample-sheet", "sheet.csv", "--mapped-length", "1400,none")
    data, summary = spatial("--zarr-format", "2", *ALL_GROUPS, output="spatial.zarr")
    assert summary["renamed"] == summary["left_out"] == []
    assert {"a%2Fb", "a%252Fb", "%2E."} < set(data.uns["positionwise_result"]["pearson"])
    unused = ~data.obs["passes_dedup"].to_numpy()
    assert 0 < unused.sum() < data.n_obs
    np.testing.assert_array_equal(data.obs["leiden"].isna(), unused)
    np.testing.assert_array_equal(np.isnan(data.obsm["A_spatial_autocorr"][:, 0]), unused)


def test_refusals():
    simulated(reads=20)
    command = ("smf", "spatial", "-o", "out.h5ad")
    assert "adata smf preprocess" in refusal(*command, "raw.h5ad")
    assert "GpC" in refusal(*command, "preprocess.h5ad", "--autocorrelation-sites", "GpC")
    assert "--correlation-sites" in refusal(*command, "preprocess.h5ad", "--correlation-sites", "C")
    assert "pearson" in refusal(*command, "preprocess.h5ad", "--methods", "spearman", status=2)
    read("preprocess.h5ad")[:, ::2].write_h5ad("gappy.h5ad")
    assert "not consecutive" in refusal(*command, "gappy.h5ad")
    read("raw.h5ad")[:, ::2].write_h5ad("gappy.h5ad")
    assert stage("preprocess", "gappy.h5ad", output="thin.h5ad")[0].n_vars == 750
    spatial()
    assert "run them again" in run("smf", "preprocess", "spatial.h5ad", "-o", "back.h5ad").stderr


@pytest.mark.corpus
def test_smftools_values():
    folder = CORPUS / "smf"
    simulation = folder / "simulated/sim_deaminase"
    raw("deaminase", simulation.with_suffix(".bam"), fasta=simulation.with_suffix(".fasta"))
    preprocess()
    uns = spatial(*ALL_GROUPS)[0].uns
    curves = pd.read_csv(folder / "expected/sim_deaminase.autocorrelation.tsv.gz", sep="\t")
    for (strand, sample), rows in curves.groupby(["reference", "barcode"]):
        ours = uns["autocorrelation"]["C"][sample][strand].iloc[rows["lag"]]
        assert ours["pairs"].tolist() == rows["pair_count"].tolist()
        np.testing.assert_allclose(ours["autocorrelation"], rows["autocorrelation"], atol=1e-6)
    pairs = pd.read_csv(folder / "expected/sim_deaminase.positionwise.tsv.gz", sep="\t")
    sites = pd.Index(uns["positionwise_positions"]["amp_top"])
    at = sites.get_indexer(pairs["position_i"]), sites.get_indexer(pairs["position_j"])
    for method in ("pearson", "binary_covariance"):
        ours = uns["positionwise_result"][method]["barcode01"]["amp_top"][at]
        np.testing.assert_allclose(ours, pairs[method], atol=1e-6)
