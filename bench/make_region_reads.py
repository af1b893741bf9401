"""Simulate direct 6mA reads on many regions of one contig. Needs samtools.

usage: make_region_reads.py PREFIX [REGIONS=200] [LENGTH=4000] [READS=20] [BARCODES=1]

Writes PREFIX.bam, PREFIX.fa and PREFIX.bed. Each region has READS reads that cover just it, on
alternating strands. Their nucleosomes lie anywhere.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BETWEEN_REGIONS = 1000
NUMBERS = np.array([str(number) for number in range(256)], object)


def chances_of_a_mark(rng: np.random.Generator, length: int) -> NDArray[np.float64]:
    """Along a fibre that is longer than any read."""
    linkers = rng.integers(20, 70, 5000 + length // 147)
    return np.concatenate([np.repeat([0.03, 0.7], [147, linker]) for linker in linkers])


def call_tags(rng: np.random.Generator, marked: NDArray[np.bool_]) -> list[str]:
    scores = np.where(marked, rng.integers(180, 256, marked.size), rng.integers(0, 40, marked.size))
    return [f"MM:Z:A+a.{',0' * marked.size};", f"ML:B:C,{','.join(NUMBERS[scores])}"]


def records(
    rng: np.random.Generator,
    reference: NDArray[np.uint8],
    starts: list[int],
    length: int,
    barcodes: int,
) -> Iterator[str]:
    fibre = chances_of_a_mark(rng, length)
    for i, start in enumerate(starts):
        bases = reference[start : start + length]
        phase = rng.integers(len(fibre) - length)
        marked = rng.random(length) < fibre[phase : phase + length]
        bottom = i // barcodes % 2
        at_sites = marked[bases == ord("T")][::-1] if bottom else marked[bases == ord("A")]
        quality = rng.integers(45, 73, length, np.uint8)
        place = [f"r{i}", 16 * bottom, "chr1", start + 1, 60, f"{length}M", "*", 0, 0]
        texts = [bases.tobytes().decode(), quality.tobytes().decode()]
        tags = [f"BC:Z:barcode{i % barcodes + 1:02}", *call_tags(rng, at_sites)]
        yield "\t".join(map(str, [*place, *texts, *tags])) + "\n"


def main(
    prefix: str, regions: int = 200, length: int = 4000, reads: int = 20, barcodes: int = 1
) -> None:
    rng = np.random.default_rng(0)
    step = length + BETWEEN_REGIONS
    reference = rng.choice(np.frombuffer(b"ACGT", np.uint8), regions * step)
    Path(f"{prefix}.fa").write_text(f">chr1\n{reference.tobytes().decode()}\n")
    subprocess.run(["samtools", "faidx", f"{prefix}.fa"], check=True)

    starts = range(0, len(reference), step)
    command = ["samtools", "view", "-b", "-o", f"{prefix}.bam"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as samtools:
        assert samtools.stdin
        samtools.stdin.write(f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr1\tLN:{len(reference)}\n")
        of_reads = [start for start in starts for _ in range(reads)]
        samtools.stdin.writelines(records(rng, reference, of_reads, length, barcodes))
    subprocess.run(["samtools", "index", f"{prefix}.bam"], check=True)
    Path(f"{prefix}.bed").write_text("".join(f"chr1\t{at}\t{at + length}\n" for at in starts))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], *map(int, sys.argv[2:]))
