"""The preprocess stage, against NumPy and umap-learn."""

from pathlib import Path

import numpy as np
import pytest

from datasets import save, small
from reads import deaminated, preprocess, raw, record, simulate, write_sam
from support import assert_same, refusal, run

PREPROCESS = ("smf", "preprocess", "raw.h5ad", "-o", "out.h5ad")


def simulated(modality, reads=200, **options):
    truth = simulate(modality, reads, **options)
    raw(modality, "sim.bam", fasta="sim.fa")
    return truth


@pytest.mark.parametrize(
    "modality, site", [("direct", "A"), ("conversion", "GpC"), ("deaminase", "C")]
)
def test_good_reads_pass_and_statistics_match_numpy(modality, site):
    truth = simulated(modality)
    data, summary = preprocess()
    data = data[truth["name"]]
    signs = np.where(truth["calls"] < 0, 0, 2 * truth["calls"] - 1).astype("i1")
    assert_same(data.layers["nan0_0minus1"], signs)
    if modality == "direct":
        assert_same(
            data.layers["binarized_methylation"], np.where(signs, signs > 0, np.nan).astype("f4")
        )

    masks = np.array([data.var[f"{strand}_{site}_site"] for strand in data.obs["Reference_strand"]])
    modified, called = ((signs > 0) & masks).sum(1), ((signs != 0) & masks).sum(1)
    assert_same(data.obs[f"Modified_{site}_site_count"], modified)
    assert_same(data.obs[f"Total_{site}_site_in_read"], called)
    assert_same(data.obs[f"Fraction_{site}_site_modified"], modified / called)
    assert_same(data.obs[f"Valid_{site}_site_in_read_vs_reference"], called / masks.sum(1))
    assert (summary["passes_qc"], summary["duplicates"]) == (200, 0)
    assert np.isfinite(data.obsm["X_umap"]).all()
    assert "2. preprocess" in run("history", "preprocess.h5ad").stdout


def test_failing_reads_are_flagged_counted_and_not_embedded():
    simulated("direct", 60)
    data, summary = preprocess("--mapped-length", "1400,none")
    short = data.obs["mapped_length"] < 1400
    assert 0 < summary["failed_mapped_length"] == short.sum() < 60
    assert list(data.obs["passes_qc"]) == list(data.obs["passes_dedup"]) == list(~short)
    assert list(data.obs["sequence__merged_cluster_id"] == -1) == list(short)
    assert list(np.isnan(data.obsm["X_umap"]).any(1)) == list(short)
    error = refusal(*PREPROCESS, "--max-deletion", "2")
    assert "max_deletion_length: no read passes" in error
    assert "--max-deletion" in error


def test_settings_from_a_config_yield_to_flags():
    simulated("direct", 20)
    Path("config.csv").write_text(
        "variable,value,type\nread_quality_filter_thresholds,[99,None],list\n"
    )
    assert "read_quality: no read passes" in refusal(*PREPROCESS, "--config", "config.csv")
    assert preprocess("--config", "config.csv", "--read-quality", "none")[1]["passes_qc"] == 20
    Path("config.csv").write_text("variable;value\n\nposition_max_nan_threshold;80\n")
    assert "config.csv: row 3" in refusal(*PREPROCESS, "--config", "config.csv")
    assert "from 0 to 1" in refusal(*PREPROCESS, "--threshold", "2", status=2)


def test_input_must_be_a_raw_stage():
    error = refusal("smf", "preprocess", save(small()), "-o", "out.h5ad")
    assert "obs/Barcode" in error
    assert "`adata smf raw`" in error


def test_thresholds_fitted_to_controls():
    scores = {"negative": [10, 150], "positive": [60, 250], "test": [50, 160]}
    records = [
        record(
            f"{sample}{i}",
            "CACAC",
            tags=["MM:Z:A+a,0,0;", f"ML:B:C,{a + i},{b + i}", f"BC:Z:{sample}"],
        )
        for sample, (a, b) in scores.items()
        for i in range(3)
    ]
    raw("direct", write_sam(records, {"amp": "CACAC"}))
    lenient = ("--mapped-length", "none", "--a-modified", "none")
    data, _ = preprocess(
        "--positive-control", "positive", "--negative-control", "negative", *lenient
    )
    assert data.layers["nan0_0minus1"][::3, [1, 3]].tolist() == [[-1, -1], [1, 1], [1, -1]]
    assert data.var["amp_top_threshold"].iloc[1] == 36.5 / 256
    assert preprocess(*lenient)[0].layers["nan0_0minus1"][-1, [1, 3]].tolist() == [-1, 1]


def test_embedding_is_seeded_and_independent_of_threads():
    simulated("direct", 120)
    layouts = [
        preprocess(*flags)[0].obsm["X_umap"]
        for flags in [("--threads", 1), ("--threads", 4), ("--seed", 1)]
    ]
    assert_same(layouts[0], layouts[1])
    assert not np.allclose(layouts[0], layouts[2])


@pytest.mark.parametrize(
    "reads, sites, distinct", [(300, 200, 300), (12, 200, 12), (300, 60, 3), (50, 60, 1)]
)
def test_components_match_numpy(reads, sites, distinct):
    rng = np.random.default_rng(0)
    pattern = (rng.random((distinct, sites)) < rng.random(sites))[
        np.arange(reads) % distinct
    ].astype(int)
    raw("deaminase", deaminated(pattern))
    data, _ = preprocess("--no-duplicates")
    singular = np.linalg.svd(pattern - pattern.mean(0), compute_uv=False)[:10]
    np.testing.assert_allclose(
        np.linalg.norm(data.obsm["X_pca"], axis=0), singular, rtol=1e-3, atol=1e-2
    )
    assert np.isfinite(data.obsm["X_umap"]).all()


def test_reads_beyond_the_fitted_ones_land_among_their_kind():
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 2, 5600)
    pattern = (
        rng.random((5600, 60)) < np.where((np.arange(60) < 30) == kinds[:, None], 0.85, 0.1)
    ).astype(int)
    raw("deaminase", deaminated(pattern))
    layout = preprocess("--no-duplicates")[0].obsm["X_umap"]
    centres = np.array([layout[kinds == kind].mean(0) for kind in (0, 1)])
    assert (np.linalg.norm(layout[:, None] - centres, axis=2).argmin(1) == kinds).all()


@pytest.mark.newest
def test_umap_is_as_trustworthy_as_umap_learns():
    import umap
    from sklearn.manifold import trustworthiness

    simulated("direct", 1600)
    data, _ = preprocess()
    top = data[data.obs["Strand"] == "top"]
    components = np.array(top.obsm["X_pca"])
    theirs = umap.UMAP(n_neighbors=15, min_dist=0.1, random_state=0).fit_transform(components)
    scores = [
        trustworthiness(components, layout, n_neighbors=15)
        for layout in (top.obsm["X_umap"], theirs)
    ]
    print("trustworthiness", scores)
    assert scores[0] > scores[1] - 0.02
