"""Measures how much of a command's work no further core could take over."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from measure import remove


def numbers_in(path: Path) -> list[int]:
    return [int(word) for word in path.read_text().split()]


def serial_share(command: list[str | Path], output: Path) -> float:
    """The part of the wall time in which the one worker thread does not run.

    Both threads get the same core, and the main one the lowest priority, so that the worker takes
    every job as soon as there is one. Start-up and waiting for the disk count as serial.
    """
    remove(output)
    os.sync()
    cores = os.sched_getaffinity(0)
    shared = {max(cores)}
    started = time.perf_counter()
    supervisor = subprocess.Popen(
        [*command, "--threads", "2"], preexec_fn=lambda: os.sched_setaffinity(0, shared)
    )
    os.sched_setaffinity(0, cores - shared)
    worker_seconds = 0.0
    while supervisor.poll() is None:
        with suppress(OSError, ValueError):  # They have not started yet, or have just ended.
            (main,) = numbers_in(Path(f"/proc/{supervisor.pid}/task/{supervisor.pid}/children"))
            (worker,) = set(os.listdir(f"/proc/{main}/task")) - {str(main)}
            os.sched_setscheduler(main, os.SCHED_IDLE, os.sched_param(0))
            worker_seconds = numbers_in(Path(f"/proc/{main}/task/{worker}/schedstat"))[0] / 1e9
        time.sleep(0.001)
    wall = time.perf_counter() - started
    os.sched_setaffinity(0, cores)
    if supervisor.returncode != 0:
        raise subprocess.CalledProcessError(supervisor.returncode, command)
    return 1 - worker_seconds / wall
