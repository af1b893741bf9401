"""Times commands, and prints the results as rows of a Markdown table.

It imports nothing large, as a child's peak memory starts from its parent's.
"""

import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ADATA = BENCH.parent / "build/release/adata"
DATA = BENCH.parent / "build/bench"

# Where the scripts that are timed find adatakit.
os.environ["PYTHONPATH"] = str(ADATA.parent / str(sys.implementation.cache_tag))

HEADER = (
    "| Job | Program | Wall s | CPU s | Peak MB | Output MB | Ratio |\n"
    "|---|---|--:|--:|--:|--:|---|"
)


@dataclass(frozen=True, order=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float
    output_mb: float


def size_mb(path: Path) -> float:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def run_once(command: list[str | Path], output: Path | None) -> Cost:
    if output:
        remove(output)
    os.sync()
    words = [str(word) for word in command]
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    started = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(words[0], words, os.environ, file_actions=silence), 0
    )
    wall = time.perf_counter() - started
    if status != 0:
        sys.exit(f"failed: {' '.join(words)}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, usage.ru_maxrss * 1024 / 1e6, size_mb(output) if output else 0)


def measure(command: list[str | Path], output: Path | None, runs: int) -> Cost:
    """The run with the median wall time."""
    return sorted(run_once(command, output) for _ in range(runs))[runs // 2]


def script(name: str, *arguments: str | Path) -> list[str | Path]:
    return [sys.executable, BENCH / name, *arguments]


def peer_cost(job: str, *inputs: Path, output: Path) -> Cost:
    """The median of three runs, or one run if that takes over 12 s."""
    command = script("peers.py", job, *inputs, output)
    first = run_once(command, output)
    return (
        first
        if first.wall > 12
        else sorted([first, run_once(command, output), run_once(command, output)])[1]
    )


def generated(name: str, generator: list[str | Path], *arguments: str) -> Path:
    """An input file, made on first use by a command that takes its path and then `arguments`."""
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        partial = DATA / f"partial-{name}"
        run_once([*generator, partial, *arguments], partial)
        partial.rename(path)
    return path


def report(job: str, program: str, cost: Cost, ratio: str = "") -> None:
    figures = f"{cost.wall:.3g} | {cost.cpu:.3g} | {cost.peak_mb:,.0f} | {cost.output_mb:,.0f}"
    print(f"| {job} | {program} | {figures} | {ratio} |", flush=True)


def compare(job: str, peer: str, theirs: Cost, ours: Cost, floor: int = 3) -> None:
    """`floor` is the least ratio that we accept."""
    report(job, peer, theirs)
    report(job, "adata", ours, f"**{theirs.wall / ours.wall:.1f}x** faster; floor {floor}x")


def report_growth(job: str, tenfold: Cost, base: Cost) -> None:
    report(job, "adata", tenfold, f"{tenfold.wall / base.wall:.1f}x the time")
