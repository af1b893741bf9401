"""The Python package beside anndata, within one process.

usage: in_python.py [reading | writing | parts | overheads]...
"""

import os
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import anndata
import numpy as np

import adatakit as ak
from converting import velocyto_as, velocyto_loom
from measure import DATA, Cost, remove, size_mb
from peers import create_loom


def run_once(call: Callable[[], object], output: Path | None) -> Cost:
    if output:
        remove(output)
        os.sync()
    started, cpu = time.perf_counter(), time.process_time()
    result = call()
    wall, cpu = time.perf_counter() - started, time.process_time() - cpu
    del result
    return Cost(wall, cpu, 0, size_mb(output) if output else 0)


def cost_of(call: Callable[[], object], output: Path | None) -> Cost:
    """The median of five runs, or one run if that takes over 5 s."""
    first = run_once(call, output)
    if first.wall > 5:
        return first
    return sorted([first, *(run_once(call, output) for _ in range(4))])[2]


def compare(
    job: str, theirs: Callable[[], object], ours: Callable[[], object], output: Path | None = None
) -> None:
    peer, own = cost_of(theirs, output), cost_of(ours, output)
    sizes = f", {own.output_mb:,.0f} MB against {peer.output_mb:,.0f}" if output else ""
    ratio = f"**{peer.wall / own.wall:.1f}x**{sizes}"
    print(f"| {job} | {peer.wall:.3g} | {own.wall:.3g} | {ratio} |", flush=True)


def written_by_anndata(name: str, compression: str | None, layers: bool = True) -> Path:
    path = DATA / name
    if not path.exists():
        data = ak.read(velocyto_loom(), exclude=[] if layers else "layers")
        data.write_h5ad(path, compression=compression)
    return path


def reading() -> None:
    loom = velocyto_loom()
    compare("`read` the loom", lambda: anndata.io.read_loom(loom), lambda: ak.read(loom))
    for job, path in {
        "`read` its gzip h5ad, written by adata": velocyto_as(".h5ad"),
        "`read` its gzip h5ad, written by anndata": written_by_anndata("peer-gzip.h5ad", "gzip"),
        "`read` its uncompressed h5ad": written_by_anndata("peer-plain.h5ad", None),
    }.items():
        compare(job, lambda: anndata.read_h5ad(path), lambda: ak.read(path))  # noqa: B023


def writing() -> None:
    data = ak.read(velocyto_loom())
    h5ad, loom = DATA / "out.h5ad", DATA / "out.loom"
    compare(
        "`write` gzip h5ad",
        lambda: data.write_h5ad(h5ad, compression="gzip"),
        lambda: ak.write(data, h5ad),
        h5ad,
    )
    compare(
        "`write` loom", lambda: create_loom(data, str(loom)), lambda: ak.write(data, loom), loom
    )


def parts_of(path: Path, storage: str) -> None:
    backed, opened = anndata.read_h5ad(path, backed="r"), ak.open(path)
    random = np.random.default_rng(0)
    cells = np.sort(random.permutation(backed.n_obs)[:1000])
    genes = np.sort(random.permutation(backed.n_vars)[:10])
    for job, key in {"1,000 cells": (cells, slice(None)), "10 genes": (slice(None), genes)}.items():
        compare(
            f"Open, and read {job}, {storage}",
            lambda: anndata.read_h5ad(path, backed="r")[key].to_memory(),  # noqa: B023
            lambda: ak.open(path)[key].to_memory(),  # noqa: B023
        )
        compare(
            "The same, already open",
            lambda: backed[key].to_memory(),  # noqa: B023
            lambda: opened[key].to_memory(),  # noqa: B023
        )


def parts() -> None:
    """The files have no layers, which anndata's backed mode would load whole."""
    parts_of(written_by_anndata("peer-gzip-x.h5ad", "gzip", layers=False), "gzip")
    parts_of(written_by_anndata("peer-plain-x.h5ad", None, layers=False), "uncompressed")


def in_new_process(*words: str | Path) -> float:
    return float(subprocess.check_output([sys.executable, *words]))


def resident_mb(key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def peak_over_result(path: str) -> float:
    before = resident_mb("VmRSS")
    data = ak.read(path)
    matrices = {id(matrix): matrix for matrix in (data.X, *data.layers.values())}.values()
    result = sum(m.data.nbytes + m.indices.nbytes + m.indptr.nbytes for m in matrices) + sum(
        table.memory_usage(deep=True).sum() for table in (data.obs, data.var)
    )
    return float((resident_mb("VmHWM") - before) / (result / 1e6))


def overheads() -> None:
    for path in (velocyto_loom(), velocyto_as(".h5ad")):
        ratio = in_new_process(__file__, "peak", path)
        print(f"| Peak memory of `read`, {path.suffix[1:]} | | | {ratio:.2f}x the result |")
    timing = "import anndata, time; t = time.time(); import adatakit; print(time.time() - t)"
    seconds = sorted(in_new_process("-c", timing) for _ in range(5))[2]
    print(f"| `import adatakit`, after anndata | | {seconds:.3f} | |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:2] == ["peak"]:
        print(peak_over_result(sys.argv[2]))
        sys.exit()
    print("\n| Call | anndata s | adatakit s | Ratio |\n|---|--:|--:|---|")
    for benchmark in (reading, writing, parts, overheads):
        if benchmark.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            benchmark()
