"""The hmm stage, against planted truth, hmmlearn, SciPy, smftools' values and fibertools."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.signal

import hmm as benchmark
from reads import deaminated, record, simulate, stage, write_sam
from support import CORPUS, elements, read, refusal, run

SMF = CORPUS / "smf"
LENIENT = ("--no-duplicates", "--c-modified", "none", "--mapped-length", "none")
LENIENT += ("--read-quality", "none", "--min-called", "none")
BRIEF = ("--no-umap", "--max-sites", "10", "--max-lag", "10", "--methods", "pearson")
CHANCES = ["start_accessible", "leave_accessible", "leave_protected"]
CHANCES += ["emission_accessible", "emission_protected"]


def prepare(modality, *inputs, qc=()):
    run("smf", "raw", *inputs, "--modality", modality, "-o", "raw.h5ad", "--overwrite")
    run("smf", "preprocess", "raw.h5ad", "--no-umap", *qc, "-o", "pre.h5ad", "--overwrite")
    run("smf", "spatial", "pre.h5ad", *BRIEF, "-o", "spatial.h5ad", "--overwrite")


def simulated(modality, reads=240, length=1500, **options):
    simulate(modality, reads, length, **options)
    prepare(modality, "sim.bam", "--fasta", "sim.fa")


def from_pattern(pattern):
    deaminated(pattern)
    prepare("deaminase", "in.sam", "--fasta", "ref.fa", qc=LENIENT)


def hmm(*flags, source="spatial.h5ad", **options):
    return stage("hmm", source, *flags, **options)


def features(data, query):
    return data.uns["hmm_features"].query(query)


def painted(data, rows, lengths=False):
    """Features on a file of one block that begins at 0."""
    layer = np.minimum(data.layers["hmm_state_calls"], 0).astype(int)
    for row, start, end in zip(rows["read"].cat.codes, rows["start"], rows["end"], strict=True):
        layer[row, start:end] = end - start if lengths else 1
    return layer


def blocky(reads, sites=150):
    """Alternating stretches of 15 sites, with noise."""
    rng = np.random.default_rng(0)
    is_open = (np.arange(sites) + rng.integers(0, 30, (reads, 1))) // 15 % 2 == 0
    return (rng.random(is_open.shape) < np.where(is_open, 0.8, 0.03)).astype(int), is_open


@pytest.mark.sweep(1)
@pytest.mark.parametrize("modality, least", [("direct", 95), ("deaminase", 95), ("conversion", 80)])
def test_the_distance_model_finds_more_planted_states(modality, least):
    simulated(modality)
    by_site, _ = hmm("--transitions", "site")
    data, summary = hmm("--transitions", "distance")
    truth, states = benchmark.planted(data, "sim.npz"), data.layers["hmm_state_calls"]
    score = benchmark.agreement(states, truth)
    assert score > max(least, benchmark.agreement(by_site.layers["hmm_state_calls"], truth))
    assert summary["transitions"] == "distance"
    assert data.uns["hmm_annotated"]
    assert ("CpG" in set(data.uns["hmm_models"]["sites"])) == (modality == "conversion")

    for row, (strand, used) in enumerate(data.obs[["Reference_strand", "passes_dedup"]].to_numpy()):
        is_site = data.var[f"{strand}_{summary['hmm_sites']}_site"].to_numpy()
        called = np.flatnonzero(data.layers["nan0_0minus1"][row] * is_site)
        span = range(called[0], called[-1] + 1) if used else []
        assert np.flatnonzero(states[row] >= 0).tolist() == list(span)


@pytest.mark.newest
def test_the_site_model_is_hmmlearns():
    pattern, _ = blocky(40)
    for row, calls in enumerate(pattern):
        calls[:row], calls[len(calls) - row // 2 :] = -1, -1
    from_pattern(pattern)
    data, _ = hmm("--transitions", "site", "--viterbi", "--feature-layers", "posterior_modified")
    (ours,) = data.uns["hmm_models"].itertuples()
    symbols, lengths = pattern[pattern >= 0][:, None], (pattern >= 0).sum(axis=1)
    theirs = benchmark.hmmlearn_model(ours.iterations).fit(symbols, lengths)
    expected = [
        theirs.startprob_[0],
        *theirs.transmat_[[0, 1], [1, 0]],
        *theirs.emissionprob_[:, 1],
    ]
    np.testing.assert_allclose([getattr(ours, name) for name in CHANCES], expected, atol=1e-7)
    np.testing.assert_allclose(data.uns["hmm_log_likelihoods"][0], theirs.monitor_.history)

    def at_calls(layer):
        return data[data.obs_names.sort_values()].layers[layer][:, 1::2][pattern >= 0]

    posterior = theirs.predict_proba(symbols, lengths)[:, 0]
    np.testing.assert_allclose(at_calls("C_posterior_modified"), posterior, atol=1e-6)
    np.testing.assert_array_equal(at_calls("hmm_state_calls"), 1 - theirs.predict(symbols, lengths))


@pytest.mark.corpus
def test_the_site_model_is_smftools():
    def expected(name):
        return pd.read_csv(SMF / f"expected/sim_deaminase.hmm_{name}", sep="\t")

    inputs = SMF / "simulated/sim_deaminase"
    prepare("deaminase", inputs.with_suffix(".bam"), "--fasta", inputs.with_suffix(".fasta"))
    data, _ = hmm("--transitions", "site", "--feature-layers", "posterior_modified")
    models = data.uns["hmm_models"].sort_values(["reference_strand", "sample"])
    theirs = expected("params.tsv").drop(columns=["start_unmod", "mod_to_mod", "unmod_to_unmod"])
    fitted = models[["reads", "iterations", *CHANCES]]
    np.testing.assert_allclose(fitted, theirs.iloc[:, 2:], atol=1e-6)
    sites = expected("posterior.tsv.gz")
    where = data.obs_names.get_indexer(sites["read_id"]), sites["position"]
    np.testing.assert_allclose(
        data.layers["C_posterior_modified"][where], sites["posterior_modified"], atol=1e-6
    )
    ours = [
        (one.read, one.start, one.end, one.feature_class + "_merged" * one.merged)
        for one in data.uns["hmm_features"].itertuples()
    ]
    assert sorted(ours) == sorted(expected("features.tsv.gz").itertuples(index=False, name=None))


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["ONT.NAPA.bam", "NAPA.bam"])
def test_fiber_seq_on_a_region(name):
    bam = SMF / "fibertools" / name
    prepare("direct", bam, "--regions", benchmark.NAPA)
    data, _ = hmm()
    nucleosomes = features(data, "feature_class == 'putative_nucleosome' and ~merged")
    assert 120 < (nucleosomes["end"] - nucleosomes["start"]).median() < 170
    assert nucleosomes["start"].min() >= 47511390
    assert nucleosomes["end"].max() <= 47519820
    if name.startswith("ONT"):
        theirs, lengths = benchmark.fibertools_states(bam, data)
        assert np.median(lengths) == 162
        assert benchmark.agreement(data.layers["hmm_state_calls"], theirs) > 85


def test_features_layers_and_peaks_follow_from_the_states():
    simulated("direct")
    data, _ = hmm("--feature-layers", "all")
    states, table = data.layers["hmm_state_calls"], data.uns["hmm_features"]
    assert table["read"].cat.codes.is_monotonic_increasing
    np.testing.assert_array_equal((data.layers["A_posterior_modified"] >= 0.5), states == 1)

    runs = []
    for name, row in zip(data.obs_names, states, strict=True):
        edges = np.flatnonzero(np.diff(np.r_[0, row == 0, 0])).reshape(-1, 2)
        ends = np.flatnonzero(np.diff(np.r_[0, row >= 0, 0]))
        runs += [(name, a, b, a in ends or b in ends) for a, b in edges if b - a >= 6]
    plain = features(data, "group == 'footprint' and ~merged")
    assert runs == list(plain[["read", "start", "end", "touches_end"]].itertuples(False, None))

    merged = features(data, "feature_class == 'nucleosome_depleted_region' and merged")
    layer = data.layers["A_nucleosome_depleted_region_merged_lengths"]
    np.testing.assert_array_equal(layer, painted(data, merged, lengths=True))
    np.testing.assert_array_equal(data.layers["A_all_footprint_features"], painted(data, plain))

    peaks, covered = data.uns["hmm_peaks"], np.zeros(data.n_vars, bool)
    rules = {
        "A_nucleosome_depleted_region": (50, 200, 0.025),
        "A_all_accessible_features": (50, 200, 0.1),
    }
    for name, (window, distance, prominence) in rules.items():
        calls = data.layers[name][(data.obs["Reference_strand"] == "amp_top").to_numpy()]
        share = (calls == 1).sum(axis=0) / np.maximum((calls >= 0).sum(axis=0), 1)
        smooth = np.convolve(share, np.ones(window) / window, "same").round(12)
        centres, found = scipy.signal.find_peaks(smooth, distance=distance, prominence=prominence)
        ours = peaks[(peaks["layer"] == name) & (peaks["reference_strand"] == "amp_top")]
        assert len(ours) > 0
        theirs = pd.Series(found["prominences"], centres)
        np.testing.assert_allclose(ours["prominence"], theirs[ours["centre"]], atol=1e-9)
    for peak in peaks.itertuples():
        covered[peak.start : peak.end] = True
    np.testing.assert_array_equal(data.var["is_in_any_peak"], covered)


def test_peaks_of_like_samples_name_none_and_keep_to_their_width():
    simulated("direct", 400, 2000)
    peaks = hmm()[0].uns["hmm_peaks"]
    assert set(peaks["sample"]) == {""}
    widths = (peaks["end"] - peaks["start"]).groupby(peaks["layer"]).max()
    assert widths["A_nucleosome_depleted_region"] == 200
    assert widths["A_all_accessible_features_merged"] == 250


def test_a_missing_stage_is_named_with_its_article():
    simulated("direct", 40, 600)
    assert "is not an hmm stage" in refusal("smf", "bed", "spatial.h5ad", "-o", "no.bed")
    assert "is not a spatial stage" in refusal("smf", "hmm", "raw.h5ad", "-o", "no.h5ad")


@pytest.mark.long
def test_threads_change_nothing_and_a_rerun_leaves_nothing_stale():
    simulated("conversion")
    first, _ = hmm("--threads", "1")
    hmm("--hmm-sites", "GpC,CpG", "--feature-layers", "all", output="other.h5ad")
    again, _ = hmm("--threads", "4", source="other.h5ad")
    assert set(again.layers) == set(first.layers)
    assert set(again.uns) == set(first.uns)
    np.testing.assert_array_equal(*(data.layers["hmm_state_calls"] for data in (first, again)))
    for key in ("hmm_models", "hmm_features", "hmm_peaks"):
        pd.testing.assert_frame_equal(first.uns[key], again.uns[key], check_exact=True)


def test_several_site_types_share_a_model_with_an_emission_each():
    simulated("conversion")
    data, _ = hmm("--hmm-sites", "CpG,GpC")
    models = data.uns["hmm_models"]
    assert set(models["sites"]) == set(data.uns["hmm_features"]["sites"]) == {"Combined"}
    assert (models["emission_accessible"] > 0.6).all()
    assert (models["emission_accessible_CpG"] < 0.01).all()


@pytest.mark.long
def test_stored_models_apply_to_another_file():
    simulated("direct")
    fitted, _ = hmm("--transitions", "site", output="models.h5ad")
    same, _ = hmm("--models", "models.h5ad")
    np.testing.assert_array_equal(same.layers["hmm_state_calls"], fitted.layers["hmm_state_calls"])
    assert "models.h5ad" in run("history", "hmm.h5ad").stdout

    simulate("direct", 12, 1500, seed=1)
    Path("sheet.csv").write_text("Barcode,Sample\nbarcode01,new\nbarcode02,barcode02\n")
    prepare("direct", "sim.bam", "--fasta", "sim.fa", "--sample-sheet", "sheet.csv")
    data, summary = hmm("--models", "models.h5ad")
    assert "new on amp_" in elements(summary, "notes")["A model"]
    assert set(data.uns["hmm_models"]["fitted_to"]) == {"stored"}
    truth = benchmark.planted(data, "sim.npz")
    assert benchmark.agreement(data.layers["hmm_state_calls"], truth) > 94

    command = ("smf", "hmm", "spatial.h5ad", "-o", "no.h5ad", "--models")
    assert "raw.h5ad: has no uns/hmm_models" in refusal(*command, "raw.h5ad")
    assert "holds site models" in refusal(*command, "models.h5ad", "--transitions", "distance")
    fitted.uns["hmm_models"]["leave_protected"] = np.nan
    fitted.write_h5ad("damaged.h5ad")
    assert "out of range in leave_protected" in refusal(*command, "damaged.h5ad")


@pytest.mark.long
def test_small_groups_on_many_references_use_the_pooled_model():
    pattern, is_open = blocky(96)
    records = [
        record(f"r{i:03}", "A" + "".join(np.where(row, "TA", "CA")), contig=f"amp{i // 12}",
               tags=[f"BC:Z:barcode{i}"])
        for i, row in enumerate(pattern)
    ]  # fmt: skip
    write_sam(records, {f"amp{i}": "A" + "CA" * 150 for i in range(8)})
    prepare("deaminase", "in.sam", "--fasta", "ref.fa", qc=LENIENT)
    for flags, pool in [((), "all reads"), (("--min-fit-reads", "10"), "reference strand")]:
        data, summary = hmm("--transitions", "distance", *flags)
        assert summary["pooled_models"] == 96
        assert "pooled for 96 groups" in elements(summary, "notes")["C model"]
        assert set(data.uns["hmm_models"]["fitted_to"]) == {pool}
        states = data[data.obs_names.sort_values()].layers["hmm_state_calls"]
        assert (states[states >= 0].reshape(96, -1)[:, ::2] == is_open).mean() > 0.93


def test_shared_transitions_adapt_only_the_emissions():
    simulated("direct")
    flags = ("--transitions", "distance", "--fit-strategy", "shared_transitions")
    models = hmm(*flags, "--max-fit-reads", "22")[0].uns["hmm_models"]
    own = models[~models["pooled"]]
    assert own["leave_protected"].nunique() == 2
    assert own["emission_protected"].is_unique
    assert own["reads"].max() == 22
    assert own["iterations"].max() <= 5


@pytest.mark.parametrize(
    "transitions, chance, sites", [("site", 1, 100), ("distance", 0.9, 100), ("distance", 1, 1)]
)
def test_calls_of_one_state_are_not_split_into_footprints(transitions, chance, sites):
    pattern = (np.random.default_rng(0).random((30, sites)) < chance).astype(int)
    from_pattern([*pattern, [-1] * sites])
    data, summary = hmm("--transitions", transitions)
    assert "only one state" in elements(summary, "warnings")["C model"]
    states = data.layers["hmm_state_calls"]
    assert (states == 1).any(axis=1).sum() == 30
    assert not (states == 0).any()
    assert len(data.uns["hmm_features"]) == 0


def test_settings_as_smftools_writes_them():
    from_pattern(blocky(30)[0])
    Path("config.csv").write_text(
        "variable,value\n"
        "hmm_feature_sets,\"{'footprint': {'state': 'Non-Modified', 'features': "
        "{'short': (1, 25), 'long': (25, inf)}}}\"\n"
        "hmm_merge_layer_features,\"[('all_footprint_features', 1000)]\"\n"
        'hmm_init_emission_probs,"[[0.8, 0.2], [0.2, 0.8]]"\n'
        'hmm_init_transition_probs,"[[0.9, 0.1], [0.1, 0.9]]"\n'
        "hmm_annotation_threshold,0.9\n"
    )
    data, _ = hmm("--config", "config.csv", "--feature-layers", "posterior_modified")
    plain = features(data, "group == 'footprint' and ~merged")
    assert ((plain["feature_class"] == "long") == (plain["end"] - plain["start"] >= 25)).all()
    sure = data.layers["C_posterior_modified"] <= 1 - np.float32(0.9)
    np.testing.assert_array_equal(painted(data, plain) == 1, sure)
    assert features(data, "merged")["read"].tolist() == data.obs_names.tolist()

    for flag, value in [
        ("--transitions", "time"),
        ("--fit-strategy", "best"),
        ("--min-posterior", "0.2"),
        ("--init-emissions", "0.5,0.5"),
        ("--init-transitions", "0.9,0.9,0.1,0.1"),
        ("--merge", "accessible"),
        ("--feature-sets", '{"footprint": {"a/b": [1, 2]}}'),
        ("--feature-sets", '{"footprint": {"a": [5, 2]}}'),
        ("--feature-sets", "[1"),
        ("--feature-layers", "nucleosomes"),
    ]:
        assert flag in refusal("smf", "hmm", "spatial.h5ad", "-o", "no.h5ad", flag, value, status=2)
    assert "adata smf spatial" in refusal("smf", "hmm", "pre.h5ad", "-o", "no.h5ad")
    assert "--hmm-sites" in refusal("smf", "hmm", "spatial.h5ad", "-o", "no.h5ad", "--hmm-sites=A")


def test_bed_holds_the_features_of_the_reads_in_the_file():
    simulate("direct", 60, 1500)
    prepare("direct", "sim.bam", "--fasta", "sim.fa", "--regions", "amp:201-1400")
    spatial = read("spatial.h5ad")
    spatial.obs_names = ["=a b\t<c>", *spatial.obs_names[1:]]
    spatial.write_h5ad("spatial.h5ad")
    data, _ = hmm()
    data = data[:40].copy()
    data.write_h5ad("part.h5ad")
    for flags, query in [
        ((), "group == 'footprint' and ~merged"),
        (("--features", "accessible", "--merged"), "group == 'accessible' and merged"),
    ]:
        run("smf", "bed", "part.h5ad", "-o", "out.bed", "--overwrite", *flags)
        bed = pd.read_csv("out.bed", sep="\t", header=None, dtype={10: str, 11: str})
        assert bed.shape == (40, 12)
        assert bed[1].is_monotonic_increasing
        assert set(bed[0]) == {"amp"}
        for line in bed.replace("%3Da%20b%09%3Cc%3E", "=a b\t<c>").itertuples(False, None):
            own = features(data, query).loc[lambda rows, name=line[3]: rows["read"] == name]
            sizes, starts = (np.array(text.split(","), int) for text in line[10:])
            assert (line[1] + starts).tolist() == own["start"].tolist()
            assert (line[1] + starts + sizes).tolist() == own["end"].tolist()
            assert (starts[0], line[2], line[9]) == (0, own["end"].max(), len(own))
            assert (line[5] == "-") == (data.obs.loc[line[3], "Strand"] == "bottom")

    assert "--overwrite" in refusal("smf", "bed", "hmm.h5ad", "-o", "out.bed")
    assert "adata smf hmm" in refusal("smf", "bed", "spatial.h5ad", "-o", "no.bed")
    assert "one of footprint" in refusal("smf", "bed", "hmm.h5ad", "-o", "no.bed", "--features=x")
