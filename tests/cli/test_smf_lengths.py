"""The model of lengths, against planted truth, its negative controls, hmmlearn and real reads."""

from pathlib import Path

import numpy as np
import pytest

import hmm as benchmark
import lengths
import make_smf_reads
from length_model import ACCESSIBLE, PROTECTED, LengthModel, contexts_at
from lengths import whole_footprints
from molecules import FEW_PAIRS, KEEP_ALL, alternating, naked, nucleosomes, patches, rows_of
from reads import record, stage, write_sam
from support import CORPUS, elements, read, refusal, run

BRIEF = ("--no-umap", *FEW_PAIRS, "--max-lag", "10")


def prepare(*inputs, qc=()):
    run("smf", "raw", *inputs, "-o", "raw.h5ad", "--overwrite")
    run("smf", "preprocess", "raw.h5ad", "--no-umap", *qc, "-o", "pre.h5ad", "--overwrite")
    run("smf", "spatial", "pre.h5ad", *BRIEF, "-o", "spatial.h5ad", "--overwrite")


def simulated(modality, reads, length, varied=False):
    make_smf_reads.main("sim", modality, reads, length, varied=varied)
    prepare("sim.bam", "--fasta", "sim.fa", "--modality", modality)


def hmm(*flags, **options):
    return stage("hmm", "spatial.h5ad", *flags, **options)


def accuracy(data, truth):
    return benchmark.agreement(data.layers["hmm_state_calls"], truth)


class Experiment:
    """A deaminase on a random sequence. It likes a C according to the base before it."""

    def __init__(self, length, likes=(1, 1, 1, 1)):
        self.rng = np.random.default_rng(1)
        self.codes = self.rng.integers(0, 4, length)
        self.likes = np.array(likes, float)
        self.activities = {}

    def write(self, samples, *flags, activity=0.0, qc=()):
        """A sample gives each base of each molecule its dose, which is 1 or 0 if it is boolean."""
        bases, records = np.array(list(b"ACGT"), "u1")[self.codes], []
        for name, molecules in samples.items():
            self.activities[name] = self.rng.lognormal(0, activity, len(molecules))
            dose = 1.2 * np.outer(self.activities[name], self.likes[np.roll(self.codes, 1)])
            marked = self.rng.random(molecules.shape) < 1 - 0.98 * np.exp(-dose * molecules)
            for i, row in enumerate(
                np.where(marked & (self.codes == 1), np.uint8(ord("T")), bases)
            ):
                records.append(record(f"{name}_{i}", row.tobytes().decode(), tags=[f"BC:Z:{name}"]))
        write_sam(records, {"amp": bases.tobytes().decode()})
        prepare("in.sam", "--fasta", "ref.fa", "--modality", "deaminase", *flags, qc=KEEP_ALL + qc)


def learned(data, kinds, model=0):
    """The chance of each length among the runs of one state."""
    borders = data.uns["hmm_length_models"].iloc[model].filter(like="_beside_")
    table = data.uns["hmm_lengths"].query(f"model == {model}").set_index("length")
    return sum(table[kind] * borders.filter(like=kind).sum() for kind in kinds)


def mean_length(chances):
    return np.average(chances.index, weights=chances)


@pytest.mark.long
@pytest.mark.parametrize(
    "modality, varied, least",
    [
        ("conversion", True, 87),
        ("direct", True, 94.9),
        ("deaminase", False, 97.7),
        ("conversion", False, 93.5),
    ],
)
def test_bases_are_right_and_posteriors_calibrated(modality, varied, least):
    simulated(modality, 600, 3000, varied)
    data, summary = hmm("--feature-layers", "posterior_modified")
    truth = benchmark.planted(data, "sim.npz")
    assert summary["transitions"] == "lengths"
    assert accuracy(data, truth) > least
    posterior = data.layers[summary["hmm_sites"] + "_posterior_modified"]
    known = ~np.isnan(posterior)
    np.testing.assert_array_equal(known, data.layers["hmm_state_calls"] >= 0)
    sureness = np.maximum(posterior, 1 - posterior)[known]
    right = ((posterior >= 0.5) == truth)[known]
    for given in (0.6, 0.75, 0.9, 0.97):
        assert right[abs(sureness - given) < 0.025].mean() == pytest.approx(given, abs=0.03)

    found = whole_footprints(data)
    protected = np.pad((~truth).cumsum(axis=1), ((0, 0), (1, 0)))
    rows = found["read"].cat.codes
    share = (protected[rows, found["end"]] - protected[rows, found["start"]]) / found["length"]
    assert share.mean() == pytest.approx(found["posterior"].mean(), abs=0.02)


