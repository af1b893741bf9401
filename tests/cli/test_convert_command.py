"""How `adata convert` behaves as a process: arguments, messages, staging and signals."""

import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest

from looms import counts, graph, write_loom
from support import ADATA, assert_same, convert, converted, read, refusal, run

CONVERT = ("convert", "in.loom", "-o", "out.h5ad")


@pytest.fixture(autouse=True)
def _input(_in_own_folder):
    write_loom(counts(300, 200), chunks=(64, 64), compression="gzip")


@pytest.fixture
def slow_run():
    """A conversion that has begun to write over an old file, and has hours to go."""
    with h5py.File("slow.loom", "w") as loom:
        loom.create_dataset("matrix", (10**6, 10**6), "f4", chunks=(64, 64))
    Path("out.h5ad").write_text("old")
    command = [ADATA, "convert", "slow.loom", "-o", "out.h5ad", "--overwrite"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path().glob("*.adata-tmp/*")):
            time.sleep(0.01)
        yield process
        process.kill()


def test_summary_goes_to_standard_error():
    result = run(*CONVERT)
    assert result.stdout == ""
    for expected in ("loom, 200 cells x 300 genes", "matrix", "col_attrs/CellID", "row_attrs/Gene"):
        assert expected in result.stderr
    assert "\x1b" not in result.stderr
    assert sorted(os.listdir()) == ["in.loom", "out.h5ad"]


def test_quiet_prints_only_losses_and_warnings():
    assert run(*CONVERT, "--quiet").stderr == ""
    write_loom(members=graph("col_graphs/\x1b[2J", [9], [9], [1.0]))
    lines = run(*CONVERT, "--quiet", "--overwrite").stderr.splitlines()
    assert len(lines) == 1
    assert lines[0].startswith("Left out: col_graphs/\\x1b[2J")


def test_dry_run_reports_the_same_and_writes_nothing():
    planned = convert("in.loom", "out.h5ad", "--dry-run")
    assert os.listdir() == ["in.loom"]
    assert planned | {"dry_run": False} == convert("in.loom", "out.h5ad")


def test_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    subprocess.run([ADATA, *CONVERT], stderr=theirs, check=True)
    assert "ETA" in os.read(ours, 10_000).decode()


@pytest.mark.parametrize(
    "flags, compression, shuffle",
    [
        ((), "gzip", True),
        (("--compression", "LZF"), "lzf", True),
        (("--compression", "none"), None, False),
    ],
)
def test_compression(flags, compression, shuffle):
    assert_same(converted("in.loom", *flags)[0].X, counts(300, 200).T)
    with h5py.File("out.h5ad") as output:
        assert (output["X/data"].compression, output["X/data"].shuffle) == (compression, shuffle)


@pytest.mark.parametrize("layout", [(), ("--dense",)])
def test_threads_and_memory_change_no_byte(layout):
    layers = {f"layers/{name}": counts(3000, 900, "u2") for name in ("spliced", "other")}
    write_loom(counts(3000, 900), layers, chunks=(64, 64), compression="gzip")
    outputs = set()
    for flags in [("--threads", 1), ("--threads", 5), ("--memory", "1M")]:
        convert("in.loom", "out.h5ad", *layout, *flags)
        outputs.add(Path("out.h5ad").read_bytes())
    assert len(outputs) == 1


def test_formats_by_content_extension_and_flag():
    os.rename("in.loom", "misnamed.h5ad")
    assert convert("misnamed.h5ad", "OUT.H5AD")["input_format"] == "loom"
    assert convert("misnamed.h5ad", "out.bin", "--to", "h5ad")["output_format"] == "h5ad"


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("transmute",),
        ("convert", "in.loom"),
        ("convert", "absent.loom", "-o", "out.h5ad"),
        ("convert", "in.loom", "-o", "out.txt"),
        (*CONVERT, "--unheard-of"),
        (*CONVERT, "--threads", "0"),
        (*CONVERT, "--memory", "500"),
        (*CONVERT, "--memory", "lots"),
        (*CONVERT, "--compression", "zip"),
        (*CONVERT, "--var-names", "gene_ids", "--var-names-attr", "Gene"),
    ],
)
def test_usage_errors(arguments):
    assert refusal(*arguments, status=2)


@pytest.mark.parametrize("keep", [0, 5, 100, 3000, -1])
def test_truncated_input_gets_one_error(keep):
    Path("in.loom").write_bytes(Path("in.loom").read_bytes()[:keep])
    assert "in.loom" in refusal(*CONVERT)


def test_existing_output_needs_overwrite_and_keeps_its_permissions():
    Path("out.h5ad").write_text("old")
    os.chmod("out.h5ad", 0o640)
    assert "--overwrite" in refusal(*CONVERT)
    assert Path("out.h5ad").read_text() == "old"
    run(*CONVERT, "--overwrite")
    assert read("out.h5ad").shape == (200, 300)
    assert os.stat("out.h5ad").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_output_is_never_the_input(link):
    link("in.loom", "out.h5ad")
    assert "would change the input" in refusal(*CONVERT, "--overwrite")


def test_output_needs_a_folder_and_may_not_be_one():
    assert "folder does not exist" in refusal("convert", "in.loom", "-o", "absent/out.h5ad")
    os.mkdir("out.h5ad")
    assert "not a regular file" in refusal(*CONVERT, "--overwrite")


def test_running_out_of_room_at_any_point_leaves_the_old_file():
    run(*CONVERT)
    size = os.path.getsize("out.h5ad")
    Path("out.h5ad").write_text("old")
    for room in [*range(0, size, size // 40), size - 1]:

        def limit(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        # HDF5 leaks what it fails to close.
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
        error = refusal(*CONVERT, "--overwrite", preexec_fn=limit, env=environment)
        assert "out.h5ad" in error
        assert "cannot write: File too large" in error
        assert Path("out.h5ad").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_nothing_new(slow_run, number):
    slow_run.send_signal(number)
    assert slow_run.wait(60) == 128 + number
    assert sorted(os.listdir()) == ["in.loom", "out.h5ad", "slow.loom"]
    assert Path("out.h5ad").read_text() == "old"


def test_second_writer_is_refused_until_the_first_is_killed(slow_run):
    assert "another adata process" in refusal(*CONVERT, "--overwrite")
    slow_run.kill()
    slow_run.wait()
    assert Path("out.h5ad").read_text() == "old"
    run(*CONVERT, "--overwrite")
    assert sorted(os.listdir()) == ["in.loom", "out.h5ad", "slow.loom"]
