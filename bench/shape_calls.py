"""Runs one job of shapes.py with anndata or with adatakit, and writes down what it cost.

That is the median seconds of a call, and the clock and the peak megabytes after the first call.

usage: shape_calls.py anndata|adatakit JOB_AS_JSON TIMING_FILE
"""

import json
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

from measure import remove
from peers import attach, create_loom


def read(path: str) -> anndata.AnnData:
    if path.endswith(".loom"):
        return anndata.io.read_loom(path)
    return anndata.read_zarr(path) if path.endswith(".zarr") else anndata.read_h5ad(path)


def write(data: anndata.AnnData, path: str) -> None:
    if path.endswith(".loom"):
        create_loom(data, path)
    elif path.endswith(".zarr"):
        data.write_zarr(path)
    else:
        data.write_h5ad(path, compression="gzip")


def with_anndata(command: str, inputs: list[str], output: str, options: dict[str, Any]) -> object:
    if command == "attach":
        attach(inputs[0], inputs[1], inputs[2], output)
        return None
    objects = [read(path) for path in inputs]
    data = objects[0]
    if output and output.endswith(".mtx"):
        scipy.io.mmwrite(output, data.X)
    elif output and output.endswith(".npy"):
        np.save(output, data.X)
    elif command == "export":
        (data[:, options["columns"]].to_df() if options else data.obs).to_csv(output)
    elif command == "subset":
        cells = data.obs.eval(options["obs_query"]) if "obs_query" in options else slice(None)
        genes = data.var.eval(options["var_query"]) if "var_query" in options else slice(None)
        write(data[cells, genes].copy(), output)
    elif command == "concat":
        write(anndata.concat(objects, **options), output)
    elif command == "split":
        Path(output).mkdir()
        for label, rows in data.obs.groupby(options["by"], observed=True).indices.items():
            write(data[rows].copy(), f"{output}/{label}.h5ad")
    elif command == "convert":
        if "layout" in options:
            data.X = scipy.sparse.csr_matrix(data.X)
        write(data, output)
    elif command == "diff":
        pd.testing.assert_frame_equal(data.obs, objects[1].obs)
        assert (data.X != objects[1].X).nnz == 0
    return objects


def with_adatakit(command: str, inputs: list[str], output: str, options: dict[str, Any]) -> object:
    function = getattr(sys.modules["adatakit"], command)
    listed: dict[str, list[Any]] = {"concat": [inputs], "attach": [inputs[0], inputs[1:]]}
    sources = listed.get(command, inputs)
    return function(*sources, *([output] if output else []), **options)


def seconds_of(call: Callable[..., object], job: list[Any]) -> float:
    if job[2]:
        remove(Path(job[2]))
    started = time.perf_counter()
    result = call(*job)
    seconds = time.perf_counter() - started
    del result
    return seconds


def main(side: str, job: str, timing: str) -> None:
    warnings.simplefilter("ignore")
    __import__(side)
    call = with_anndata if side == "anndata" else with_adatakit
    first = seconds_of(call, json.loads(job))
    so_far = time.time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    # All but the slowest calls are repeated, as a first call also pays for imports and fresh pages.
    again = [seconds_of(call, json.loads(job)) for _ in range(2 * (first < 5) + 2 * (first < 0.1))]
    Path(timing).write_text(json.dumps([statistics.median([first, *again]), *so_far]))


if __name__ == "__main__":
    main(*sys.argv[1:])
