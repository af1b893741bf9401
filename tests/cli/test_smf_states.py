"""States and footprints appear only where bases were sequenced and the calls show two states."""

import numpy as np
import pandas as pd
import pytest

from molecules import analyse, marks, naked, nucleosomes, rows_of, write_marks
from reads import stage
from support import elements, run

LENGTH = 900


def footprints(data):
    return data.uns["hmm_features"].query("group == 'footprint' and ~merged")


@pytest.mark.parametrize(
    "enzyme, density",
    [
        ({}, 0.25),
        ({"rate": 0.3, "activity": 1}, 0.25),
        ({"rate": 0.4, "likes": 1}, 0.06),
        ({"rate": 0.4, "likes": 1, "activity": 0.7}, 0.25),
    ],
)
def test_naked_dna_has_no_footprints(enzyme, density):
    rng = np.random.default_rng(0)
    write_marks(rng, {"naked": marks(rng, naked(120, LENGTH), **enzyme)}, density)
    data, summary = analyse("hmm")
    assert len(data.uns["hmm_features"]) == summary["peaks"] == summary["decoded_reads"] == 0
    assert not (data.layers["hmm_state_calls"] == 0).any()
    assert "no footprints are called" in elements(summary, "warnings")["C model"]
    run("smf", "report", "hmm.h5ad", "-o", "report.html")


@pytest.mark.parametrize("controls", [6, 60])
def test_controls_beside_chromatin_have_none_either(controls):
    rng = np.random.default_rng(1)
    truth = nucleosomes(rng, 30, LENGTH)
    samples = {
        "cells": marks(rng, truth, activity=0.5),
        "few": marks(rng, truth[:5], rate=0.5),
        "naked": marks(rng, naked(controls, LENGTH), activity=0.2),
        "mock": marks(rng, ~naked(controls, LENGTH)),
    }
    write_marks(rng, samples)
    results = [analyse("hmm")]
    for flags in [("--fit-strategy", "shared_transitions"), ("--models", "hmm.h5ad")]:
        results.append(stage("hmm", "spatial.h5ad", *flags, output="other.h5ad"))
    for data, summary in results:
        assert set(data.obs.loc[footprints(data)["read"], "Sample"]) == {"cells", "few"}
        warning = elements(summary, "warnings")["C model"]
        assert [name for name in samples if f"{name} on" in warning] == ["naked", "mock"]
        states, sample = data.layers["hmm_state_calls"], data.obs["Sample"].to_numpy()
        assert (states[sample == "mock"] == -1).all()
        assert (states[sample == "naked"] == 1).mean() > 0.8
        assert (states == truth[rows_of(data) % 30])[sample == "few"].mean() > 0.88


def test_one_footprint_that_every_molecule_has_is_two_states():
    rng = np.random.default_rng(2)
    molecules = naked(60, LENGTH)
    molecules[:, 400:440] = False
    write_marks(rng, {"vitro": marks(rng, molecules)})
    found = footprints(analyse("hmm")[0])
    assert ((found["start"] < 420) & (found["end"] > 420)).sum() >= 50


def write_pairs():
    """Returns where each row is unsequenced; every fourth pair overlaps."""
    rng = np.random.default_rng(3)
    starts = rng.integers(250, 400, 40)
    ends = starts + np.where(np.arange(40) % 4, rng.integers(40, 250, 40), -20)
    parts = [[(0, start), (end, LENGTH)] for start, end in zip(starts, ends, strict=True)]
    write_marks(rng, {"pairs": marks(rng, nucleosomes(rng, 40, LENGTH))}, parts=parts)
    return (np.arange(LENGTH) >= starts[:, None]) & (np.arange(LENGTH) < ends[:, None])


def assert_bed_avoids(gaps, names, path):
    run("smf", "bed", path, "-o", "out.bed", "--overwrite")
    for line in pd.read_csv("out.bed", sep="\t", header=None, dtype=str).to_numpy():
        for size, start in zip(*(map(int, text.split(",")) for text in line[10:]), strict=True):
            assert not gaps[names.get_loc(line[3]), int(line[1]) + start :][:size].any()


@pytest.mark.parametrize("flags", [(), ("--transitions", "site"), ("--viterbi",)])
def test_nothing_is_called_between_mates(flags):
    gaps = write_pairs()
    data, _ = analyse("hmm", "--feature-layers", "all", "--merge", "footprint=500", *flags)
    gaps = gaps[rows_of(data)]
    np.testing.assert_array_equal((data.layers["hmm_state_calls"] < 0)[:, 50:-50], gaps[:, 50:-50])
    for name in data.uns["hmm_layers"]:
        assert (np.nan_to_num(data.layers[name][gaps], nan=-1) == -1).all(), name
    beside = 0
    for one in data.uns["hmm_features"].itertuples():
        gap = gaps[data.obs_names.get_loc(one.read)]
        assert not gap[one.start : one.end].any()
        if gap[max(one.start - 1, 0) : one.end + 1].any():
            assert one.touches_end
            beside += 1
    assert beside > (10 if "site" in flags else 60)
    assert_bed_avoids(gaps, data.obs_names, "hmm.h5ad")


def test_the_gap_is_found_in_files_that_do_not_record_it():
    gaps = write_pairs()
    data, _ = analyse("spatial")
    gaps = gaps[rows_of(data)]
    del data.obs["unsequenced_start"], data.obs["unsequenced_end"]
    data.write_h5ad("old.h5ad")
    unknown = stage("hmm", "old.h5ad")[0].layers["hmm_state_calls"] < 0
    assert unknown[gaps].all()
    assert (unknown & ~gaps)[:, 50:-50].sum(axis=1).max() < 40

    # Footprints across the gap, as version 0.2.0 called them.
    data.obs["unsequenced_start"] = data.obs["unsequenced_end"] = 0
    data.write_h5ad("blind.h5ad")
    data = stage("hmm", "blind.h5ad")[0]
    assert (data.layers["hmm_state_calls"][gaps] == 0).any()
    del data.obs["unsequenced_start"], data.obs["unsequenced_end"]
    data.write_h5ad("old.h5ad")
    assert_bed_avoids(gaps, data.obs_names, "old.h5ad")
