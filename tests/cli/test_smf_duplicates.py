"""Copies of one molecule are flagged, and independent molecules that look alike are not."""

import numpy as np
import pytest
import scipy.sparse.csgraph

import make_smf_reads
from reads import deaminated, marked_reads, preprocess, raw
from support import elements


def molecules(rng, count, length, spacing, layouts=None, rates=(0.03, 0.7)):
    """Site positions about `spacing` apart, and the calls there of independent molecules."""
    sites = 2 * np.flatnonzero(rng.random(length // 2) < 2 / spacing) + 2
    drawn = np.array(
        [make_smf_reads.chromatin(rng, length + 2, i % 2)[sites] for i in range(layouts or count)]
    )
    chances = np.take(rates, drawn[np.arange(count) % len(drawn)].astype(int))
    return sites, rng.random(chances.shape) < chances


def searched(sites, pattern, modality="deaminase", *flags):
    raw(modality, marked_reads(pattern.astype(int), sites, modality))
    return preprocess("--no-umap", *flags)


@pytest.mark.sweep(1)
@pytest.mark.long
@pytest.mark.parametrize(
    "modality, varied", [("conversion", False), ("conversion", True), ("deaminase", True)]
)
def test_simulated_reads_are_not_flagged(modality, varied):
    make_smf_reads.main(
        "sim", modality, 2000, 2000 if modality == "conversion" else 500, varied=varied
    )
    raw(modality, "sim.bam", fasta="sim.fa")
    summary = preprocess("--no-umap")[1]
    assert summary["passes_qc"] > 1990
    assert summary["duplicates"] <= 2


@pytest.mark.sweep(2)
@pytest.mark.long
@pytest.mark.parametrize(
    "length, spacing, layouts, rates",
    [
        (400, 4, 4, (0.02, 0.9)),
        (2000, 16, 2, (0.01, 0.95)),
        (2000, 16, 30, (0.02, 0.9)),
        (2000, 8, 5, (0.003, 0.99)),
    ],
)
def test_well_positioned_nucleosomes_are_not_copies(length, spacing, layouts, rates):
    sites, pattern = molecules(np.random.default_rng(0), 1000, length, spacing, layouts, rates)
    assert searched(sites, pattern)[1]["duplicates"] <= 1
    # They do look alike.
    assert preprocess("--no-umap", "--duplicate-distance", "0.07")[1]["duplicates"] > 300


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_a_choosy_and_saturating_enzyme_makes_no_copies(seed):
    """Its dislike of some sites looks like luck, but is the same in every molecule."""
    rng = np.random.default_rng(seed)
    sites, accessible = molecules(rng, 1000, 3000, 16, layouts=10, rates=(0, 1))
    accessible[:150] = True
    effort = 3 * rng.lognormal(0, 1.2, len(sites)) * rng.lognormal(0, 0.6, (1000, 1))
    pattern = rng.random(effort.shape) < np.where(accessible, 1 - np.exp(-effort), 0.005)
    _, summary = searched(sites, pattern, "conversion")
    assert summary["duplicates"] == 0
    assert "look-alikes" in elements(summary, "notes")["duplicates"]


@pytest.mark.parametrize(
    "origins",
    [np.r_[:300, :30], np.arange(1200) % 40, np.arange(300) % 6, np.r_[:60, [0] * 300]],
    ids=["few", "most", "six molecules", "one jackpot"],
)
def test_copies_are_found_however_many_they_are(origins):
    rng = np.random.default_rng(0)
    sites, originals = molecules(rng, origins.max() + 1, 1200, 4)
    pattern = originals[origins] ^ (rng.random((len(origins), len(sites))) < 0.01)
    data, summary = searched(sites, pattern)
    assert summary["duplicates"] >= 0.97 * (len(origins) - len(originals))
    clusters = data.obs["sequence__merged_cluster_id"]
    assert len(set(zip(clusters, origins, strict=True))) == clusters.nunique()
    assert "duplicates" not in elements(summary, "notes")
    assert summary["warnings"] == []


def test_copies_are_found_among_tiled_reads():
    rng = np.random.default_rng(0)
    sites, originals = molecules(rng, 200, 12_000, 4)
    starts = rng.integers(0, 10_500, (200, 1))
    pattern = np.where((sites >= starts) & (sites < starts + 1500), originals, -1)
    data, _ = searched(sites, pattern[np.r_[:200, :20]])
    assert list(np.flatnonzero(data.obs["is_duplicate"])) == list(range(200, 220))


def test_families_do_not_chain():
    rng = np.random.default_rng(0)
    pattern = rng.random((100, 400)) < 0.4
    for i in range(1, 20):
        pattern[i] = pattern[i - 1] ^ (np.arange(400) % 20 == i)
    raw("deaminase", deaminated(pattern.astype(int)))
    assert list(preprocess("--no-umap")[0].obs["duplicate_cluster_size"][:21]) == [2] * 20 + [1]
    assert preprocess("--no-umap", "--duplicate-distance", "0.07")[1]["duplicates"] == 19


def test_invariant_sites_do_not_bring_reads_closer():
    rng = np.random.default_rng(0)
    pattern = rng.random((100, 1000)) < np.where(np.arange(1000) < 200, 0.4, 0.002)
    pattern[1] = pattern[0]
    pattern[3] = pattern[2] ^ (np.arange(1000) < 25)
    raw("deaminase", deaminated(pattern.astype(int)))
    assert list(np.flatnonzero(preprocess("--no-umap")[0].obs["is_duplicate"])) == [1]


def test_with_too_few_patterns_none_is_flagged_and_the_summary_says_so():
    sites, pattern = molecules(np.random.default_rng(0), 500, 450, 16)
    _, summary = searched(sites, np.r_[pattern, pattern[:100]], "conversion")
    assert summary["duplicates"] == 0
    assert "look-alikes: one on amp_top" in elements(summary, "notes")["duplicates"]


def test_flags_do_not_depend_on_threads():
    rng = np.random.default_rng(0)
    pattern = (rng.random((700, 100)) < 0.4)[rng.integers(0, 700, 2500)]
    raw("deaminase", deaminated((pattern ^ (rng.random(pattern.shape) < 0.03)).astype(int)))
    one, four = (preprocess("--no-umap", "--threads", n)[0].obs for n in (1, 4))
    assert one["is_duplicate"].sum() > 1000
    assert one.equals(four)


def components_of_all_pairs(pattern, distance):
    called, ones = (pattern >= 0).astype(float), (pattern == 1).astype(float)
    shared = called @ called.T
    differing = ones @ called.T + called @ ones.T - 2 * ones @ ones.T
    linked = (shared >= 20) & (differing / np.maximum(shared, 1) < distance)
    return scipy.sparse.csgraph.connected_components(linked)[1]


@pytest.mark.parametrize("seed, sites, distance", [(0, 300, 0.07), (1, 700, 0.07), (2, 70, 0.2)])
def test_a_given_distance_gives_the_components_of_all_pairs(seed, sites, distance):
    rng = np.random.default_rng(seed)
    molecules = rng.random((400, sites)) < 0.4
    pattern = (molecules[rng.integers(0, 400, 1200)] ^ (rng.random((1200, sites)) < 0.035)).astype(
        int
    )
    pattern[rng.random(pattern.shape) < 0.2] = -1
    raw("deaminase", deaminated(pattern))
    data, _ = preprocess("--no-umap", "--duplicate-distance", distance)
    expected = components_of_all_pairs(pattern, distance)
    assert list(data.obs["sequence__merged_cluster_id"]) == list(expected)
    assert list(data.obs["duplicate_cluster_size"]) == list(np.bincount(expected)[expected])
    assert list(data.obs["passes_dedup"]) == [
        i == list(expected).index(c) for i, c in enumerate(expected)
    ]
    groups = data.uns["duplicate_read_groups"]
    assert list(groups["id"]) == list(np.flatnonzero(np.bincount(expected) > 1))
    assert list(data.obs.loc[groups["keeper"], "sequence__merged_cluster_id"]) == list(groups["id"])


def test_lightly_modified_molecules_are_not_merged_by_default():
    pattern = (np.random.default_rng(0).random((150, 600)) < 0.03).astype(int)
    pattern[1] = pattern[0]
    raw("deaminase", deaminated(pattern))
    data, summary = preprocess("--no-umap")
    assert list(data.obs_names[data.obs["is_duplicate"]]) == ["r0001"]
    _, summary = preprocess("--no-umap", "--duplicate-distance", "0.07")
    assert summary["duplicates"] > 100
    assert "may merge them" in elements(summary, "warnings")["one, amp_top"]
