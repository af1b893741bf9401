"""The numbers in the report, against NumPy. test_smf_report_page.py has what is drawn of them."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

from reads import record, write_sam
from reports import (
    ALL_GROUPS,
    deaminase_reads,
    molecules,
    numbers,
    promoter,
    report,
    runs,
    stages,
)
from support import read, refusal, run


def floats(values):
    return np.array(values, float)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("finished"))
        path = promoter()
        return path, read(path), report(path)


def cohorts(data, content, kind):
    for one in content[kind]:
        strand = content["loci"][one["locus"]]["strands"][one["strand"]]["name"]
        obs = data.obs
        chosen = (obs["Sample"] == one["sample"]) & (obs["Reference_strand"] == strand)
        yield one, strand, data[(chosen & obs["passes_dedup"]).to_numpy()]


def test_funnel_histograms_and_coverage_match_numpy(finished):
    _, data, content = finished
    obs, used = data.obs, data.obs["passes_dedup"].to_numpy()
    left = {step["filter"]: step["left"] for step in content["funnel"]}
    long = obs["mapped_length"] >= 1250
    assert left[""] == 400 > left["mapped_length"] == long.sum()
    assert (
        left["mapped_length"] > left["read_quality"] == (long & (obs["read_quality"] >= 26)).sum()
    )
    assert content["funnel"][-1]["left"] == used.sum()
    assert list(obs["failed_filter"].isna()) == list(obs["passes_qc"])

    rules = {step["filter"]: step["rule"] for step in content["funnel"]}
    assert rules["mapped_length"] == "Keeps reads with at least 1250 aligned bases."
    assert all(rule for name, rule in rules.items() if name)

    cutoffs = {figure["column"]: figure["cutoffs"] for figure in content["histograms"]}
    assert len(cutoffs) == 8
    assert cutoffs["read_quality"] == [26, None]
    assert cutoffs["Fraction_A_site_modified"] == [0.025, 0.975]
    assert cutoffs["read_length"] == [None, None]
    for figure in content["histograms"]:
        values, bins = obs[figure["column"]].to_numpy(float), figure["bins"]
        edges = bins["begin"] + bins["step"] * np.arange(len(bins["used"]) + 1) - 1e-12
        assert bins["used"] == list(np.histogram(values[used], edges)[0])
        assert bins["others"] == list(np.histogram(values[~used], edges)[0])
        assert sum(bins["used"] + bins["others"]) + bins["beyond"] == 400
        assert figure["median"] == pytest.approx(np.median(values[used]), abs=1e-3)

    for sample in content["samples"]:
        lost = obs[obs["Sample"] == sample["name"]]["failed_filter"].value_counts()
        assert [loss["reads"] for loss in sample["losses"]] == list(lost[lost > 0])

    for strand in content["loci"][0]["strands"]:
        own = obs[obs["Reference_strand"] == strand["name"]]
        at = np.arange(100, 1000)[:, None]
        covers = (own["reference_start"].to_numpy() <= at) & (at < own["reference_end"].to_numpy())
        assert list(runs(strand["coverage"]["all"])) == list(covers.sum(1))
        assert list(runs(strand["coverage"]["used"])) == list(covers[:, own["passes_dedup"]].sum(1))


@pytest.mark.parametrize("region, columns", [("", slice(None)), ("amp:301-1,500", slice(200, 900))])
def test_panels_hold_each_reads_calls_and_states(finished, region, columns):
    path, data, _ = finished
    content = report(path, "--region", region)
    assert (content["loci"][0]["first"], len(content["panels"])) == (101 + (columns.start or 0), 8)
    for panel, strand, reads in cohorts(data[:, columns], content, "panels"):
        lines = molecules(panel)
        assert sorted(line["name"] for line in lines) == sorted(reads.obs_names)
        ordered = reads[[line["name"] for line in lines]]
        at = np.arange(reads.n_vars)
        spanned = np.array([(line["span"][0] <= at) & (at < line["span"][1]) for line in lines])
        sites = reads.var[f"{strand}_A_site"].to_numpy()
        calls = np.array([1, 0, 2])[ordered.layers["nan0_0minus1"] + 1] * sites
        states = np.array(ordered.layers["hmm_state_calls"]) + 1
        for layer, codes, held in (
            (panel["calls"][0], calls, sites),
            (panel["states"], states, True),
        ):
            assert list(runs(layer["values"])) == list(codes[spanned & held])
            assert list(runs(layer["ones"])) == list((codes == 2).sum(0))
            assert list(runs(layer["known"])) == list((codes > 0).sum(0))


def test_curves_pairs_and_models_are_the_stored_ones(finished):
    _, data, content = finished
    models = data.uns["hmm_models"].set_index(["sample", "reference_strand"])
    repeats = data.uns["repeat_length"].set_index(["sample", "reference_strand"])
    features = data.uns["hmm_features"].query("~merged and ~touches_end")
    for panel, _, reads in cohorts(data, content, "panels"):
        assert len(panel["sizes"]) == 2
        for figure in panel["sizes"]:
            own = features[features["read"].isin(reads.obs_names)]
            bins = np.minimum(own[own["group"] == figure["group"]].eval("end - start") // 5, 100)
            assert [*figure["counts"], figure["longer"]] == list(np.bincount(bins, minlength=101))

    scales = {
        (one["method"], one["high"]) for panel in content["cohorts"] for one in panel["pairs"]
    }
    assert len(scales) == 2
    for panel, strand, _ in cohorts(data, content, "cohorts"):
        key = panel["sample"], strand
        (curve,) = panel["autocorrelation"]
        stored = data.uns["autocorrelation"]["A"][key[0]][strand].iloc[1:].fillna(0)
        sums = (stored["autocorrelation"] * stored["pairs"]).to_numpy().reshape(-1, curve["step"])
        expected = sums.sum(1) / stored["pairs"].to_numpy().reshape(sums.shape).sum(1)
        np.testing.assert_allclose(floats(curve["values"]), expected, atol=6e-5)
        assert panel["repeats"]["A"] == pytest.approx(repeats.loc[key, "median"], abs=0.06)

        (pairs,) = (figure for figure in panel["pairs"] if figure["method"] == "pearson")
        matrix = data.uns["positionwise_result"]["pearson"][key[0]][strand].astype(float)
        np.fill_diagonal(matrix, np.nan)
        bins = (data.uns["positionwise_positions"][strand] - 100 - pairs["begin"]) // pairs["step"]
        member = (np.unique(bins)[:, None] == bins).astype(float)
        means = (
            member @ np.nan_to_num(matrix) @ member.T / (member @ np.isfinite(matrix) @ member.T)
        )
        levels = numbers(pairs["levels"]).reshape(bins.max() + 1, -1)[
            np.ix_(np.unique(bins), np.unique(bins))
        ]
        exact = 8 + 7 * np.clip(means / pairs["high"], -1, 1)
        np.testing.assert_allclose(levels, np.nan_to_num(exact, nan=0), atol=0.501)

        (model,) = panel["models"]
        assert model["reads"] == models.loc[key, "reads"]
        for name in ("emission_accessible", "leave_protected"):
            assert model["parameters"][name] == pytest.approx(models.loc[key, name], abs=1e-7)

    for reference in content["loci"][0]["strands"]:
        reads = data[data.obs["passes_dedup"] & (data.obs["Reference_strand"] == reference["name"])]
        x, y, clusters, samples = zip(*reference["umap"]["points"], strict=True)
        np.testing.assert_allclose(np.c_[x, y], reads.obsm["X_umap"], atol=0.0051)
        assert list(clusters) == list(reads.obs["leiden"])
        assert [content["samples"][i]["name"] for i in samples] == list(reads.obs["Sample"])


def test_threads_and_memory_change_nothing(finished):
    path, _, content = finished
    assert report(path, "--threads", "1", "--memory", "1M") == content
    assert report(path, "--region", "the promoter") == content | {"region": "the promoter"}


def test_rows_are_clustered_before_there_are_leiden_clusters(finished):
    path, data, _ = finished
    content = report(path.with_name("raw.h5ad"))
    assert [step["left"] for step in content["funnel"]] == [400]
    assert content["cohorts"] == []
    for panel in content["panels"]:
        calls = data[[line["name"] for line in molecules(panel)], 350:850].layers["nan0_0minus1"]
        is_open = (calls > 0).sum(1) > (calls < 0).sum(1)
        assert 0.2 < is_open.mean() < 0.8
        assert np.count_nonzero(np.diff(is_open)) <= 2


def test_a_file_without_the_failed_filters_or_with_fewer_reads(finished):
    path, data, content = finished
    run("convert", path, "-o", "old.h5ad")
    with h5py.File("old.h5ad", "r+") as file:
        order = [name for name in file["obs"].attrs["column-order"] if name != "failed_filter"]
        file["obs"].attrs["column-order"] = order
        del file["obs/failed_filter"]
    left = {step["filter"]: step["left"] for step in report("old.h5ad")["funnel"]}
    assert left["passes_read_qc"] == data.obs["passes_read_qc"].sum()

    data[data.obs["Sample"] == "barcode02"].copy().write_h5ad("part.h5ad")
    sizes = [panel["sizes"] for panel in content["panels"] if panel["sample"] == "barcode02"]
    assert sorted(map(str, sizes)) == sorted(str(p["sizes"]) for p in report("part.h5ad")["panels"])


def test_96_barcodes_stay_small():
    write_sam(*deaminase_reads([f"barcode{i + 1}" for i in range(96)], 1000, 6))
    flags = {"raw": ("--fasta", "ref.fa"), "spatial": ("--max-sites", "60", *ALL_GROUPS)}
    assert len(report(stages("deaminase", "in.sam", **flags))["panels"]) == 96
    assert os.path.getsize("report.html") < 1.5e6


def test_a_region_gets_its_own_sample_of_the_reads():
    write_sam(*deaminase_reads(["one"], 20_000, 5000, span=200))
    path = stages("deaminase", "in.sam", last="raw", raw=("--fasta", "ref.fa"))
    (panel,) = report(path)["panels"]
    assert (panel["reads"], len(molecules(panel)), panel["byPosition"]) == (5000, 4000, True)
    obs = read(path).obs.query("reference_start < 9100 and reference_end > 9000")
    (panel,) = report(path, "--region", "amp:9001-9100")["panels"]
    assert {line["name"] for line in molecules(panel)} == set(obs.index)


def test_past_the_limit_the_locus_with_fewer_reads_loses_samples():
    references = {"deep": "AC" * 30, "shallow": "AC" * 30}
    names = [("deep", i) for i in range(1000)] * 2 + [("shallow", i) for i in range(1001)]
    reads = [
        record(f"r{row}", "AT" * 30, contig=contig, tags=[f"BC:Z:s{sample}"])
        for row, (contig, sample) in enumerate(names)
    ]
    write_sam(reads, references)
    path = stages("deaminase", "in.sam", last="raw", raw=("--fasta", "ref.fa"))
    assert "leaves out 1 pair" in run("smf", "report", path, "-o", "report.html").stderr
    assert np.bincount([panel["locus"] for panel in report(path)["panels"]]).tolist() == [1000] * 2
    assert len(report(path, "--region", "shallow")["panels"]) == 1001


def test_refusals(finished):
    path, *_ = finished
    report(path)
    assert "--overwrite" in refusal("smf", "report", path, "-o", "report.html")
    assert "input" in refusal("smf", "report", path, "-o", path, "--overwrite")
    run("convert", path, "-o", "bad.h5ad")
    with h5py.File("bad.h5ad", "r+") as file:
        del file["layers/raw_mods"]
    assert "bad.h5ad: is not a raw stage" in refusal("smf", "report", "bad.h5ad", "-o", "new.html")
    for region, words in ("amp:1-100", "such as amp:101-1000"), ("chr9:5-6", "no contig 'chr9'"):
        assert words in refusal("smf", "report", path, "--region", region, "-o", "new.html")
    message = refusal("smf", "report", path, "--region", "amp:x", "-o", "new.html", status=2)
    assert "--region 'amp:x'" in message
    assert not Path("new.html").exists()
