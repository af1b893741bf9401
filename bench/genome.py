"""The commands for a whole genome, beside samtools' copy of the same file."""

from pathlib import Path

from measure import ADATA, DATA, Cost, measure, report, report_growth, run_once, script

HUMAN_BASES = 3.1e9
BASES = 10_000_000


def simulated_genome(modality: str, bases: int) -> Path:
    """The prefix of reads at 30x, which are made on first use."""
    prefix = DATA / f"genome-{modality}-{bases}"
    if not prefix.with_suffix(".npz").exists():
        DATA.mkdir(parents=True, exist_ok=True)
        run_once(script("make_smf_genome.py", prefix, modality, str(bases)), None)
    return prefix


def costs(modality: str, bases: int, runs: int) -> dict[str, Cost]:
    prefix, called = simulated_genome(modality, bases), DATA / "called.bam"
    reads, fasta, bed = (prefix.with_suffix(suffix) for suffix in (".bam", ".fa", ".bed"))
    fewer = DATA / "fewer.bed"
    fewer.write_text("".join(bed.read_text().splitlines(keepends=True)[::10]))
    smf: list[str | Path] = [ADATA, "smf"]
    commands: dict[str, tuple[list[str | Path], Path]] = {
        "copy": (["/usr/bin/samtools", "view", "-b", "-@", "2", reads], DATA / "copy.bam"),
        "call": ([*smf, "call", reads, "--modality", modality, "--fasta", fasta], called),
        "pileup": ([*smf, "pileup", called], DATA / "accessible.bw"),
        "pileup --feature modified": (
            [*smf, "pileup", called, "--feature", "modified"],
            DATA / "modified.bw",
        ),
        "sites": (
            [*smf, "sites", called, "--bed", bed, "--compare", "HP1,HP2"],
            DATA / "sites.h5ad",
        ),
        "sites, a tenth of them": (
            [*smf, "sites", called, "--bed", fewer, "--compare", "HP1,HP2"],
            DATA / "sites.h5ad",
        ),
    }
    return {
        name: measure(
            [*command, *["--quiet", "--overwrite"] * (name != "copy"), "-o", output], output, runs
        )
        for name, (command, output) in commands.items()
    }


def report_ratios(label: str, measured: dict[str, Cost]) -> None:
    copy, call = measured["copy"], measured["call"]
    report(f"copy the BAM, {label}", "samtools view -b -@ 2", copy)
    report(
        f"smf call, {label}",
        "adata",
        call,
        f"**{call.wall / copy.wall:.2f}x** the time; at most 2x",
    )
    for name in list(measured)[2:]:
        ratio = f"**{measured[name].wall / call.wall:.2f}x** the time of call; at most 1x"
        report(f"smf {name}, {label}", "adata", measured[name], ratio)


def whole_genome() -> None:
    base = costs("direct", BASES, runs=3)
    report_ratios("10 Mb at 30x", base)
    small = costs("direct", BASES // 10, runs=3)
    report_ratios("1 Mb", small)
    for name in ("call", "pileup", "sites"):
        report_growth(f"smf {name}, from 1 Mb to 10 Mb", base[name], small[name])
    report_ratios("10 Mb, deaminase", costs("deaminase", BASES, runs=1))
    for name in ("call", "pileup"):
        minutes = (base[name].wall - small[name].wall) / (0.9 * BASES) * HUMAN_BASES / 60
        print(f"| smf {name}, a human genome at 30x | estimate | {minutes:.0f} minutes | | | | |")
