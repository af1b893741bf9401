"""The hmm stage beside hmmlearn, planted truth and fibertools."""

import os
import subprocess
import time
from pathlib import Path
from typing import Any

from footprinting import smf_raw
from measure import ADATA, DATA, Cost, measure, report, run_once

# NumPy and the peers are imported late, as a child's peak memory starts from its parent's.
Array = Any

SPATIAL, HMM = DATA / "spatial.h5ad", DATA / "hmm.h5ad"
NAPA = "chr19:47511391-47519820"


def stage(name: str, source: Path, target: Path, *flags: str, runs: int = 1) -> Cost:
    return measure([ADATA, "smf", name, source, "-o", target, "--quiet", *flags], target, runs)


def prepare(raw_command: list[str | Path]) -> None:
    run_once(raw_command, DATA / "raw.h5ad")
    stage("preprocess", DATA / "raw.h5ad", DATA / "preprocess.h5ad", "--no-umap")
    stage("spatial", DATA / "preprocess.h5ad", SPATIAL, "--no-umap")


def annotated(transitions: str) -> Any:
    import anndata

    stage("hmm", SPATIAL, HMM, "--transitions", transitions)
    return anndata.read_h5ad(HMM)


def hmmlearn_model(iterations: int) -> Any:
    """With the site model's starting values, and the faster of hmmlearn's two implementations."""
    import numpy as np
    from hmmlearn.hmm import CategoricalHMM

    model = CategoricalHMM(
        2, n_features=2, n_iter=iterations, tol=-np.inf, init_params="", implementation="scaling"
    )
    model.startprob_, model.transmat_ = np.full(2, 0.5), np.full((2, 2), 0.5)
    model.emissionprob_ = np.array([[0.2, 0.8], [0.8, 0.2]])
    return model


def nearest_site(sites: Array, states: Array) -> Array:
    """The states of all bases from the first site to the last."""
    import numpy as np

    borders = (sites[:-1] + sites[1:]) // 2 + 1
    return np.repeat(states, np.diff(np.r_[sites[0], borders, sites[-1] + 1]))


def hmmlearn_states(data: Any) -> tuple[Array, Cost]:
    """Fits and decodes each group of a site-model run, for as many iterations as that took."""
    import numpy as np

    states = np.full(data.shape, -1, "i1")
    wall = cpu = 0.0
    for _, ours in data.uns["hmm_models"].query("sites != 'CpG'").iterrows():
        member = (data.obs["Sample"] == ours["sample"]) & data.obs["passes_dedup"]
        rows = np.flatnonzero(member & (data.obs["Reference_strand"] == ours["reference_strand"]))
        is_site = data.var[f"{ours['reference_strand']}_{ours['sites']}_site"].to_numpy()
        calls = data.layers["nan0_0minus1"][rows] * is_site
        symbols, lengths = (calls[calls != 0] > 0).astype(int)[:, None], (calls != 0).sum(axis=1)
        model = hmmlearn_model(ours["iterations"])
        wall, cpu = wall - time.perf_counter(), cpu - time.process_time()
        posterior = model.fit(symbols, lengths).predict_proba(symbols, lengths)[:, 0]
        wall, cpu = wall + time.perf_counter(), cpu + time.process_time()
        parts = np.split(posterior, np.cumsum(lengths)[:-1])
        for row, own, chances in zip(rows, calls, parts, strict=True):
            sites = np.flatnonzero(own)
            states[row, sites[0] : sites[-1] + 1] = nearest_site(sites, chances >= 0.5)
    return states, Cost(wall, cpu, 0, 0)


def agreement(states: Array, truth: Array) -> float:
    """In percent, over the bases that both have a state for."""
    return float(100 * (states == truth)[(states >= 0) & (truth >= 0)].mean())


def planted(data: Any, path: Path) -> Array:
    import numpy as np
    import pandas as pd

    truth = np.load(path)
    return truth["accessible"][pd.Index(truth["name"]).get_indexer(data.obs_names)]


