"""The filters of preprocess fail bad reads, and do not select on the biology."""

from pathlib import Path

import anndata
import numpy as np
import pytest

from reads import marked_reads, preprocess, raw, record, simulate, write_sam
from support import CORPUS, elements, refusal

SMF = CORPUS / "smf"
PREPROCESS = ("smf", "preprocess", "raw.h5ad", "-o", "out.h5ad")


def filtered(*flags):
    return preprocess("--no-umap", *flags)


def failures(data):
    return data.obs["failed_filter"].dropna().astype(str).to_dict()


def marks(rates, sites, seed=0):
    """A row of calls for each rate."""
    return (np.random.default_rng(seed).random((len(rates), sites)) < np.c_[rates]).astype(int)


def test_a_read_is_judged_by_its_own_span():
    sites = np.arange(2, 20_000, 10)
    pattern = marks([0.3] * 100, len(sites))
    starts = 19 * np.arange(100)[:, None]
    pattern[(np.arange(len(sites)) < starts) | (np.arange(len(sites)) >= starts + 100)] = -1
    pattern[7, 19 * 7 + 5 : 19 * 7 + 95] = -1
    raw("conversion", marked_reads(pattern, sites, "conversion"))
    data, _ = preprocess()
    assert failures(data) == {"r0007": "GpC_called"}
    # No site is in a fifth of the reads, yet they are valid.
    assert np.isfinite(data.obsm["X_pca"][data.obs["passes_dedup"]]).all()


def test_the_gap_between_mates_is_no_part_of_the_span():
    mate = "AGCAAGTA" * 8
    records = [record("pair", mate, 0, 99), record("pair", mate, 936, 147)]
    raw("conversion", write_sam(records, {"amp": "AGCA" * 250}))
    data, summary = filtered()
    assert data.obs["Valid_GpC_site_in_read_vs_reference"].iloc[0] < 0.2
    assert summary["passes_qc"] == 1


@pytest.mark.parametrize("length, failed", [(600, []), (3000, ["r0000", "r0001"])])
def test_only_a_long_molecule_fails_for_being_all_protected_or_all_open(length, failed):
    sites = np.arange(2, length, 4)
    raw("conversion", marked_reads(marks([0, 1] + [0.3] * 20, len(sites)), sites, "conversion"))
    assert list(failures(filtered()[0])) == failed
    assert list(failures(filtered("--gpc-modified", "0.025,0.975")[0])) == ["r0000", "r0001"]


def test_the_enzymes_work_is_judged_on_the_whole_read():
    sites = np.arange(2, 6000, 4)
    pattern = marks([0.3] * 10, len(sites))
    inside = (sites > 1000) & (sites < 2200)
    pattern[0, inside] = 0
    pattern[1] = np.arange(len(sites)) // 12 == 25
    raw("conversion", marked_reads(pattern, sites, "conversion"), "--regions", "amp:1001-2200")
    data, _ = filtered()
    assert failures(data) == {"r0001": "GpC_modified"}
    assert list(data.obs["Modified_GpC_site_in_whole_read"]) == list(pattern.sum(1))
    assert set(data.obs["Total_GpC_site_in_whole_read"]) == {len(sites)}


def test_a_weak_treatment_keeps_its_more_protected_reads():
    sites = np.arange(2, 6000, 4)
    rates = [0, *np.linspace(0.012, 0.05, 30)]
    raw("conversion", marked_reads(marks(rates, len(sites)), sites, "conversion"))
    assert list(failures(filtered()[0])) == ["r0000"]


def test_short_untreated_reads_pass_with_a_warning():
    sites = np.arange(2, 400, 10)
    raw("conversion", marked_reads(marks([0.003] * 50, len(sites)), sites, "conversion"))
    _, summary = filtered()
    assert summary["passes_qc"] == 50
    assert "untreated" in elements(summary, "warnings")["GpC_modified"]


