"""Runs the benchmarks on two cores: all of them, or those named."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from measure import ADATA, DATA, HEADER, Cost, generated, measure, remove, report, run_once, script


def velocyto_loom(cells: int = 10_000, genes: int = 33_538) -> Path:
    name = f"velocyto-{cells}x{genes}.loom"
    return generated(name, script("make_velocyto_loom.py"), str(cells), str(genes))


def velocyto_as(suffix: str) -> Path:
    command: list[str | Path] = [ADATA, "convert", velocyto_loom(), "--quiet", "-o"]
    return generated(f"velocyto{suffix}", command)


def convert(source: Path, target: Path, *flags: str, runs: int = 5) -> Cost:
    return measure([ADATA, "convert", source, "-o", target, "--quiet", *flags], target, runs)


def beside_peer(job: str, peer: str, function: str, source: Path, suffix: str, *flags: str) -> None:
    theirs_path, ours_path = DATA / f"peer{suffix}", DATA / f"out{suffix}"
    theirs = measure(script("peers.py", function, source, theirs_path), theirs_path, runs=3)
    ours = convert(source, ours_path, *flags)
    report(job, peer, theirs)
    report(job, "adata", ours, f"**{theirs.wall / ours.wall:.1f}x** faster")


def loom_to_h5ad() -> None:
    beside_peer("loom to h5ad", "anndata", "loom_to_h5ad", velocyto_loom(), ".h5ad")


def loom_scaling() -> None:
    target = DATA / "out.h5ad"
    base = convert(velocyto_loom(), target)
    tenfold = convert(velocyto_loom(cells=100_000), target, runs=3)
    report(
        "loom to h5ad, 100,000 cells", "adata", tenfold, f"{tenfold.wall / base.wall:.1f}x the time"
    )
    wide = convert(velocyto_loom(cells=2_000, genes=500_000), target, runs=3)
    report("loom to h5ad, 2,000 cells x 500,000 rows", "adata", wide)


def many_entries() -> None:
    source = generated("many-entries.loom", script("many_entries.py", "make"))
    target = DATA / "out.h5ad"
    cost = convert(source, target, runs=1)
    run_once(script("many_entries.py", "check", target), None)
    remove(target)
    report("loom to h5ad, over 2^31 entries", "adata", cost, "every entry checked")


def h5ad_to_loom() -> None:
    beside_peer("h5ad to loom", "anndata + loompy", "h5ad_to_loom", velocyto_as(".h5ad"), ".loom")


def h5ad_to_zarr() -> None:
    beside_peer("gzip h5ad to zstd Zarr", "anndata", "h5ad_to_zarr", velocyto_as(".h5ad"), ".zarr")


def zarr_to_h5ad() -> None:
    beside_peer("zstd Zarr to gzip h5ad", "anndata", "zarr_to_h5ad", velocyto_as(".zarr"), ".h5ad")


def h5ad_copy() -> None:
    source = velocyto_as(".h5ad")
    beside_peer("gzip h5ad to gzip h5ad", "anndata", "h5ad_to_h5ad", source, ".h5ad")
    transposing = convert(source, DATA / "out.h5ad", "--layout", "csc", "--memory", "32M")
    report("CSR to CSC with `--memory 32M`", "adata", transposing)


def scope_files() -> tuple[Path, Path]:
    loom = generated("scope.loom", script("make_scope_loom.py"))
    return loom, generated("scope.h5ad", [ADATA, "convert", loom, "--quiet", "-o"])


def scope() -> None:
    loom, h5ad = scope_files()
    peer = "h5py + pandas + anndata"
    beside_peer("SCope loom to h5ad", peer, "scope_to_h5ad", loom, ".h5ad")
    beside_peer("h5ad to SCope loom", peer, "h5ad_to_scope", h5ad, ".loom", "--scope")


def inspection() -> None:
    loom, h5ad = velocyto_loom(), velocyto_as(".h5ad")
    theirs = measure(script("peers.py", "view", h5ad), None, runs=3)
    report("view h5ad", "anndata, backed", theirs)
    for path in (h5ad, velocyto_as(".zarr"), loom, *scope_files()):
        ours = measure([ADATA, "view", path], None, runs=15)
        report(
            f"view {path.name}",
            "adata",
            ours,
            f"**{theirs.wall / ours.wall:.0f}x** faster" if path == h5ad else "",
        )
    report("ls -l h5ad", "adata", measure([ADATA, "ls", "-l", h5ad], None, runs=15))
    report("validate h5ad", "adata", measure([ADATA, "validate", h5ad], None, runs=3))
    report("diff loom h5ad", "adata", measure([ADATA, "diff", loom, h5ad], None, runs=3))


def smf_raw(modality: str, reads: int, length: int = 4000) -> list[str | Path]:
    """The command for the raw stage of simulated reads, which are made on first use."""
    prefix = DATA / f"{modality}-{reads}x{length}"
    if not prefix.with_suffix(".npz").exists():
        DATA.mkdir(parents=True, exist_ok=True)
        run_once(script("make_smf_reads.py", prefix, modality, str(reads), str(length)), None)
    inputs: list[str | Path] = [prefix.with_suffix(".bam"), "--fasta", prefix.with_suffix(".fa")]
    return [
        ADATA,
        "smf",
        "raw",
        *inputs,
        "--modality",
        modality,
        "--quiet",
        "-o",
        DATA / "raw.h5ad",
    ]


def smf_preprocess(*flags: str, runs: int = 3) -> Cost:
    target = DATA / "preprocess.h5ad"
    return measure(
        [ADATA, "smf", "preprocess", DATA / "raw.h5ad", "--quiet", "-o", target, *flags],
        target,
        runs,
    )


def footprinting() -> None:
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

    tenfold = measure(smf_raw("direct", 50_000), DATA / "raw.h5ad", runs=3)
    report("smf raw, 50,000 reads", "adata", tenfold, f"{tenfold.wall / raw.wall:.1f}x the time")
    tenfold = smf_preprocess()
    report(
        "smf preprocess, 50,000 reads",
        "adata",
        tenfold,
        f"{tenfold.wall / whole.wall:.1f}x the time",
    )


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


BENCHMARKS: dict[str, Callable[[], None]] = {
    benchmark.__name__: benchmark
    for benchmark in (
        loom_to_h5ad,
        loom_scaling,
        many_entries,
        h5ad_to_loom,
        h5ad_to_zarr,
        zarr_to_h5ad,
        h5ad_copy,
        scope,
        inspection,
        footprinting,
        duplicates,
    )
}


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"usage: run.py [{' | '.join(BENCHMARKS)}]...")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # Such overrides would slow the peers' NumPy.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print(HEADER, flush=True)
    for name in names or BENCHMARKS:
        BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
