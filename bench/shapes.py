"""Every command on the inputs of make_shapes.py, through the program and through Python.

usage: shapes.py [WORD]...   Runs the jobs that have one of the words in their title, or all.
"""

import json
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import ADATA, DATA, Cost, generated, measure, remove, run_once, script, size_mb


@dataclass(frozen=True)
class Job:
    title: str
    command: str
    inputs: list[str]
    suffix: str | None = ".h5ad"
    options: dict[str, Any] = field(default_factory=dict)
    has_peer: bool = True


def converting(title: str, source: str, suffix: str = ".h5ad", **options: Any) -> Job:
    return Job(title, "convert", [source], suffix, options)


TEN_GENES = [f"g{i}" for i in range(7, 20_000, 2000)]
JOBS = [
    Job("export ten genes", "export", ["counts.h5ad"], ".csv", {"columns": TEN_GENES}),
    Job("export the atlas's obs", "export", ["atlas.h5ad"], ".csv"),
    Job("export Matrix Market", "export", ["counts.h5ad"], ".mtx"),
    Job("export an array", "export", ["dense.h5ad"], ".npy"),
    Job("attach, small", "attach", ["small_study"], options={"sample_column": "sample"}),
    Job("subset five genes, dense", "subset", ["dense.h5ad"], options={"var_query": "j < 5"}),
    Job("subset a tenth, CSC", "subset", ["csc.h5ad"], options={"obs_query": "i < 2000"}),
    Job("subset the atlas", "subset", ["atlas.h5ad"], options={"obs_query": "i0 < 5000"}),
    Job("subset, small", "subset", ["small.h5ad"], options={"obs_query": "i < 100"}),
    Job("concat dense with a panel", "concat", ["dense.h5ad", "panel.h5ad"]),
    Job("concat 200 small files", "concat", ["small_files"], options={"join": "outer"}),
    Job("concat two atlases", "concat", ["atlas.h5ad"] * 2, options={"index_unique": "-"}),
    Job("concat along genes", "concat", ["counts.h5ad"] * 2, options={"axis": "var"}),
    Job("concat, small", "concat", ["small.h5ad", "panel.h5ad"]),
    Job("split, small", "split", ["small.h5ad"], "", {"by": "s"}),
    Job("split 100 columns", "split", ["many_columns.h5ad"], "", {"by": "five"}),
    Job("split into 500 parts", "split", ["counts.h5ad"], "", {"by": "many"}),
    Job("split the atlas into 500 parts", "split", ["atlas.h5ad"], "", {"by": "sample"}),
    Job("split with 100,000 clones", "split", ["clones.h5ad"], "", {"by": "sample"}),
    Job("split CSC", "split", ["csc.h5ad"], "", {"by": "s"}),
    converting("compress counts", "counts.h5ad"),
    converting("compress log-normalised float32", "log32.h5ad"),
    converting("compress log-normalised float64", "log64.h5ad"),
    converting("compress dense", "dense.h5ad"),
    converting("compress the atlas", "atlas.h5ad"),
    converting("compress an analysed object", "analysed.h5ad"),
    converting("compress 2,000 obs columns", "wide_obs.h5ad"),
    converting("compress 3,000 uns keys", "wide_uns.h5ad"),
    converting("compress, small", "small.h5ad"),
    converting("CSC to CSR", "csc.h5ad", layout="csr"),
    converting("dense to CSR", "dense.h5ad", layout="csr"),
    converting("counts to Zarr", "counts-gzip.h5ad", ".zarr"),
    converting("log-normalised to Zarr", "log32-gzip.h5ad", ".zarr"),
    converting("the atlas to Zarr", "atlas.h5ad", ".zarr"),
    converting("2,000 obs columns to Zarr", "wide_obs.h5ad", ".zarr"),
    converting("Zarr to h5ad", "counts.zarr"),
    converting("CSC to loom", "csc.h5ad", ".loom"),
    converting("dense to loom", "dense.h5ad", ".loom"),
    converting("the atlas to loom", "atlas.h5ad", ".loom"),
    converting("the atlas from that loom", "atlas.loom"),
    converting("loom in chunks of a gene", "by_gene.loom"),
    converting("loom in chunks of a cell", "by_cell.loom"),
    converting("loom without chunks", "contiguous.loom"),
    converting("a small loom", "small_loom.loom"),
    converting("to loom, small", "small.h5ad", ".loom"),
    converting("to Zarr, small", "small.h5ad", ".zarr"),
    Job("validate, small", "validate", ["small-gzip.h5ad"], None),
    Job("diff, small", "diff", ["small.h5ad", "small-gzip.h5ad"], None),
    Job("validate the atlas", "validate", ["atlas-gzip.h5ad"], None),
    Job("diff two layouts", "diff", ["counts-gzip.h5ad", "csc.h5ad"], None),
    Job("validate 40 GB never stored", "validate", ["unstored.h5ad"], None, has_peer=False),
    Job("diff 40 GB never stored", "diff", ["unstored.h5ad"] * 2, None, has_peer=False),
    *(
        Job(f"read {title}", "read", [name], None)
        for title, name in {
            "the atlas": "atlas-gzip.h5ad",
            "an analysed object": "analysed-gzip.h5ad",
            "2,000 obs columns": "wide_obs-gzip.h5ad",
            "3,000 uns keys": "wide_uns-gzip.h5ad",
            "Zarr": "counts.zarr",
            "a small file": "small-gzip.h5ad",
        }.items()
    ),
]