def test_other_c_that_the_enzyme_methylates_does_not_count_as_unconverted():
    rng = np.random.default_rng(0)
    records = []
    for i in range(300):
        is_open, unconverted = i % 2, i < 6
        gpc = rng.random(30) < (0.8 if is_open else 0.1)
        other = rng.random(30) < np.where(np.arange(30) % 5 == 0, 0.7 * is_open, 0.004)
        other |= unconverted & (rng.random(30) < 0.5)
        sequence = "".join(
            f"AG{'TC'[a]}AA{'TC'[b]}A" for a, b in zip(gpc * 1, other * 1, strict=True)
        )
        records.append(record(f"r{i:03}", sequence))
    raw("conversion", write_sam(records, {"amp": "AGCAACA" * 30}))
    data, summary = filtered()
    assert (data.obs["Fraction_other_C_site_modified"] > 0.1).sum() > 100
    assert failures(data) == {f"r{i:03}": "unconverted_C" for i in range(6)}
    assert summary["warnings"] == []


def test_an_indel_that_reads_share_is_an_allele():
    deletions = [0] * 20 + [40] * 10 + [120]
    records = [
        record(f"r{i}", "AGTA" * 25 + "AGCA" * 25, cigar=f"100M{gap}D100M" if gap else None)
        for i, gap in enumerate(deletions)
    ]
    raw("conversion", write_sam(records, {"amp": "AGCA" * 100}))
    assert failures(filtered()[0]) == {"r30": "max_deletion_length"}
    assert filtered("--max-deletion", "10")[1]["failed_max_deletion_length"] == 11


def test_a_library_of_short_reads_passes():
    records = [record(f"r{i}", "AGCAAGTA" * (9 if i else 3)) for i in range(10)]
    raw("conversion", write_sam(records, {"amp": "AGCA" * 100}))
    assert failures(filtered()[0]) == {"r0": "mapped_length"}


def test_a_few_errors_do_not_make_a_protected_molecule_a_chimera():
    def molecule(top, bottom):
        return "ATAG" * top + "ACAG" * (50 - top - bottom) + "ACAA" * bottom

    records = [record("protected", molecule(5, 3)), record("chimera", molecule(15, 12))]
    raw("deaminase", write_sam(records, {"amp": "ACAG" * 50}))
    assert failures(filtered()[0]) == {"chimera": "chimera"}


def test_a_filter_that_shifts_occupancy_is_named():
    sites = np.arange(2, 400, 10)
    raw("conversion", marked_reads(marks([0.1, 0.7, 0.7] * 100, len(sites)), sites, "conversion"))
    assert filtered()[1]["warnings"] == []
    warning = elements(filtered("--gpc-modified", "0.3,1")[1], "warnings")["GpC_modified"]
    assert "shifts occupancy: in one on amp_top, amp:" in warning
    assert "--gpc-modified" in warning
    warnings = elements(filtered("--duplicate-distance", "0.15")[1], "warnings")
    assert "shifts occupancy" in warnings["duplicates"]


def test_a_shift_spread_over_small_samples_is_named():
    simulate("direct", 400, 2000)
    raw("direct", "sim.bam", fasta="sim.fa")
    warning = elements(filtered("--a-modified", "0.025,0.35")[1], "warnings")["A_modified"]
    assert "shifts occupancy: in 4 samples together on amp_" in warning


def test_unlike_samples_that_lose_unlike_shares_show_no_shift():
    """Pooled without regard to sample, the used reads would be 74% modified and all 50%."""
    records = []
    for sample, rate, short in (("low", 0.1, 0.8), ("high", 0.9, 0.2)):
        for i, row in enumerate(marks([rate] * 300, 40)):
            bases = "".join(f"AG{'TC'[call]}A" for call in row) + "AAAA" * (i >= 300 * short)
            records.append(record(f"{sample}{i}", bases, tags=[f"BC:Z:{sample}", "XG:Z:CT"]))
    raw("conversion", write_sam(records, {"amp": "AGCA" * 40 + "AAAA"}))
    _, summary = filtered("--mapped-length", "164,none")
    assert summary["failed_mapped_length"] == 300
    assert summary["warnings"] == []


@pytest.mark.parametrize("reads, seed", [(40, 0), (160, 1), (600, 2)])
def test_losing_reads_at_random_gives_no_warning(reads, seed):
    simulate("direct", reads, 1000, seed)
    raw("direct", "sim.bam", fasta="sim.fa")
    _, summary = filtered("--mapped-length", "885,none")
    assert summary["failed_mapped_length"] > reads / 5
    assert summary["warnings"] == []


