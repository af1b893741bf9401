"""How often preprocess flags an independent read as a duplicate, and how many copies it finds."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from measure import ADATA, DATA, run_once, script

WORLDS = ("plain", "varied", "positioned")
TRANSITIONS = {"C": "T", "T": "C", "G": "A", "A": "G"}


def simulate(modality: str, world: str, reads: int, length: int, seed: int) -> Path:
    DATA.mkdir(parents=True, exist_ok=True)
    prefix, mode = DATA / "flags", [] if world == "plain" else [world]
    sizes = map(str, (reads, length, seed))
    run_once(script("make_smf_reads.py", prefix, modality, *sizes, *mode), None)
    return prefix.with_suffix(".bam")


def flagged(alignments: Path, modality: str) -> tuple[int, int]:
    """The duplicates, and the reads that were searched, with all barcodes as one sample."""
    sheet, raw = DATA / "one-sample.csv", DATA / "raw.h5ad"
    sheet.write_text("Barcode,Sample\n" + "".join(f"barcode0{i},all\n" for i in range(1, 5)))
    inputs: list[str | Path] = [alignments, "--fasta", DATA / "flags.fa", "--sample-sheet", sheet]
    run_once([ADATA, "smf", "raw", *inputs, "--modality", modality, "--quiet", "-o", raw], raw)
    search = ["--duplicate-sites", "A"] if modality == "direct" else []
    output: list[str | Path] = ["--json", "--overwrite", "-o", DATA / "preprocess.h5ad"]
    command = [ADATA, "smf", "preprocess", raw, "--no-umap", *search, *output]
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return summary["duplicates"], summary["passes_qc"]


def amplify(alignments: Path, copies: int) -> Path:
    """So many reads of each molecule, each with a transition at 1% of its bases."""
    rng, path = random.Random(0), DATA / "copies.sam"
    lines = subprocess.check_output(["samtools", "view", "-h", alignments], text=True).splitlines()
    with path.open("w") as sam:
        sam.writelines(f"{line}\n" for line in lines if line.startswith("@"))
        records = [line.split("\t") for line in lines if not line.startswith("@")]
        for fields, copy in itertools.product(records, range(copies)):
            bases = "".join(
                TRANSITIONS[base] if rng.random() < 0.01 else base for base in fields[9]
            )
            print(f"{fields[0]}_{copy}", *fields[1:9], bases, *fields[10:], sep="\t", file=sam)
    return path


def false_duplicates() -> None:
    print("\n| Modality | Molecules | Independent reads | Flagged | Worst run |")
    print("|---|---|--:|--:|--:|")
    sizes = list(itertools.product((100, 2000), (500, 1000, 2000, 4000), range(3)))
    for modality, world in itertools.product(("conversion", "deaminase", "direct"), WORLDS):
        runs = [flagged(simulate(modality, world, *size), modality) for size in sizes]
        false, reads = map(sum, zip(*runs, strict=True))
        worst = max(runs, key=lambda run: run[0] / run[1])
        print(
            f"| {modality} | {world} | {reads:,} | {false} | {worst[0]} of {worst[1]:,} |",
            flush=True,
        )


def true_duplicates() -> None:
    lengths = (500, 1000, 2000, 4000)
    print("\n| Modality | Molecules x reads |", *(f"{n:,} bases |" for n in lengths))
    print("|---|---|" + "--:|" * len(lengths))
    for modality, (molecules, copies) in itertools.product(
        ("conversion", "deaminase"), ((500, 2), (20, 50))
    ):
        shares = []
        for length in lengths:
            reads = amplify(simulate(modality, "varied", molecules, length, 0), copies)
            shares.append(flagged(reads, modality)[0] / (molecules * (copies - 1)))
        print(
            f"| {modality} | {molecules} x {copies} |",
            *(f"{share:.0%} |" for share in shares),
            flush=True,
        )
