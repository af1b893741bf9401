"""Alignments written by hand or simulated, and running the footprinting stages on them."""

import json
from pathlib import Path

import numpy as np

import make_smf_reads
from support import findings, read, run

#            0         1         2
#            012345678901234567890123
REFERENCE = "ACGCATCAGCTACGCGTTAGCCAT"


def record(name, sequence, position=0, flag=0, cigar=None, contig="amp", tags=(), quality="*"):
    fields = [name, flag, contig, position + 1, 60, cigar or f"{len(sequence)}M", "*", 0, 0]
    return "\t".join(map(str, [*fields, sequence, quality, *tags]))


def write_sam(records, references=None, path="in.sam", header=()):
    references = references or {"amp": REFERENCE}
    lines = [f"@SQ\tSN:{name}\tLN:{len(bases)}" for name, bases in references.items()]
    Path(path).write_text("\n".join([*lines, *header, *records]) + "\n")
    Path("ref.fa").write_text("".join(f">{name}\n{bases}\n" for name, bases in references.items()))
    return path


def stage(name, *arguments, output=None):
    """Runs a stage, checks its output against the registry, and returns it with the summary."""
    output = output or f"{name}.h5ad"
    summary = json.loads(run("smf", name, *arguments, "-o", output, "--overwrite", "--json").stdout)
    assert findings(output, "--stage", name)[0] == {}
    return read(output), summary


def raw(modality, *arguments, fasta="ref.fa", **options):
    flags = ("--fasta", fasta) if fasta else ()
    return stage("raw", *(arguments or ["in.sam"]), "--modality", modality, *flags, **options)


def preprocess(*flags, **options):
    return stage("preprocess", "raw.h5ad", *flags, **options)


def calls(data, name):
    """One read's calls by reference position."""
    values = data.X[data.obs_names.get_loc(name)]
    called = ~np.isnan(values)
    return dict(zip(data.var["reference_position"][called], values[called].tolist(), strict=True))


def simulate(modality, reads=200, length=1500, seed=0):
    """Writes sim.bam and sim.fa, and returns the planted truth."""
    make_smf_reads.main("sim", modality, reads, length, seed)
    return np.load("sim.npz")


def deaminated(pattern):
    """Reads on a reference of CA repeats, from rows of 1, 0 and -1 for no call."""
    rows = ["".join({1: "TA", 0: "CA", -1: "NA"}[call] for call in row) for row in pattern]
    records = [record(f"r{i:04}", "A" + row, tags=["BC:Z:one"]) for i, row in enumerate(rows)]
    return write_sam(records, {"amp": "A" + "CA" * len(pattern[0])})


def marked_reads(pattern, sites, modality):
    """Reads from rows of 1, 0 and -1 for no call, on poly-A with a GpC at each of `sites`.

    Each read runs from its first call to its last.
    """
    reference = np.full(sites[-1] + 2, b"A")
    reference[sites - 1], reference[sites] = b"G", b"C"
    letters = np.array([b"T", b"C", b"N"] if modality == "conversion" else [b"C", b"T", b"N"])
    records = []
    for i, row in enumerate(pattern):
        bases = reference.copy()
        bases[sites] = letters[row]
        first, last = sites[row >= 0][[0, -1]]
        sequence = bases[first - 1 : last + 2].tobytes().decode()
        records.append(record(f"r{i:04}", sequence, first - 1, tags=["BC:Z:one", "XG:Z:CT"]))
    return write_sam(records, {"amp": reference.tobytes().decode()})