def hmm_speed() -> None:
    prepare(smf_raw("direct", 5_000))
    costs = {
        kind: stage("hmm", SPATIAL, HMM, "--transitions", kind, runs=5)
        for kind in ("lengths", "distance", "site")
    }
    _, theirs = hmmlearn_states(annotated("site"))
    print(f"| fit and decode, in memory | hmmlearn | {theirs.wall:.3g} | {theirs.cpu:.3g} | | | |")
    for kind, cost in costs.items():
        ratio = f"**{theirs.wall / cost.wall:.1f}x** faster"
        report(f"smf hmm, {kind} model, file to file", "adata", cost, ratio)


def hmm_accuracy() -> None:
    print("\n| Bases right, % | hmmlearn | site | distance |\n|---|--:|--:|--:|")
    for modality in ("direct", "deaminase", "conversion"):
        command = smf_raw(modality, 5_000)
        prepare(command)
        by_site = annotated("site")
        truth = planted(by_site, Path(command[3]).with_suffix(".npz"))
        layers = [run.layers["hmm_state_calls"] for run in (by_site, annotated("distance"))]
        scores = [agreement(states, truth) for states in (hmmlearn_states(by_site)[0], *layers)]
        print(f"| {modality} | " + " | ".join(f"{score:.2f}" for score in scores) + " |")


def fibertools_states(bam: Path, data: Any) -> tuple[Array, list[int]]:
    """0 at aligned bases in a nucleosome of the ns and nl tags, 1 at others; and their lengths."""
    import re

    import numpy as np

    states = np.full(data.shape, -1, "i1")
    origin = int(data.var["reference_position"].iloc[0])
    lengths: list[int] = []
    sam = subprocess.check_output(["/usr/bin/samtools", "view", "-F", "0x904", bam], text=True)
    for fields in (line.split("\t") for line in sam.splitlines()):
        tags = {tag[:2]: tag.split(",")[1:] for tag in fields[11:] if tag[:2] in ("ns", "nl")}
        if not tags or fields[0] not in data.obs_names:
            continue
        is_open = np.ones(len(fields[9]), "i1")
        for start, length in zip(map(int, tags["ns"]), map(int, tags["nl"]), strict=True):
            is_open[start : start + length] = 0
            lengths.append(length)
        # The tags count along the molecule as it was sequenced.
        if int(fields[1]) & 16:
            is_open = is_open[::-1]
        row = states[data.obs_names.get_loc(fields[0])]
        in_read, column = 0, int(fields[3]) - 1 - origin
        for digits, operation in re.findall(r"(\d+)(\D)", fields[5]):
            count = int(digits)
            first, end = max(column, 0), min(column + count, len(row))
            if operation in "M=X" and first < end:
                row[first:end] = is_open[in_read + first - column : in_read + end - column]
            in_read += count * (operation in "MIS=X")
            column += count * (operation in "MDN=X")
    return states, lengths


def fibertools() -> None:
    import numpy as np

    bam = Path(os.environ["ADATA_CORPUS"]) / "smf/fibertools/ONT.NAPA.bam"
    flags = ["--modality", "direct", "--regions", NAPA, "--quiet"]
    DATA.mkdir(parents=True, exist_ok=True)
    prepare([ADATA, "smf", "raw", bam, *flags, "-o", DATA / "raw.h5ad"])
    print("\n| Model | Bases agreeing, % | Median putative_nucleosome | Median footprint of 75+ |")
    print("|---|--:|--:|--:|")
    for kind in ("site", "distance", "lengths"):
        data = annotated(kind)
        theirs, lengths = fibertools_states(bam, data)
        found = data.uns["hmm_features"].query("group == 'footprint' and ~merged and ~touches_end")
        sizes = found["end"] - found["start"]
        medians = sizes[found["feature_class"] == "putative_nucleosome"], sizes[sizes >= 75]
        share = agreement(data.layers["hmm_state_calls"], theirs)
        print(f"| {kind} | {share:.1f} | {medians[0].median():.0f} | {medians[1].median():.0f} |")
    print(f"| fibertools, whole reads | | | {np.median(lengths):.0f} |")
