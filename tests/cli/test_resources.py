"""Every command stays within --memory, and does with the threads that it can get."""

import random
import resource
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from datasets import small
from support import peak_megabytes, run

# A sanitizer's own memory would count.
pytestmark = pytest.mark.release

CELLS, GENES = 8000, 6000
BUDGET = 16
# The overhead that docs/limits.md states, for two threads and chunks of up to 2 MB.
ALLOWED = BUDGET + 45 + 2 * 4 * 2

DENSE_STORAGE = {
    "contiguous": {},
    "rows": {"chunks": (8, GENES), "compression": "lzf"},
    "columns": {"chunks": (CELLS, 8), "compression": "lzf"},
    "tiles": {"chunks": (700, 500), "compression": "lzf"},
}
LAYOUTS = [*DENSE_STORAGE, "csr", "csc", "csr.zarr", "loom"]


def names(prefix, positions):
    return pd.Index([f"{prefix}{i}" for i in positions], dtype=object)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """X takes 192 MB if it is dense, and 96 MB if it is sparse."""
    folder = tmp_path_factory.mktemp("resources")
    rng = np.random.default_rng(0)
    x = np.tile((rng.random((CELLS // 8, GENES)) < 0.25).astype("f4"), (8, 1))

    def table(prefix, length):
        columns = {"draw": rng.random(length), "group": rng.choice(list("abcde"), length)}
        return pd.DataFrame(columns, index=names(prefix, range(length)))

    obs, var = table("c", CELLS), table("g", GENES)
    paths = {layout: folder / (layout if "." in layout else f"{layout}.h5ad") for layout in LAYOUTS}
    paths["loom"] = folder / "x.loom"
    for layout, storage in DENSE_STORAGE.items():
        anndata.AnnData(obs=obs, var=var).write_h5ad(paths[layout])
        with h5py.File(paths[layout], "r+") as file:
            file.pop("X", None)
            marks = {"encoding-type": "array", "encoding-version": "0.2.0"}
            file.create_dataset("X", data=x, **storage).attrs.update(marks)
    anndata.AnnData(scipy.sparse.csr_matrix(x), obs, var).write_h5ad(paths["csr"])
    run("convert", paths["csr"], "--layout", "csc", "-o", paths["csc"])
    for layout in ("csr.zarr", "loom"):
        run("convert", paths["csr"], "-o", paths[layout])
    paths["layered"] = shutil.copy(paths["loom"], folder / "layered.loom")
    with h5py.File(paths["layered"], "r+") as file:
        file["layers/spliced"] = file["matrix"]
    return paths


def shuffled_part(rng, cells, genes):
    """A file with some of the cells and genes, in another order."""
    obs = pd.DataFrame(index=names("c", rng.sample(range(CELLS), cells)))
    var = pd.DataFrame(index=names("g", rng.sample(range(GENES), genes)))
    ones = scipy.sparse.eye(cells, genes, dtype="f4", format="csr")
    anndata.AnnData(ones, obs, var).write_h5ad("part.h5ad")
    return "part.h5ad"


def any_output(rng):
    name = rng.choice(["out.h5ad", "out.h5ad", "out.zarr", "out.loom"])
    layout = rng.choice([None, None, "csr", "csc", "dense"])
    return ["-o", name, *(["--layout", layout] if layout and name != "out.loom" else [])]


def any_query(rng):
    return f"draw < {rng.choice([0.002, 0.1, 0.9, 1])}"


def convert(rng, source, inputs):
    return ["convert", source, *any_output(rng)]


def subset(rng, source, inputs):
    queries = ["--obs-query", any_query(rng), "--var-query", any_query(rng)]
    return ["subset", source, *queries, *any_output(rng)[:2]]


def split(rng, source, inputs):
    return ["split", source, "--by", "group", "--axis", rng.choice(["obs", "var"]), "-o", "parts"]


def concat(rng, source, inputs):
    few = rng.choice([5, 300, 5000])
    axis, sizes = rng.choice([("obs", (20, few)), ("var", (few, 20))])
    files = rng.sample([source, shuffled_part(rng, *sizes)], 2)
    join = rng.choice(["inner", "outer"])
    return ["concat", *files, "--axis", axis, "--join", join, *any_output(rng)]


def attach(rng, source, inputs):
    analysed = shuffled_part(rng, rng.choice([50, 7000]), rng.choice([50, 5000]))
    return ["attach", analysed, inputs["layered"], *any_output(rng)[:2]]


def export(rng, source, inputs):
    genes = ",".join(names("g", rng.sample(range(GENES), rng.choice([1, 10, 200]))))
    form, *flags = rng.choice([["dataframe", "-c", genes], ["array"], ["sparse"]])
    return ["export", form, source, "X", *flags, "-o", "exported"]


def diff(rng, source, inputs):
    return ["diff", source, inputs[rng.choice(LAYOUTS)]]


def validate(rng, source, inputs):
    return ["validate", source]


COMMANDS = [convert, subset, split, concat, attach, export, diff, validate, subset, concat, export]


@pytest.mark.sweep(33)
@pytest.mark.parametrize("seed", range(330))
def test_any_command_on_any_layout_stays_within_the_budget(inputs, seed):
    rng = random.Random(seed)
    source = inputs[rng.choice(LAYOUTS)]
    command = COMMANDS[seed % len(COMMANDS)](rng, source, inputs)
    assert peak_megabytes(*command, "--memory", f"{BUDGET}M", "--threads", 2) < ALLOWED, command
    shutil.rmtree(Path.cwd())  # Together, the outputs would take gigabytes.


@pytest.mark.parametrize(
    "command",
    [
        "convert in.h5ad -o out.h5ad",
        "convert in.h5ad -o out.zarr",
        "convert in.h5ad -o out.loom",
        pytest.param("convert in.loom -o out.h5ad", marks=pytest.mark.newest),
        "split in.h5ad --by group -o parts",
        "export dataframe in.h5ad obs -o out.csv",
        "diff in.h5ad in.h5ad",
    ],
)
def test_long_text_stays_within_the_budget(command):
    reads = np.array([f"{i:05}" * 2000 for i in range(15_000)], object)
    obs = pd.DataFrame({"read": reads, "group": np.arange(len(reads)) % 3})
    obs.index = names("c", range(len(obs)))
    anndata.AnnData(np.ones((len(obs), 1), "f4"), obs).write_h5ad("in.h5ad", compression="gzip")
    if "in.loom" in command:
        data = anndata.read_h5ad("in.h5ad")
        data.obs["read"] = data.obs["read"].astype("string")
        data.write_h5ad("in.h5ad", convert_strings_to_categoricals=False)
        run("convert", "in.h5ad", "-o", "in.loom")
    assert peak_megabytes(*command.split(), "--memory", f"{BUDGET}M", "--threads", 2) < ALLOWED
    shutil.rmtree(Path.cwd())


def test_a_larger_budget_does_show(inputs):
    command = ["convert", inputs["csr"], "--layout", "csc", "-o", "out.h5ad"]
    assert peak_megabytes(*command, "--memory", "1G", "--threads", 2) > ALLOWED


@pytest.mark.parametrize("room_for_stacks", [0, 3])
def test_threads_that_cannot_start_are_done_without(room_for_stacks):
    def limit():
        stack = 4 << 30
        resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
        resource.setrlimit(resource.RLIMIT_AS, (room_for_stacks * stack + (2 << 30),) * 2)

    small().write_h5ad("in.h5ad")
    run("convert", "in.h5ad", "-o", "few.h5ad", "--threads", 64, preexec_fn=limit)
    run("convert", "in.h5ad", "-o", "one.h5ad", "--threads", 1)
    assert Path("few.h5ad").read_bytes() == Path("one.h5ad").read_bytes()
