"""Molecules with and without structure, for positive and negative controls.

A molecule is a row of booleans, true where a base is accessible.
"""

import json

import numpy as np

from reads import record, write_sam
from support import read, run

# Filters are not on trial here.
KEEP_ALL = ("--no-duplicates", "--c-modified", "none", "--mapped-length", "none")
KEEP_ALL += ("--read-quality", "none", "--min-called", "none")
FEW_PAIRS = ("--max-sites", "5", "--methods", "pearson")


def alternating(rng, length, open_runs, covered_runs):
    """Each row begins at a random point of its runs, so no position is special."""
    runs = np.stack([open_runs, covered_runs], axis=2).reshape(len(open_runs), -1)
    ends = runs.cumsum(axis=1) - rng.integers(1000, 2000, (len(runs), 1))
    return np.array([np.searchsorted(row, np.arange(length), "right") % 2 == 0 for row in ends])


def patches(rng, reads, length, mean_open=40, mean_covered=100):
    """Runs of geometric lengths, which have no period."""
    shape = reads, length // 10 + 200
    runs = rng.geometric(1 / mean_open, shape), rng.geometric(1 / mean_covered, shape)
    return alternating(rng, length, *runs)


def nucleosomes(rng, reads, length, repeat=190):
    shape = reads, length // 100 + 20
    linkers = np.rint((repeat - 147) * rng.uniform(0.5, 1.5, shape)).astype(int)
    return alternating(rng, length, linkers, np.full(shape, 147))


def naked(reads, length):
    return np.ones((reads, length), bool)


def marks(rng, molecules, rate=0.7, likes=0.0, activity=0.0):
    """The enzyme's work, with lognormal spreads among sites and among molecules."""
    reads, length = molecules.shape
    dose = rng.lognormal(0, likes, length) * rng.lognormal(0, activity, (reads, 1))
    return rng.random(molecules.shape) < np.where(molecules, 1 - (1 - rate) ** dose, 0.03)


def write_marks(rng, samples, density=0.25, parts=None):
    """Writes a deaminase's marks, by sample, on a reference with that share of C.

    `parts` gives each row's sequenced stretches: one, or two for a pair. Reads are named
    SAMPLE_ROW.
    """
    length = next(iter(samples.values())).shape[1]
    is_site = rng.random(length) < density
    reference = np.where(is_site, b"C", b"A")
    records = []
    for sample, rows in samples.items():
        for i, row in enumerate(rows):
            bases = np.where(is_site & row, b"T", reference).tobytes().decode()
            own = parts[i] if parts is not None else [(0, length)]
            flags = [0] if len(own) == 1 else [99, 147]
            for flag, (start, end), mate in zip(flags, own, own[::-1], strict=True):
                line = record(
                    f"{sample}_{i}", bases[start:end], start, flag, tags=[f"BC:Z:{sample}"]
                )
                records.append(line.replace("\t*\t0\t", f"\t=\t{mate[0] + 1}\t") if flag else line)
    write_sam(records, {"amp": reference.tobytes().decode()})


def analyse(last, *flags, embed=False):
    """Takes the reads of write_marks through to a stage, which gets the flags."""
    no_umap = () if embed else ("--no-umap",)
    steps = {
        "raw": ("in.sam", "--fasta", "ref.fa", "--modality", "deaminase"),
        "preprocess": ("raw.h5ad", *KEEP_ALL, *no_umap),
        "spatial": ("preprocess.h5ad", *FEW_PAIRS, "--max-lag", "10", *no_umap),
        "hmm": ("spatial.h5ad",),
    }
    for name, arguments in steps.items():
        own = flags if name == last else ()
        done = run("smf", name, *arguments, *own, "-o", f"{name}.h5ad", "--overwrite", "--json")
        if name == last:
            return read(f"{name}.h5ad"), json.loads(done.stdout)
    raise ValueError(last)


def rows_of(data):
    """For each read, its row in what was written."""
    return np.array([int(name.rpartition("_")[2]) for name in data.obs_names])
