"""Conversion and inspection."""

import statistics
import subprocess
from pathlib import Path

from measure import (
    ADATA,
    DATA,
    Cost,
    compare,
    generated,
    measure,
    peer_cost,
    remove,
    report,
    report_growth,
    run_once,
    script,
)
from serial_share import serial_share


def velocyto_loom(cells: int = 10_000, genes: int = 33_538) -> Path:
    name = f"velocyto-{cells}x{genes}.loom"
    return generated(name, script("make_velocyto_loom.py"), str(cells), str(genes))


def velocyto_as(suffix: str) -> Path:
    command: list[str | Path] = [ADATA, "convert", velocyto_loom(), "--quiet", "-o"]
    return generated(f"velocyto{suffix}", command)


def convert(source: Path, target: Path, *flags: str, runs: int = 3) -> Cost:
    return measure([ADATA, "convert", source, "-o", target, "--quiet", *flags], target, runs)


def beside_peer(
    job: str, peer: str, function: str, source: Path, suffix: str, *flags: str, floor: int = 3
) -> None:
    theirs = peer_cost(function, source, output=DATA / f"peer{suffix}")
    compare(job, peer, theirs, convert(source, DATA / f"out{suffix}", *flags), floor)


def main_job(job: str, peer: str, function: str, source: Path, suffix: str, floor: int) -> None:
    beside_peer(job, peer, function, source, suffix, floor=floor)
    target, copy = DATA / f"out{suffix}", DATA / f"copy{suffix}"
    command: list[str | Path] = [ADATA, "convert", source, "-o", target, "--quiet"]
    serial = statistics.median(serial_share(command, target) for _ in range(3))
    on_16_cores = 1 / (serial + (1 - serial) / 16)
    estimate = f"{serial:.1%} is serial, so 16 cores might be {on_16_cores:.0f}x as fast"
    report(f"{job}, on one thread", "adata", convert(source, target, "--threads", "1"), estimate)
    command = ["/bin/dd", f"if={target}", f"of={copy}", "bs=4M", "conv=fsync", "status=none"]
    report(f"{job}, only writing the output", "dd", measure(command, copy, runs=3))


def loom_to_h5ad() -> None:
    main_job("loom to h5ad", "anndata", "loom_to_h5ad", velocyto_loom(), ".h5ad", floor=40)


def loom_scaling() -> None:
    target = DATA / "out.h5ad"
    base = convert(velocyto_loom(), target)
    tenfold = convert(velocyto_loom(cells=100_000), target, runs=1)
    report_growth("loom to h5ad, 100,000 cells", tenfold, base)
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
    main_job("h5ad to loom", "anndata + loompy", "h5ad_to_loom", velocyto_as(".h5ad"), ".loom", 30)


def h5ad_to_zarr() -> None:
    beside_peer(
        "gzip h5ad to Zarr", "anndata", "h5ad_to_zarr", velocyto_as(".h5ad"), ".zarr", floor=4
    )


def zarr_to_h5ad() -> None:
    beside_peer("Zarr to gzip h5ad", "anndata", "zarr_to_h5ad", velocyto_as(".zarr"), ".h5ad")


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


def python_package() -> None:
    subprocess.run(script("in_python.py"), check=True)


def inspection() -> None:
    loom, h5ad = velocyto_loom(), velocyto_as(".h5ad")
    report("--version", "adata", measure([ADATA, "--version"], None, runs=51))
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
