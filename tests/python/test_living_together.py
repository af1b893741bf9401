"""The package beside signals, threads, forks, terminals, notebooks and other libraries."""

import os
import pty
import re
import subprocess
import sys

import pytest

import adatakit as ak
from objects import atlas, run_script

# Its thousand layers are one matrix of zeros, so it is small, but takes minutes to read.
ENDLESS = """
import os, signal, threading, time, warnings, zlib, h5py, adatakit as ak
warnings.simplefilter("ignore")
with h5py.File("endless.loom", "w") as loom:
    zeros = loom.create_dataset("matrix", (2**15, 2**14), "f4", chunks=(512, 512), compression=1)
    chunk = zlib.compress(bytes(2**20))
    for place in zeros.iter_chunks():
        zeros.id.write_direct_chunk([part.start for part in place], chunk)
    for i in range(1000):
        loom[f"layers/{i}"] = zeros

def interrupted(call, after=1.0):
    timer = threading.Timer(after, os.kill, [os.getpid(), signal.SIGINT])
    started = time.monotonic()
    timer.start()
    try:
        call()
    except KeyboardInterrupt:
        return time.monotonic() - started - after
    raise AssertionError("it was not interrupted")
"""


@pytest.mark.release
def test_ctrl_c_stops_the_work_and_leaves_nothing():
    script = """
for call in (
    lambda: ak.read("endless.loom"),
    lambda: ak.convert("endless.loom", "out.h5ad"),
    lambda: ak.open("endless.loom").to_memory(),
):
    assert interrupted(call) < 1
    time.sleep(0.5)
    assert threading.active_count() == 1
"""
    assert run_script(ENDLESS + script).stderr == ""
    assert os.listdir() == ["endless.loom"]


@pytest.mark.release
def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    script = ENDLESS + "interrupted(lambda: ak.read('endless.loom'), 2.5)"
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=theirs, check=True)
    subprocess.run([sys.executable, "-c", script], stderr=theirs, check=True)
    assert re.search(r"layers/\d+: +\d+%\|", os.read(ours, 10_000).decode(errors="replace"))


@pytest.mark.newest
@pytest.mark.release
def test_a_notebook_gets_a_widget():
    import nbclient
    import nbformat

    cell = nbformat.v4.new_code_cell(ENDLESS + "interrupted(lambda: ak.read('endless.loom'), 1.5)")
    nbclient.execute(nbformat.v4.new_notebook(cells=[cell]), timeout=60)
    shown = [kind for output in cell.outputs for kind in output.get("data", {})]
    assert "application/vnd.jupyter.widget-view+json" in shown


THREADS = """
import concurrent.futures, numpy as np, anndata, h5py, adatakit as ak
expected = anndata.read_h5ad("in.h5ad")
opened = ak.open("in.h5ad")

def job(i):
    ak.write(expected, f"{i}.h5ad")
    readers = [lambda: ak.read(f"{i}.h5ad"), lambda: anndata.read_h5ad("in.h5ad"), opened.to_memory]
    found = readers[i % 3]()
    return (found.X != expected.X).nnz == 0 and found.obs.equals(expected.obs)
"""


def test_threads_beside_h5py():
    data = atlas()
    data.obs["flag"] = data.obs["number"] > 9
    data.write_h5ad("in.h5ad", compression="lzf")
    run_script(THREADS + "assert all(concurrent.futures.ThreadPoolExecutor(6).map(job, range(60)))")


def test_forks_while_other_threads_work():
    atlas(2000).write_h5ad("in.h5ad", compression="gzip")
    script = """
        import gc, multiprocessing, os, threading, adatakit as ak
        opened = ak.open("in.h5ad", layout="csc", threads=2)
        total = opened.load("X").sum()
        finished = threading.Event()
        def keep_busy():
            while not finished.is_set():
                ak.convert("in.h5ad", "out.loom", overwrite=True)
        def in_child(start):
            found = opened[start::2].load("X").sum()
            gc.collect()
            return found
        thread = threading.Thread(target=keep_busy)
        thread.start()
        try:
            for _ in range(6):
                with multiprocessing.get_context("fork").Pool(2) as pool:
                    assert sum(pool.map(in_child, [0, 1])) == total
            assert opened.load("X").sum() == total
        finally:
            finished.set()
            thread.join()
        assert ak.diff("in.h5ad", "out.loom").differences.keys() <= {"uns/type_colors"}
        if (child := os.fork()) != 0:
            assert os.waitpid(child, 0)[1] == 0
    """
    run_script(script)


@pytest.mark.debian
@pytest.mark.parametrize("order", ["adatakit, h5py, pysam", "pysam, h5py, adatakit"])
def test_beside_h5py_and_pysam_in_either_order(order):
    import reads

    reads.simulate("direct", reads=30)
    script = f"""
        import {order}
        with pysam.AlignmentFile("sim.bam") as bam:
            first = next(bam).query_name
            adatakit.smf.raw("sim.bam", "raw.h5ad", fasta="sim.fa", modality="direct")
            names = {{first, *(read.query_name for read in bam)}}
        with h5py.File("raw.h5ad") as file:
            assert set(adatakit.read("raw.h5ad").obs_names) == names
            assert file["X"].shape[0] == 30
        with adatakit.open("raw.h5ad"), h5py.File("raw.h5ad") as file:
            assert "obs" in file
    """
    assert run_script(script).stderr == ""


def test_objects_alive_at_exit_and_the_version():
    atlas().write_h5ad("in.h5ad")
    script = """
        import adatakit as ak, atexit
        kept = [ak.open("in.h5ad"), ak.read("in.h5ad"), ak.open("in.h5ad").blocks()]
        kept.append(kept)
        atexit.register(lambda: print(ak.__version__, kept[0][:3].to_memory().n_obs))
    """
    result = run_script(script)
    assert (result.stdout, result.stderr) == (f"{ak.__version__} 3\n", "")
