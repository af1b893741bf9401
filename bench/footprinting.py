"""The footprinting stages, and all of them with the report."""

import sys
from pathlib import Path

from measure import ADATA, DATA, Cost, measure, report, report_growth, run_once, script, size_mb


def simulated_reads(modality: str, reads: int, length: int = 4000) -> list[str | Path]:
    """The arguments that name simulated reads, which are made on first use."""
    prefix = DATA / f"{modality}-{reads}x{length}"
    if not prefix.with_suffix(".npz").exists():
        DATA.mkdir(parents=True, exist_ok=True)
        run_once(script("make_smf_reads.py", prefix, modality, str(reads), str(length)), None)
    return [
        prefix.with_suffix(".bam"),
        "--fasta",
        prefix.with_suffix(".fa"),
        "--modality",
        modality,
    ]


def smf_raw(modality: str, reads: int, length: int = 4000) -> list[str | Path]:
    inputs = simulated_reads(modality, reads, length)
    return [ADATA, "smf", "raw", *inputs, "--quiet", "-o", DATA / "raw.h5ad"]


def smf_preprocess(*flags: str, runs: int = 3) -> Cost:
    target = DATA / "preprocess.h5ad"
    return measure(
        [ADATA, "smf", "preprocess", DATA / "raw.h5ad", "--quiet", "-o", target, *flags],
        target,
        runs,
    )


def first_stages() -> None:
    command = smf_raw("direct", 5_000)
    printing = measure(["/usr/bin/samtools", "view", command[3]], None, runs=5)
    raw = measure(command, DATA / "raw.h5ad", runs=5)
    report("print the BAM, 5,000 reads", "samtools view", printing)
    report("smf raw", "adata", raw, f"**{raw.wall / printing.wall:.1f}x** the time")
    without, whole = smf_preprocess("--no-umap"), smf_preprocess()
    run_once(script("peers.py", "umap_seconds", DATA / "preprocess.h5ad", DATA / "seconds"), None)
    theirs, ours = float((DATA / "seconds").read_text()), whole.wall - without.wall
    report(
        "smf preprocess",
        "adata",
        whole,
        f"PCA and UMAP {ours:.2f} s, umap-learn {theirs:.1f} s: **{theirs / ours:.1f}x**",
    )

    tenfold = measure(smf_raw("direct", 50_000), DATA / "raw.h5ad", runs=1)
    report_growth("smf raw, 50,000 reads", tenfold, raw)
    report_growth("smf preprocess, 50,000 reads", smf_preprocess(runs=1), whole)


def duplicates() -> None:
    sheet = DATA / "one-sample.csv"
    command = smf_raw("deaminase", 200_000, length=1000)
    sheet.write_text("Barcode,Sample\n" + "".join(f"barcode0{i},all\n" for i in range(1, 5)))
    run_once([*command, "--sample-sheet", sheet], DATA / "raw.h5ad")
    report(
        "smf preprocess, two groups of 100,000 reads x 1 kb",
        "adata",
        smf_preprocess("--no-umap", runs=1),
        "with duplicates",
    )


def few_reads() -> None:
    """With so few reads, most of the time goes to the hundreds of small datasets of a history."""
    inputs = simulated_reads("direct", 20)
    for stage in ("raw", "preprocess", "spatial", "hmm"):
        target = DATA / f"few-{stage}.h5ad"
        cost = measure([ADATA, "smf", stage, *inputs, "--quiet", "-o", target], target, runs=9)
        report(f"smf {stage}, 20 reads", "adata", cost)
        inputs = [target]


def pipeline() -> None:
    def cost(reads: int, runs: int) -> Cost:
        inputs, folder = simulated_reads("direct", reads), DATA / "results"
        return measure([ADATA, "smf", "run", *inputs, "--quiet", "-o", folder], folder, runs)

    base = cost(5_000, runs=3)
    report("smf run: four stages and the report", "adata", base)
    report_growth("smf run, 50,000 reads", cost(50_000, runs=1), base)


def reads_on_regions(regions: int) -> list[str | Path]:
    """The same for 20 reads on each of many regions of 4 kb."""
    prefix = DATA / f"regions-{regions}"
    bed, fasta = prefix.with_suffix(".bed"), prefix.with_suffix(".fa")
    if not bed.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        run_once(script("make_region_reads.py", prefix, str(regions)), None)
    return [prefix.with_suffix(".bam"), "--fasta", fasta, "--regions", bed, "--modality", "direct"]


def many_regions() -> None:
    folder = DATA / "results"
    opening = "import anndata, sys; anndata.read_h5ad(sys.argv[1])"
    for regions, runs in ((20, 3), (200, 3), (2000, 1)):
        command = [ADATA, "smf", "run", *reads_on_regions(regions), "--quiet", "-o", folder]
        cost = measure(command, folder, runs)
        target = "; target 8 s in all" if regions == 200 else ""
        each = f"**{1000 * cost.wall / regions:.0f} ms** a region{target}"
        report(f"smf run, {regions:,} regions of 4 kb with 20 reads", "adata", cost, each)
        cost = measure([sys.executable, "-c", opening, folder / "hmm.h5ad"], None, runs)
        report("open its hmm.h5ad", "anndata", cost)

    command = [ADATA, "smf", "run", *reads_on_regions(20), "--split-regions", "--quiet"]
    cost = measure([*command, "-o", folder], folder, runs=3)
    each = f"**{cost.wall / 20:.2f} s** a region; target 0.2 s"
    report("smf run --split-regions, 20 regions", "adata", cost, each)


def stage_sizes() -> None:
    folder = DATA / "results"
    for name, inputs, target in (
        ("5,000 direct reads", simulated_reads("direct", 5_000), "; target 5.5x"),
        ("200 regions", reads_on_regions(200), "; target 6.5x"),
        ("3,000 conversion reads", simulated_reads("conversion", 3_000, 2000), ""),
        ("3,000 deaminase reads", simulated_reads("deaminase", 3_000, 2000), ""),
    ):
        cost = measure([ADATA, "smf", "run", *inputs, "--quiet", "-o", folder], folder, runs=1)
        ratio = sum(map(size_mb, folder.glob("*.h5ad"))) / size_mb(Path(inputs[0]))
        report(f"the four stages, {name}", "adata", cost, f"**{ratio:.1f}x** the BAM{target}")