def paths_of(name: str) -> list[Path]:
    if name == "atlas.loom":
        return [generated(name, [ADATA, "convert", *paths_of("atlas.h5ad"), "--quiet", "-o"])]
    path = generated(name, script("make_shapes.py", Path(name).stem.removesuffix("-gzip")))
    return [path] if path.suffix else sorted(path.iterdir())


def files_of(job: Job) -> tuple[list[Path], Path | None]:
    inputs = [path for name in job.inputs for path in paths_of(name)]
    return inputs, None if job.suffix is None else DATA / f"out-shape{job.suffix}"


def command_of(job: Job) -> tuple[list[str | Path], Path | None]:
    inputs, output = files_of(job)
    words: list[str | Path] = [ADATA, job.command, *inputs]
    if job.command == "export":
        form = {".csv": "dataframe", ".mtx": "sparse", ".npy": "array"}[str(job.suffix)]
        words[2:3] = [form, inputs[0], "X" if job.options or form != "dataframe" else "obs"]
    for name, value in job.options.items():
        text = value if isinstance(value, str) else ",".join(value)
        words += [f"--{name.replace('_', '-')}", text]
    return [*words, "-o", output] if output else words, output


def by_program(job: Job) -> Cost:
    command, output = command_of(job)
    return measure([*command, "--quiet"], output, runs=3)


def in_python(side: str, job: Job, inputs: list[Path], output: Path | None) -> tuple[Cost, float]:
    """The cost of a process that makes the call once, and the seconds of the call alone."""
    timing = DATA / "seconds"
    call = json.dumps([job.command, list(map(str, inputs)), output and str(output), job.options])
    if output:
        remove(output)
    os.sync()
    started = time.time()
    cost = run_once(script("shape_calls.py", side, call, timing), None)
    seconds, ended, peak_mb = json.loads(timing.read_text())
    return Cost(ended - started, cost.cpu, peak_mb, size_mb(output) if output else 0), seconds


def row_of(job: Job) -> str:
    inputs, output = files_of(job)
    if not job.has_peer:
        ours = by_program(job)
        return f"| {job.title} | | {ours.wall:.3g} | | | {ours.peak_mb:,.0f} | |"
    peer, peer_call = in_python("anndata", job, inputs, output)
    package = ""
    if job.command != "export":
        ours, call = in_python("adatakit", job, inputs, output)
        package = f"{peer_call / call:.1f}x"
    if job.command == "read":
        return f"| {job.title} | {peer_call:.3g} | {call:.3g} | | {package} | | |"
    ours = by_program(job)
    sizes = f"{ours.output_mb:,.1f} ({peer.output_mb:,.1f})" if output else ""
    return (
        f"| {job.title} | {peer.wall:.3g} | {ours.wall:.3g} | {peer.wall / ours.wall:.1f}x "
        f"| {package} | {ours.peak_mb:,.0f} ({peer.peak_mb:,.0f}) | {sizes} |"
    )


def shapes(words: list[str] | None = None) -> None:
    print("\n| Job | anndata s | adata s | Program | Python | Peak MB | Output MB |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    for job in JOBS:
        if not words or any(word in job.title for word in words):
            print(row_of(job), flush=True)


if __name__ == "__main__":
    shapes(sys.argv[1:])
