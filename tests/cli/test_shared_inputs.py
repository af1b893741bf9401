"""Inputs that another program has open, changes during a run, or wrote with a newer HDF5."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pandas as pd
import pytest
import scipy.io

from datasets import save, small
from reads import simulate
from support import ADATA, convert, refusal, run

PRELOAD = {**os.environ, "LD_PRELOAD": str(ADATA.parent / "tests/libfaults.so")}


def run_with_a_pause(command, meanwhile):
    """Stops adata as it begins its first output, at a call that a rehearsal finds."""
    shutil.copytree(".", "rehearsal")
    run(*command.split(), cwd="rehearsal", env=PRELOAD | {"ADATA_FAULT_LOG": "calls"})
    calls = Path("rehearsal/calls").read_text().splitlines()
    number = next(i for i, call in enumerate(calls, 1) if call.endswith(".adata-tmp"))
    environment = PRELOAD | {"ADATA_FAULT": f"{int(signal.SIGSTOP)}:{number}"}
    with subprocess.Popen(
        [ADATA, *command.split()], env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        meanwhile()
        process.send_signal(signal.SIGCONT)
        said = process.communicate(timeout=100)[1]
    return process.returncode, said


def rewrite(path):
    """In place, at the same size and with its time put back."""
    before = os.stat(path)
    with open(path, "r+b") as file:
        file.write(Path(path).read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "nothing": lambda: Path("unrelated.txt").write_text(""),
    "chunk removed": lambda: os.remove("in.zarr/X/data/0"),
    "chunk rewritten": lambda: rewrite("in.zarr/X/data/0"),
    "store removed": lambda: shutil.rmtree("in.zarr"),
    "store saved again": lambda: convert("in.h5ad", "in.zarr", "--zarr-format", 2),
}


@pytest.fixture
def _inputs():
    save(small(obs={"k": pd.Categorical(list("abab"))}))
    convert("in.h5ad", "in.zarr", "--zarr-format", 2)


@pytest.mark.release
@pytest.mark.usefixtures("_inputs")
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    "command",
    [
        "convert in.zarr -o out.h5ad",
        "concat in.h5ad in.zarr -o out.zarr",
        "split in.zarr --by k -o out",
        "export sparse in.zarr X -o out.mtx",
    ],
)
def test_a_store_that_changes_fails_the_run(command, change):
    status, said = run_with_a_pause(command, CHANGES[change])
    assert status == (change != "nothing"), said
    if status:
        assert said.startswith("Error: in.zarr: was changed or removed while it was being read")
        assert not list(Path().glob("out*"))


@pytest.mark.release
@pytest.mark.usefixtures("_inputs")
@pytest.mark.parametrize(
    "command, changed",
    [
        ("convert in.h5ad -o out.loom", "in.h5ad"),
        ("convert in.zip -o out.h5ad", "in.zip"),
        ("convert in.mtx -o out.h5ad", "in.mtx"),
        ("subset in.h5ad --obs cells.txt --inplace", "cells.txt"),
        ("smf raw sim.bam --fasta sim.fa --modality direct -o out.h5ad", "sim.bam"),
    ],
)
def test_so_does_a_file(command, changed):
    convert("in.h5ad", "in.zip")
    scipy.io.mmwrite("in.mtx", small().X.T)
    Path("cells.txt").write_text("c0\n")
    Path("barcodes.tsv").write_text("a\nb\nc\nd\n")
    Path("features.tsv").write_text("x\ny\nz\n")
    simulate("direct", reads=4, length=450)
    original = Path("in.h5ad").read_bytes()
    status, said = run_with_a_pause(command, lambda: rewrite(changed))
    assert status == 1
    assert f"{changed}: was changed" in said
    assert not list(Path().glob("out*"))
    assert Path("in.h5ad").read_bytes() == original


@pytest.mark.release
@pytest.mark.parametrize("error_number", [37, 38, 95, 524])
def test_a_file_system_without_locks(error_number):
    environment = PRELOAD | {"ADATA_NO_LOCKS": str(error_number)}
    run("convert", save(small()), "-o", "out.loom", env=environment)
    run("diff", "in.h5ad", "out.loom", env=environment)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_a_file_that_is_open_in_a_writer(libver):
    with h5py.File("in.loom", "w", libver=libver) as file:
        file["matrix"] = [[1.0]]
        file.flush()
        assert "open for writing" in refusal("convert", "in.loom", "-o", "out.h5ad")


def test_a_file_whose_writer_was_killed():
    script = "f = h5py.File('in.loom', 'w', libver='latest'); f['matrix'] = [[1]]; f.flush()"
    subprocess.run([sys.executable, "-c", f"import h5py, os; {script}; os._exit(0)"], check=True)
    said = refusal("convert", "in.loom", "-o", "out.h5ad")
    assert "h5clear" in said
    assert "damaged" not in said


@pytest.mark.parametrize("part", ["superblock", "layout"])
def test_a_file_from_a_newer_hdf5(part):
    with h5py.File("in.loom", "w") as file:
        address = file.create_dataset("matrix", data=[[1.0]]).id.get_offset()
    content = bytearray(Path("in.loom").read_bytes())
    # The layout message of a contiguous dataset is its version, its class and its address.
    content[
        8 if part == "superblock" else content.index(b"\3\1" + address.to_bytes(8, "little"))
    ] = 9
    Path("in.loom").write_bytes(content)
    said = refusal("convert", "in.loom", "-o", "out.h5ad")
    assert "needs a newer HDF5" in said
    assert "damaged" not in said