def test_nucleosomes_have_their_size_on_short_gpc_reads():
    simulated("conversion", 800, 1000)
    data, _ = hmm()
    truth = benchmark.planted(data, "sim.npz")
    assert lengths.nucleosomes_at_size(data, truth) > 95
    assert lengths.nucleosomes_at_size(hmm("--transitions", "distance")[0], truth) < 60


@pytest.mark.long
def test_each_sample_has_its_own_repeat_length():
    experiment, repeats = Experiment(3000), {"yeast": 165, "fly": 190, "sperm": 220}
    experiment.write(
        {name: nucleosomes(experiment.rng, 80, 3000, repeats[name]) for name in repeats}
    )
    data, _ = hmm()
    for sample, model in data.uns["hmm_models"][["sample", "model"]].to_numpy():
        covered, linker = (
            mean_length(learned(data, own, model)) for own in (PROTECTED, ACCESSIBLE)
        )
        assert covered == pytest.approx(147, abs=5)
        assert covered + linker == pytest.approx(repeats[sample], abs=5)

    shared, _ = hmm("--fit-strategy", "shared_transitions")
    assert shared.uns["hmm_models"]["leave_accessible"].nunique() == 1
    assert shared.uns["hmm_models"]["emission_accessible"].nunique() == 3


def test_no_nucleosome_is_invented_in_patches_without_a_period():
    experiment = Experiment(4000)
    molecules = patches(experiment.rng, 150, 4000)
    experiment.write({"patchy": molecules})
    data, _ = hmm()
    by_40_bases = learned(data, PROTECTED).to_numpy()[:60].reshape(6, 10).sum(axis=1)
    assert (np.diff(by_40_bases[1:]) < 0).all()
    # Of such runs, 23% have a nucleosome's size by chance, and more once the unseen ones are lost.
    assert whole_footprints(data)["length"].between(100, 199).mean() < 0.35
    truth = molecules[rows_of(data)]
    assert accuracy(data, truth) > accuracy(hmm("--transitions", "distance")[0], truth) - 0.2


@pytest.mark.parametrize("regions", [(), ("--regions", "amp:1001-1200")])
def test_naked_dna_gets_no_footprints(regions):
    experiment = Experiment(3000, likes=(0.2, 0.5, 1, 2))
    samples = {"naked": naked(60, 3000), "cells": nucleosomes(experiment.rng, 60, 3000)}
    experiment.write(samples, *regions, activity=0.5)
    data, summary = hmm()
    assert "naked on amp" in elements(summary, "warnings")["C model"]
    assert data.uns["hmm_features"]["read"].astype(str).str.startswith("cells").all()
    assert set(data.obs.dropna(subset="hmm_activity")["Sample"]) == {"cells"}


def test_shallow_controls_in_many_short_regions_get_no_footprints():
    experiment = Experiment(12000)
    Path("loci.bed").write_text(
        "".join(f"amp\t{at}\t{at + 150}\n" for at in range(200, 11800, 800))
    )
    samples = {"naked": naked(8, 12000), "blank": naked(8, 12000) * 0}
    experiment.write(
        samples | {"cells": nucleosomes(experiment.rng, 24, 12000)}, "--regions", "loci.bed"
    )
    data, _ = hmm()
    assert data.uns["hmm_features"]["read"].astype(str).str.startswith("cells").all()
    models = data.uns["hmm_models"].query("fitted_to != 'nothing'")
    assert set(models["sample"]) == {"cells"}
    # A molecule that crosses many regions is learned from once.
    assert models["reads"].max() <= 24


def test_a_stored_model_is_not_forced_on_naked_dna_of_the_same_name():
    experiment = Experiment(2000)
    experiment.write({"barcode01": nucleosomes(experiment.rng, 40, 2000)})
    hmm(output="models.h5ad")
    experiment.write({"barcode01": naked(40, 2000) * 0.3})
    data, summary = hmm("--models", "models.h5ad")
    assert "only one state" in elements(summary, "warnings")["C model"]
    assert data.uns["hmm_features"].empty


