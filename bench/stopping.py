"""How soon a signal is answered, at many moments of every long job."""

import os
import signal
import subprocess
import time
from pathlib import Path

import footprinting
import shapes
from converting import velocyto_as, velocyto_loom
from measure import ADATA, DATA, remove, run_once

MOMENTS = 12


def seconds_to_stop(command: list[str | Path], output: Path | None, after: float) -> float:
    if output:
        remove(output)
    os.sync()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(after)
        process.send_signal(signal.SIGTERM)
        sent = time.perf_counter()
        process.wait()
        return time.perf_counter() - sent


def stopping() -> None:
    jobs = {job.title: shapes.command_of(job) for job in shapes.JOBS if job.command != "read"}
    for source, suffix in ((velocyto_loom(), ".h5ad"), (velocyto_as(".h5ad"), ".loom")):
        target = DATA / f"out{suffix}"
        jobs[f"velocyto to {suffix}"] = [ADATA, "convert", source, "-o", target], target
    reads, folder = footprinting.simulated_reads("direct", 5_000), DATA / "results"
    jobs["smf run"] = [ADATA, "smf", "run", *reads, "-o", folder], folder

    slowest = []
    for title, (command, output) in jobs.items():
        wall = run_once([*command, "--quiet"], output).wall
        if wall > 0.5:
            moments = [wall * (i + 0.5) / MOMENTS for i in range(MOMENTS)]
            slowest.append((max(seconds_to_stop(command, output, at) for at in moments), title))
    for seconds, title in sorted(slowest, reverse=True)[:3]:
        print(f"| stopping, at worst: {title} | adata | {seconds:.3g} | | | | |", flush=True)