def test_when_no_read_passes_the_likely_cause_is_named():
    simulate("deaminase", 20)
    raw("conversion", "sim.bam", fasta="sim.fa")
    errors = {"encoding (--modality)": refusal(*PREPROCESS)}
    errors["reads have calls at GpC,CpG,C, and --sites is A"] = refusal(*PREPROCESS, "--sites", "A")
    raw("conversion", write_sam([record("r", "AGCAACA" * 30)], {"amp": "AGCAACA" * 30}))
    errors["reference is a converted one"] = refusal(*PREPROCESS)
    raw("conversion", write_sam([record("r", "AGTA" * 400)], {"amp": "AGCA" * 400}))
    errors["untreated, or the enzyme has another site type"] = refusal(*PREPROCESS)
    for cause, error in errors.items():
        assert cause in error
        assert "loosen" not in error


def largest_shift(data):
    """Of the modified share at any site that a tenth of the reads have."""
    x = data.X[:, np.isfinite(data.X).mean(0) > 0.1]
    return np.abs(np.nanmean(x[data.obs["passes_dedup"]], 0) - np.nanmean(x, 0)).max()


@pytest.mark.corpus
@pytest.mark.parametrize(
    "region, kept", [("chr19:47513001-47513150", 10), ("chr19:47515579-47515612", 38)]
)
def test_fiber_seq_keeps_the_molecules_that_are_protected_in_a_region(region, kept):
    raw("direct", SMF / "fibertools/NAPA.bam", "--regions", region, fasta=None)
    obs = filtered()[0].obs
    assert (obs["Fraction_A_site_modified"][obs["passes_qc"]] < 0.025).sum() >= kept
    failed = obs[~obs["passes_qc"]]
    assert len(failed) <= 2
    assert all(
        failed["Modified_A_site_in_whole_read"] < 0.025 * failed["Total_A_site_in_whole_read"]
    )


@pytest.mark.corpus
@pytest.mark.long
def test_a_real_amplicon_keeps_its_occupancy():
    bam, fasta = SMF / "field/krebs_CTCF_amplicon.bam", SMF / "field/krebs_CTCF.rebuilt.fa.gz"
    raw("conversion", bam, "--regions", "chr1:31210126-31210626", fasta=fasta)
    data, summary = filtered()
    assert summary["passes_dedup"] > 0.99 * data.n_obs
    assert largest_shift(data) < 0.01
    assert "look-alikes" in elements(summary, "notes")["duplicates"]
    assert summary["warnings"] == []


@pytest.mark.corpus
@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("allele", ["6B6_5mC_top", "6BALB_cJ_5mC_top"])
def test_smftools_amplicon_keeps_its_occupancy(allele):
    """The file has calls but no alignments, so reads are rebuilt from them."""
    packaged = anndata.read_h5ad(next((SMF / "smftools").glob("F1_hybrid*")))
    x = packaged.X[
        (packaged.obs["Reference"] == allele) & (packaged.obs["Sample"] == "barcode0001_sorted")
    ]
    sites = np.flatnonzero(np.isfinite(x).mean(0) > 0.5)
    pattern = np.nan_to_num(x[:, sites], nan=-1).astype(int)
    raw("conversion", marked_reads(pattern[(pattern >= 0).any(1)], sites, "conversion"))
    assert largest_shift(filtered()[0]) < 0.04


def test_a_short_molecule_that_the_deaminase_never_touched_is_kept():
    bases = "ACGT" * 40
    opened = [record(f"open{i}", bases.replace("C", "T")) for i in range(3)]
    closed = [record("forward", bases), record("reverse", bases, flag=16)]
    raw("deaminase", write_sam(opened + closed, {"amp": bases}))
    data, _ = preprocess()
    assert data.obs["passes_qc"].all()
    assert list(data.obs["Strand"][["forward", "reverse"]]) == ["top", "bottom"]
    assert np.nansum(data[["forward", "reverse"]].X) == 0


def test_a_weak_sample_keeps_its_closed_molecules_beside_a_strong_one():
    sites = np.arange(2, 6000, 4)
    marked_reads(marks([0.01, 0.028] * 10, len(sites)), sites, "conversion")
    Path("weak.sam").write_text(Path("in.sam").read_text().replace("BC:Z:one", "BC:Z:weak"))
    marked_reads(marks([0.3] * 20, len(sites)), sites, "conversion")
    for files in (["weak.sam"], ["weak.sam", "in.sam"]):
        raw("conversion", *files)
        assert failures(filtered()[0]) == {}