def test_a_read_that_the_enzyme_missed_has_no_activity():
    experiment = Experiment(2000)
    molecules = nucleosomes(experiment.rng, 60, 2000)
    molecules[:3] = False
    experiment.write({"cells": molecules})
    data, _ = hmm()
    assert data.obs["hmm_activity"].isna().tolist() == (rows_of(data) < 3).tolist()


def test_a_control_may_have_likes_that_cluster():
    experiment = Experiment(3000, likes=(0.1, 0.1, 2, 2))
    liked = np.arange(3000) // 60 % 2 == 0
    experiment.codes[::2], experiment.codes[1::2] = np.where(liked[::2], 3, 0), 1
    experiment.write({"cells": nucleosomes(experiment.rng, 40, 3000), "open": naked(60, 3000)})
    data, summary = hmm("--positive-control", "open")
    assert summary["positive_control"] == "open"
    assert data.uns["hmm_features"]["read"].astype(str).str.startswith("cells").all()
    unused = hmm("--positive-control", "open", "--transitions", "site")[1]
    assert "only in fitting a model of lengths" in elements(unused, "warnings")["controls"]


def test_whole_reads_are_not_mixed_with_calls_at_fitted_thresholds():
    make_smf_reads.main("sim", "direct", 60, 3000)
    inputs = ("sim.bam", "--fasta", "sim.fa", "--modality", "direct", "--regions", "amp:201-1200")
    prepare(*inputs, qc=("--fit-thresholds",))
    with_them, _ = hmm()
    without = read("spatial.h5ad")
    del without.obsm["whole_read_calls"]
    without.write_h5ad("spatial.h5ad")
    assert hmm()[0].uns["hmm_contexts"].equals(with_them.uns["hmm_contexts"])


def test_likes_and_activities_are_learned():
    experiment = Experiment(3000, likes=(0.25, 0.5, 1, 2))
    experiment.write({"cells": nucleosomes(experiment.rng, 200, 3000)}, activity=0.4)
    data, _ = hmm()
    contexts = data.uns["hmm_contexts"].query("share > 0")
    doses = (-np.log1p(-contexts["accessible"])).groupby(contexts["context"].str[1]).mean()
    np.testing.assert_allclose(doses / doses["G"], experiment.likes, rtol=0.2)
    planted = experiment.activities["cells"][rows_of(data)]
    assert np.corrcoef(np.log(planted), np.log(data.obs["hmm_activity"]))[0, 1] > 0.9
    assert data.uns["hmm_length_models"]["activity_spread"].item() == pytest.approx(0.4, abs=0.07)


def test_an_even_enzyme_gets_no_likes_or_activities():
    experiment = Experiment(3000)
    experiment.write({"cells": nucleosomes(experiment.rng, 200, 3000)})
    data, _ = hmm()
    assert data.uns["hmm_contexts"].query("share > 0")["accessible"].std() < 0.03
    assert np.log(data.obs["hmm_activity"]).std() < 0.04
    assert whole_footprints(data)["length"].lt(80).mean() < 0.002


def test_a_factor_is_told_from_disliked_sequence_and_from_a_nucleosome():
    experiment = Experiment(3000, likes=(0.05, 1.5, 1.5, 1.5))
    disliked, bound = slice(1300, 1330), slice(1600, 1630)
    experiment.codes[disliked] = [0, 1] * 15
    experiment.codes[bound] = [3, 1, 2] * 10
    molecules = nucleosomes(experiment.rng, 200, 3000)
    molecules[:, 1200:1750] = True
    molecules[::2, bound] = False
    experiment.write({"cells": molecules})

    def over(data, place):
        return whole_footprints(data).query(f"start < {place.start + 15} < end")

    assert len(over(hmm("--transitions", "distance")[0], disliked)) > 100
    data, _ = hmm()
    assert len(over(data, disliked)) <= 2
    factors = over(data, bound)
    assert (rows_of(data)[factors["read"].cat.codes] % 2 == 0).all()
    assert len(factors) > 90
    assert factors["factor_posterior"].median() > 0.95
    assert factors["score"].min() >= 3
    assert whole_footprints(data).query("length > 120")["factor_posterior"].mean() < 0.01
    assert over(hmm("--min-score", "100")[0], bound).empty


