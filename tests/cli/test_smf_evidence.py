"""Repeat lengths, clusters and peaks: each is found where it was planted, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
import scipy.spatial

from molecules import analyse, marks, naked, nucleosomes, patches, rows_of, write_marks
from reads import stage
from support import CORPUS, elements, read, run

pytestmark = pytest.mark.long

SMF = CORPUS / "smf"
NAPA = ("--modality", "direct", "--regions", "chr19:47511391-47519820")
# As many sites as there are of one base, and as there are of GpC.
DENSITIES = [0.25, 0.06]


@pytest.mark.parametrize("density, length", [(0.25, 600), (0.25, 3000), (0.06, 2000)])
def test_only_regular_spacing_has_a_repeat_length(density, length):
    rng = np.random.default_rng(length)
    repeats = {f"every{repeat}": repeat for repeat in (165, 180, 200, 220)}
    aperiodic = {
        "patches": marks(rng, patches(rng, 150, length)),
        "short": marks(rng, patches(rng, 80, length, 15, 30)),
        "long": marks(rng, patches(rng, 80, length, 90, 150)),
        "shared": marks(rng, patches(rng, 1, length).repeat(80, axis=0)),
        "naked": marks(rng, naked(80, length), likes=0.7, activity=0.4),
    }
    regular = {name: marks(rng, nucleosomes(rng, 80, length, n)) for name, n in repeats.items()}
    write_marks(rng, aperiodic | regular, density)
    data, _ = analyse("spatial")
    medians = data.uns["repeat_length"].set_index("sample")["median"]
    assert medians[list(aperiodic)].isna().all()
    assert data.obs.loc[data.obs["Sample"].isin(list(aperiodic)), "C_repeat_length"].isna().all()
    np.testing.assert_allclose(medians[list(repeats)], list(repeats.values()), rtol=0.03)


def test_nucleosomes_that_never_move_have_one_too():
    rng = np.random.default_rng(0)
    write_marks(rng, {"fixed": marks(rng, nucleosomes(rng, 1, 2500, 175).repeat(40, axis=0))})
    assert analyse("spatial")[1]["C_repeat_length"] == pytest.approx(175, abs=5)


def test_a_wide_promoter_is_not_taken_for_a_long_repeat():
    rng = np.random.default_rng(0)
    molecules = nucleosomes(rng, 150, 1000, 190)
    for molecule in molecules:
        # The promoter evicts every nucleosome that touches it.
        linkers = np.flatnonzero(molecule)
        molecule[linkers[linkers <= 350].max() : linkers[linkers >= 650].min()] = True
    write_marks(rng, {"one": marks(rng, molecules)})
    assert analyse("spatial")[1].get("C_repeat_length", 190) == pytest.approx(190, abs=12)


def test_the_summary_says_that_there_is_no_repeat_length():
    rng = np.random.default_rng(0)
    write_marks(rng, {"one": marks(rng, patches(rng, 100, 2000))})
    summary = analyse("spatial")[1]
    assert "C_repeat_length" not in summary
    assert "no regular spacing" in elements(summary, "notes")["C_repeat_length"]


def opened(molecules, chosen, start, end):
    molecules[chosen, start:end] = True
    return molecules


def share_explained(values, labels):
    means = pd.Series(values).groupby(np.asarray(labels)).transform("mean")
    return means.var() / pd.Series(values).var()


def likeness_of_neighbours(points, values):
    nearest = scipy.spatial.cKDTree(points).query(points, 11)[1][:, 1:]
    return np.corrcoef(values, values[nearest].mean(axis=1))[0, 1]


@pytest.mark.sweep(2)
@pytest.mark.parametrize("density", DENSITIES)
@pytest.mark.parametrize("kind", ["nucleosomes", "patches", "naked"])
def test_a_continuum_is_one_cluster(kind, density):
    rng = np.random.default_rng(0)
    molecules = {"nucleosomes": nucleosomes, "patches": patches}.get(kind)
    molecules = molecules(rng, 600, 500) if molecules else naked(600, 500)
    write_marks(rng, {"one": marks(rng, molecules, likes=0.4, activity=0.3)}, density)
    assert analyse("spatial", embed=True)[1]["clusters"] == 1
    assert stage("spatial", "preprocess.h5ad", "--resolution", "1")[1]["clusters"] > 4


@pytest.mark.parametrize("layout", ["truncated", "gaps", "tiled"])
def test_missing_calls_carry_no_signal(layout):
    rng = np.random.default_rng(1)
    at = rng.integers(300, 2200, 400)
    lacks = rng.random(400) < 0.5
    parts = {
        "truncated": [[(0, end)] for end in np.where(lacks, at, 3000)],
        "gaps": [[(0, 700), (2300 if lack else 700, 3000)] for lack in lacks],
        "tiled": [[(start - 300, start + 500)] for start in at],
    }[layout]
    write_marks(rng, {"one": marks(rng, nucleosomes(rng, 400, 3000))}, parts=parts)
    data, summary = analyse("spatial", embed=True)
    assert summary["clusters"] == 1
    cover = (at if layout == "tiled" else lacks)[rows_of(data)].astype(float)
    for key in ("X_pca", "X_umap"):
        assert likeness_of_neighbours(data.obsm[key], cover) < 0.4
    fine = stage("spatial", "preprocess.h5ad", "--resolution", "1")[0].obs["leiden"]
    assert share_explained(cover, fine) < 0.1


@pytest.mark.parametrize("density", DENSITIES)
def test_planted_groups_are_found_among_truncated_reads(density):
    rng = np.random.default_rng(2)
    kinds = rng.choice(3, 400, p=[0.5, 0.35, 0.15])
    molecules = opened(nucleosomes(rng, 400, 2400), kinds == 1, 100, 700)
    molecules = opened(molecules, kinds == 2, 800, 1400)
    parts = [[(0, end)] for end in rng.integers(1400, 2400, 400)]
    write_marks(rng, {"one": marks(rng, molecules)}, density, parts)
    data, summary = analyse("spatial", embed=True)
    assert summary["clusters"] == 3
    assert (data.obs["leiden"].astype(int) == kinds[rows_of(data)]).mean() > 0.96


@pytest.mark.parametrize(
    "length, width, share", [(4000, 500, 0.5), (2000, 250, 0.5), (3000, 450, 0.2)]
)
def test_an_open_promoter_is_found_among_unpositioned_nucleosomes(length, width, share):
    rng = np.random.default_rng(5)
    is_open = rng.random(300) < share
    start = (length - width) // 2
    molecules = opened(nucleosomes(rng, 300, length), is_open, start, start + width)
    write_marks(rng, {"one": marks(rng, molecules)})
    data, summary = analyse("spatial", embed=True)
    assert summary["clusters"] == 2
    assert share_explained(is_open[rows_of(data)].astype(float), data.obs["leiden"]) > 0.9


def test_groups_are_found_in_reads_that_each_cover_a_third():
    rng = np.random.default_rng(3)
    kinds = rng.integers(2, size=400)
    parts = [[(start, start + 1000)] for start in rng.integers(0, 2000, 400)]
    write_marks(rng, {"one": marks(rng, patches(rng, 2, 3000)[kinds])}, parts=parts)
    data, summary = analyse("spatial", embed=True)
    assert summary["clusters"] == 2
    assert share_explained(kinds[rows_of(data)], data.obs["leiden"]) > 0.9


@pytest.mark.sweep(5)
@pytest.mark.parametrize("likes", [0, 0.6])
@pytest.mark.parametrize("density", DENSITIES)
@pytest.mark.parametrize("reads", [20, 200, 2000])
def test_unpositioned_nucleosomes_have_no_peaks(reads, density, likes):
    rng = np.random.default_rng(reads)
    write_marks(rng, {"one": marks(rng, nucleosomes(rng, reads, 2000), likes=likes)}, density)
    data, summary = analyse("hmm")
    assert summary["decoded_reads"] == reads
    assert summary["peaks"] <= 1
    assert data.var["is_in_any_peak"].mean() < 0.05


@pytest.mark.parametrize("reads", [60, 1000])
def test_planted_sites_are_peaks_until_the_reads_are_shifted(reads):
    rng = np.random.default_rng(4)
    is_open = rng.random(reads) < 0.7
    molecules = opened(nucleosomes(rng, reads, 3000), is_open, 1300, 1700)
    molecules[is_open & (rng.random(reads) < 0.8), 1485:1515] = False
    calls = marks(rng, molecules)
    write_marks(rng, {"one": calls})
    data, _ = analyse("hmm")
    peaks = data.uns["hmm_peaks"]
    assert peaks["centre"].between(1150, 1850).all()
    assert peaks.query("layer == 'C_all_accessible_features'")["centre"].between(1300, 1700).any()
    assert (
        peaks.query("layer.str.contains('bound')", engine="python")["centre"]
        .between(1480, 1520)
        .any()
    )
    assert (peaks["height"] > peaks["expected"] + 0.1).all()

    write_marks(rng, {"one": np.array([np.roll(row, rng.integers(3000)) for row in calls])})
    assert analyse("hmm")[1]["peaks"] == 0


def test_a_site_that_is_open_in_one_sample_is_not_diluted_by_the_others():
    rng = np.random.default_rng(5)
    molecules = {f"closed{i}": nucleosomes(rng, 60, 2000) for i in range(7)}
    molecules["open"] = opened(nucleosomes(rng, 60, 2000), rng.random(60) < 0.7, 900, 1150)
    write_marks(rng, {name: marks(rng, own) for name, own in molecules.items()})
    peaks = analyse("hmm")[0].uns["hmm_peaks"]
    assert set(peaks["sample"]) - {""} == {"open"}
    assert peaks["centre"].between(750, 1300).all()


def real(*arguments):
    run("smf", "run", *arguments, "-o", "out")
    data = read("out/hmm.h5ad")
    return data[data.obs["passes_dedup"].to_numpy()]


@pytest.mark.corpus
def test_fiber_seq_of_a_promoter():
    data = real(SMF / "fibertools/NAPA.bam", *NAPA)
    assert 182 <= data.obs["A_repeat_length"].median() <= 196
    called = (data.layers["nan0_0minus1"] != 0).sum(axis=1).astype(float)
    assert share_explained(called, data.obs["leiden"]) < 0.1
    assert likeness_of_neighbours(data.obsm["X_pca"], called) < 0.3
    peaks = data.uns["hmm_peaks"]
    assert abs(peaks.loc[peaks["score"].idxmax(), "centre"] - 47515300) < 400
    covered = data.var.set_index("reference_position")["is_in_any_peak"]
    assert covered[47515300]
    assert covered.mean() < 0.25


@pytest.mark.corpus
@pytest.mark.parametrize(
    "files, flags, column",
    [
        (["fibertools/ONT.NAPA.bam"], NAPA, "A"),
        (
            ["field/footprintR_5mC_1.bam", "field/footprintR_5mC_2.bam"],
            ("--modality", "direct", "--regions", "chr1:6929001-6935000"),
            "GpC",
        ),
    ],
)
def test_nanopore_chromatin_keeps_its_repeat_length(files, flags, column):
    data = real(*(SMF / name for name in files), *flags)
    assert 182 <= data.obs[f"{column}_repeat_length"].median() <= 198


@pytest.mark.corpus
def test_a_bisulfite_amplicon():
    data = real(
        *(SMF / "field/krebs_CTCF_amplicon.bam", "--modality", "conversion"),
        *("--fasta", SMF / "field/krebs_CTCF.rebuilt.fa.gz", "--regions", "chr1:31210126-31210626"),
    )
    obs, motif = data.obs, 31210313
    assert 2 <= obs["leiden"].nunique() <= 12
    unread = ((obs["unsequenced_start"] <= motif) & (motif < obs["unsequenced_end"])).to_numpy()
    assert unread.sum() > 1000
    assert share_explained(unread.astype(float), obs["leiden"]) < 0.05
    states = data.layers["hmm_state_calls"][:, motif - 31210125]
    assert (states[unread] == -1).all()
    assert (states[~unread] == 0).mean() > 0.5
