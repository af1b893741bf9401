"""Simulate footprinting reads over a genome, with known truth. Needs samtools.

usage: make_smf_genome.py PREFIX direct|conversion|deaminase [BASES=300000] [DEPTH=30] [SEED=0]
                          [planted]

Writes PREFIX.bam, PREFIX.fa, PREFIX.bed and PREFIX.npz. The organism and the enzyme are drawn as in
make_smf_reads.py's `varied`. Three contigs have a promoter every 5 kb, which is open on a share of
the molecules that is its own. The BED file has two motifs in each that factors bind independently,
one that nothing binds (`idle`), and one far from it (`closed`). Reads are 2 to 25 kb long, have a
clip and small indels, and belong to two samples and two haplotypes. The enzyme is a third weaker in
the second sample. With `planted`, every fifth promoter's first factor binds only haplotype 1.

The npz has each base's `accessible` share and `depth`, each site's `occupancy`, whether it is
`planted`, and `bound`, which names each read and site that are bound as READ@SITE.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from make_smf_reads import A, C, G, T, Varied

SPACING, HALF_OPEN, CLIP = 5000, 250, 20
MOTIFS = {"first": -150, "second": 0, "idle": 130, "closed": 2000}
NUMBERS = np.array([str(number) for number in range(10_000)], object)


@dataclass
class Read:
    name: str
    start: int
    end: int
    bottom: bool
    haplotype: int
    sample: int


class Genome:
    """All contigs end to end."""

    def __init__(self, bases: int, seed: int, planted: bool) -> None:
        rng = self.rng = np.random.default_rng(seed)
        self.contig_length = bases // 3 // SPACING * SPACING
        self.reference = rng.choice(np.array([A, C, G, T], "u1"), 3 * self.contig_length)
        self.world = Varied(rng, self.reference)
        self.promoters = np.arange(SPACING // 2, len(self.reference), SPACING)
        count = len(self.promoters)
        self.openness = rng.uniform(0.4, 0.95, count)
        self.starts = self.promoters[:, None] + np.array(list(MOTIFS.values()))
        self.ends = self.starts + rng.integers(18, 40, self.starts.shape)
        self.binding = rng.uniform(0.1, 0.9, self.starts.shape) * [1, 1, 0, 0]
        self.planted = np.zeros(self.starts.shape, bool)
        self.planted[::5, 0] = planted
        self.binding[self.planted] = 0.9
        self.names = np.array([[f"{kind}{i}" for kind in MOTIFS] for i in range(count)])

    def chromatin(self, read: Read) -> tuple[NDArray[np.bool_], list[str]]:
        """Which of the read's bases are accessible, and the sites that are bound."""
        rng, world, length = self.rng, self.world, read.end - read.start
        count = length // 100 + 10
        sizes = rng.normal(world.nucleosome, 12, count).astype(int)
        linkers = 5 + rng.gamma(2.5, (world.linker - 5) / 2.5, count).astype(int)
        ends = read.start - rng.integers(300, 600) + np.cumsum(sizes + linkers)
        starts, bound = ends - sizes, []
        for i in range(read.start // SPACING, (read.end - 1) // SPACING + 1):
            if rng.random() < self.openness[i]:
                kept = (
                    np.abs((starts + ends) / 2 - self.promoters[i])
                    > HALF_OPEN + (ends - starts) / 2
                )
                able = ~self.planted[i] | (read.haplotype == 1)
                own = able & (rng.random(len(MOTIFS)) < self.binding[i])
                starts = np.r_[starts[kept], self.starts[i, own]]
                ends = np.r_[ends[kept], self.ends[i, own]]
                bound += self.names[i, own].tolist()
        changes = np.zeros(length + 1, int)
        np.add.at(changes, np.clip(starts - read.start, 0, length), 1)
        np.add.at(changes, np.clip(ends - read.start, 0, length), -1)
        return np.cumsum(changes[:-1]) == 0, bound

    def marks(self, read: Read, accessible: NDArray[np.bool_]) -> NDArray[np.bool_]:
        activity = self.rng.lognormal(0, 0.35) * (1, 2 / 3)[read.sample]
        chance = 1 - np.exp(-self.world.rates[read.bottom][read.start : read.end] * activity)
        return self.rng.random(len(chance)) < np.where(accessible, chance, self.world.background)

    def record(self, read: Read, marked: NDArray[np.bool_], modality: str) -> str:
        rng, bases = self.rng, self.reference[read.start : read.end].copy()
        tags = [f"BC:Z:barcode0{read.sample + 1}", f"HP:i:{read.haplotype}"]
        if modality != "direct":
            if modality == "conversion":
                in_gpc = np.roll(bases, -1) == C if read.bottom else np.roll(bases, 1) == G
                marked = ~(marked & in_gpc)
            bases[marked & (bases == (G if read.bottom else C))] = A if read.bottom else T
        # In every kilobase, two bases are deleted and one is inserted.
        whole = (len(bases) - 1) // 1000
        piece = np.r_[0:400, 402:700, 699:1000]
        sources = np.r_[
            np.zeros(CLIP, int),
            (1000 * np.arange(whole)[:, None] + piece).ravel(),
            1000 * whole : len(bases),
        ]
        cigar = f"{CLIP}S{'400M2D298M1I300M' * whole}{len(bases) - 1000 * whole}M"
        sequence, marked = bases[sources], marked[sources]
        if modality == "direct":
            sequence[:CLIP] = C
            hits = marked[sequence == (T if read.bottom else A)][:: -1 if read.bottom else 1]
            # As dorado does, it leaves out the bases that are surely unmodified.
            listed = np.flatnonzero(hits | (rng.random(len(hits)) < 0.1))
            scores = np.where(hits[listed], 255, 127) - rng.integers(0, 100, len(listed))
            skips = np.diff(listed, prepend=-1) - 1
            tags += [
                f"MM:Z:A+a.,{','.join(NUMBERS[skips])};",
                f"ML:B:C,{','.join(NUMBERS[scores])}",
            ]
        contig, position = divmod(read.start, self.contig_length)
        quality = rng.integers(45, 73, len(sequence), "u1").tobytes().decode()
        fields = [
            read.name,
            16 * read.bottom,
            f"chr{contig + 1}",
            position + 1,
            60,
            cigar,
            "*",
            0,
            0,
        ]
        return "\t".join([*map(str, fields), sequence.tobytes().decode(), quality, *tags]) + "\n"

    def reads(self, depth: int) -> list[Read]:
        rng = self.rng
        reads: list[Read] = []
        for contig in range(3):
            first, last = contig * self.contig_length, (contig + 1) * self.contig_length
            for start in rng.integers(
                first - 20_000, last, depth * (last - first + 20_000) // 15_000
            ):
                begin, end = max(first, start), min(last, start + rng.integers(5_000, 25_000))
                if end - begin >= 2000:
                    bottom, haplotype, sample = rng.integers(0, 2, 3).tolist()
                    reads.append(
                        Read(
                            f"read{len(reads)}",
                            int(begin),
                            int(end),
                            bool(bottom),
                            haplotype + 1,
                            sample,
                        )
                    )
        return sorted(reads, key=lambda read: read.start)

    def write_reference_and_motifs(self, prefix: str) -> None:
        contigs = enumerate(np.split(self.reference, 3), 1)
        Path(f"{prefix}.fa").write_text(
            "".join(f">chr{i}\n{bases.tobytes().decode()}\n" for i, bases in contigs)
        )
        subprocess.run(["samtools", "faidx", f"{prefix}.fa"], check=True)
        with open(f"{prefix}.bed", "w") as bed:
            for start, end, name in zip(
                self.starts.flat, self.ends.flat, self.names.flat, strict=True
            ):
                contig, first = divmod(start, self.contig_length)
                place = f"chr{contig + 1}\t{first}\t{first + end - start}"
                bed.write(f"{place}\t{name}\t0\t{'+-'[start // SPACING % 2]}\n")


def main(
    prefix: str,
    modality: str,
    bases: int = 300_000,
    depth: int = 30,
    seed: int = 0,
    *,
    planted: bool = False,
) -> None:
    genome = Genome(bases, seed, planted)
    genome.write_reference_and_motifs(prefix)
    counts = np.zeros((2, len(genome.reference)), "i4")
    bound: list[str] = []
    command = ["samtools", "view", "-b", "-o", f"{prefix}.bam"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as samtools:
        assert samtools.stdin
        samtools.stdin.write("@HD\tVN:1.6\tSO:coordinate\n")
        samtools.stdin.writelines(f"@SQ\tSN:chr{i}\tLN:{genome.contig_length}\n" for i in (1, 2, 3))
        for read in genome.reads(depth):
            accessible, sites = genome.chromatin(read)
            counts[0, read.start : read.end] += accessible
            counts[1, read.start : read.end] += 1
            bound += [f"{read.name}@{site}" for site in sites]
            samtools.stdin.write(genome.record(read, genome.marks(read, accessible), modality))
    subprocess.run(["samtools", "index", f"{prefix}.bam"], check=True)
    np.savez(
        f"{prefix}.npz",
        accessible=(counts[0] / np.maximum(counts[1], 1)).astype("f4"),
        depth=counts[1],
        occupancy=(genome.binding * genome.openness[:, None] / (1 + genome.planted)).ravel(),
        planted=genome.planted.ravel(),
        bound=bound,
    )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in ("direct", "conversion", "deaminase"):
        sys.exit(__doc__)
    numbers = [int(word) for word in sys.argv[3:] if word != "planted"]
    main(sys.argv[1], sys.argv[2], *numbers, planted="planted" in sys.argv[3:])