def test_ten_reads_at_a_locus_learn_from_the_rest_of_each():
    experiment = Experiment(12000)
    molecules = nucleosomes(experiment.rng, 10, 12000)
    experiment.write({"cells": molecules}, "--regions", "amp:6001-6400")
    data, _ = hmm()
    assert learned(data, PROTECTED).loc[140:156].sum() > 0.85
    assert accuracy(data, molecules[rows_of(data), 6000:6400]) > 96

    calls = data.obsm["whole_read_calls"][0]
    contexts = data.uns["hmm_contexts"]["context"].to_numpy()[calls.data // 1024]
    sequence = "".join("ACGT"[code] for code in experiment.codes)
    assert list(contexts) == contexts_at(sequence, calls.indices)
    inside = (calls.indices >= 6000) & (calls.indices < 6400)
    chances = (calls.data[inside] % 1024 - 1) / 512
    np.testing.assert_array_equal(chances, data.X[0, calls.indices[inside] - 6000])

    without = read("spatial.h5ad")
    del without.obsm["whole_read_calls"]
    without.write_h5ad("spatial.h5ad")
    assert learned(hmm()[0], PROTECTED).loc[140:156].sum() < 0.6


def test_controls_fix_the_pattern_of_rates():
    experiment = Experiment(2000, likes=(0.25, 0.5, 1, 2))
    cells = nucleosomes(experiment.rng, 30, 2000)
    samples = {"cells": cells, "open": naked(200, 2000) * 0.5, "blank": naked(50, 2000) * 0}
    experiment.write(samples, qc=("--positive-control", "open"))
    data, summary = hmm("--negative-control", "blank")
    assert (summary["positive_control"], summary["negative_control"]) == ("open", "blank")
    own = data[data.obs["Sample"] == "cells"]
    assert accuracy(own, cells[rows_of(own)]) > 96

    def log_doses(data):
        return np.log(-np.log1p(-data.uns["hmm_contexts"].query("share > 0")["accessible"]))

    # Other cells get the same pattern, at a level of their own.
    first = log_doses(data)
    other = read("spatial.h5ad")
    other[~other.obs_names.isin([f"cells_{i}" for i in range(10)])].write_h5ad("spatial.h5ad")
    assert (log_doses(hmm()[0]) - first).std() < 0.01
    assert (log_doses(hmm("--positive-control", "none")[0]) - first).std() > 0.05

    for control, reason in [("cells", "has footprints"), ("blank", "is hardly modified")]:
        summary = hmm("--positive-control", control)[1]
        assert reason in elements(summary, "warnings")["--positive-control"]
        assert "positive_control" not in summary


def test_gcg_counts_only_where_cpg_is_unmethylated():
    simulated("conversion", 100, 1500)
    assert "gcg_sites" in hmm()[1]
    assert "gcg_sites" not in hmm("--hmm-sites", "GpC")[1]
    data = read("spatial.h5ad")
    is_cpg = (data.var["amp_top_CpG_site"] | data.var["amp_top_ambiguous_GpC_CpG_site"]).to_numpy()
    signs = data.layers["nan0_0minus1"]
    signs[::5, is_cpg] = abs(signs[::5, is_cpg])
    data.write_h5ad("spatial.h5ad")
    assert "gcg_sites" not in hmm()[1]


def test_stored_models_give_the_same_footprints():
    simulated("direct", 120, 1500, varied=True)
    fitted, _ = hmm(output="models.h5ad")
    again, summary = hmm("--models", "models.h5ad", "--threads", "1")
    assert summary["transitions"] == "lengths"
    assert again.uns["hmm_features"].equals(fitted.uns["hmm_features"])
    assert again.uns["hmm_lengths"].equals(fitted.uns["hmm_lengths"])

    plain, _ = stage("hmm", "models.h5ad", "--transitions", "distance")
    assert not {"hmm_lengths", "hmm_contexts"} & set(plain.uns)
    assert "hmm_activity" not in plain.obs
    assert plain.uns["hmm_features"]["score"].median() > 5

    fitted.uns["hmm_models"]["sample"] = "other " + fitted.uns["hmm_models"]["sample"].astype(str)
    fitted.write_h5ad("others.h5ad")
    data, summary = hmm("--models", "others.h5ad")
    assert "the mean of the stored ones" in elements(summary, "notes")["A model"]
    assert accuracy(data, again.layers["hmm_state_calls"]) > 98

    command = ("smf", "hmm", "spatial.h5ad", "-o", "no.h5ad", "--models", "damaged.h5ad")
    for key, damage, cause in [
        ("hmm_contexts", lambda table: table.sort_values("accessible"), "or their order"),
        ("hmm_lengths", lambda table: table.assign(linker=0.5), "add up to more than 1"),
        ("hmm_neighbours", lambda table: table.assign(protected=np.nan), "out of range"),
        ("hmm_length_models", lambda table: table[:1], "has lost rows"),
    ]:
        damaged = read("models.h5ad")
        damaged.uns[key] = damage(damaged.uns[key])
        damaged.write_h5ad("damaged.h5ad")
        assert cause in refusal(*command)


def test_the_likeliest_runs_are_nearly_as_good():
    experiment = Experiment(2000)
    open_runs = experiment.rng.integers(20, 400, (60, 60))
    covered_runs = experiment.rng.choice([30, 147, 300], (60, 60))
    molecules = alternating(experiment.rng, 2000, open_runs, covered_runs)
    experiment.write({"cells": molecules})
    by_posterior, by_path = hmm()[0], hmm("--viterbi")[0]
    truth = molecules[rows_of(by_path)]
    assert 0 < accuracy(by_posterior, truth) - accuracy(by_path, truth) < 1.5
    assert by_path.uns["hmm_features"]["posterior"].isna().all()


@pytest.mark.newest
def test_posteriors_are_hmmlearns_for_the_model_spelled_out():
    from hmmlearn.base import BaseHMM

    class Spelled(BaseHMM):
        def _compute_likelihood(self, X):
            return X

    simulated("direct", 100, 1200, varied=True)
    fitted, _ = hmm()
    fitted.uns["hmm_length_models"]["activity_spread"] = 0.0
    fitted.uns["hmm_length_models"]["open_effect"] = 0.5
    neighbours = fitted.uns["hmm_neighbours"]
    neighbours["accessible"] = (neighbours["modified"] - neighbours["unmodified"]) / 4
    fitted.write_h5ad("models.h5ad")
    data, _ = hmm("--models", "models.h5ad", "--feature-layers", "posterior_modified")
    numbers = data.uns["hmm_models"].groupby("sample", observed=True)["model"].first()
    for row in np.flatnonzero(data.obs["passes_dedup"])[:6]:
        model = LengthModel(data.uns, numbers[data.obs["Sample"].iloc[row]])
        theirs = Spelled(len(model.states), implementation="scaling")
        theirs.startprob_, theirs.transmat_ = model.start / model.start.sum(), model.moves
        signs = data.layers["nan0_0minus1"][row]
        sites = np.flatnonzero(signs)
        contexts = contexts_at(data.uns["References"]["amp_FASTA_sequence"], sites)
        states = theirs.predict_proba(model.frames(sites, signs[sites] > 0, contexts, 0))
        expected = states[:, [kind in ACCESSIBLE for kind, *_ in model.states]].sum(axis=1)
        last_bases = data.layers["A_posterior_modified"][row, sites[0] + 3 : sites[-1] + 1 : 4]
        # adata makes no length quite impossible, which the stored chances do not show.
        errors = abs(last_bases - expected[: len(last_bases)])
        assert errors.max() < 0.02
        assert errors.mean() < 5e-4


def real(name):
    words = lengths.REAL_READS[name].split()
    prepare(*(CORPUS / "smf" / word if "/" in word else word for word in words))
    return whole_footprints(hmm()[0])


@pytest.mark.corpus
@pytest.mark.long
@pytest.mark.parametrize("name", ["Fiber-seq, nanopore", "Fiber-seq, PacBio"])
def test_real_footprints_are_neither_fused_nor_slivers(name):
    sizes = real(name)["length"]
    assert (sizes > 250).mean() < 0.14
    assert (sizes < 75).mean() < 0.15


@pytest.mark.corpus
@pytest.mark.long
def test_ctcf_is_found_at_its_motif_and_not_beside_it():
    found = real("Fiber-seq, PacBio, 17 CTCF sites").query("factor_posterior > 0.5")
    motifs = np.loadtxt(CORPUS / "smf/field/ft_ctcf_1kb.bed", usecols=(1, 2)).mean(axis=1)

    def over(places):
        return sum(((found["start"] <= at) & (at < found["end"])).sum() for at in places)

    assert over(motifs) > 60
    assert over(motifs + 400) < 10
