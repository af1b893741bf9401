"""The supervising parent, and the references that htslib must not fetch."""

import http.server
import json
import os
import resource
import signal
import subprocess
import threading
import time
from pathlib import Path

import h5py
import pytest

from datasets import save, small
from reads import simulate
from support import ADATA, refusal, run

pytestmark = pytest.mark.release


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def working():
    """The parent and the child of a conversion that has hours to go."""
    with h5py.File("slow.loom", "w") as loom:
        loom.create_dataset("matrix", (10**6, 10**6), "f4", chunks=(64, 64))

    def as_a_shell_starts_it():
        no_core()
        os.setpgid(0, 0)

    command = [ADATA, "convert", "slow.loom", "-o", "out.h5ad"]
    with subprocess.Popen(command, preexec_fn=as_a_shell_starts_it) as parent:
        try:
            wait_until(lambda: list(Path().glob("*.adata-tmp/*")))
            yield parent, int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text())
        finally:
            parent.kill()


@pytest.mark.sweep(3)  # Leaves out the last case: a loop, which adata ends only after 30 s.
@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL, 0])
def test_a_crash_or_loop_of_hdf5_is_an_error_but_a_kill_is_not(number):
    settings = {"LD_PRELOAD": str(ADATA.parent / "tests/libfaults.so")}
    settings = os.environ | settings | {"ADATA_HDF5_CRASH": str(int(number))}
    command = ["convert", save(small()), "-o", "out.h5ad"]
    if number == signal.SIGKILL:
        assert subprocess.run([ADATA, *command], env=settings).returncode == -number
    else:
        assert "in.h5ad: is damaged in a way" in refusal(*command, env=settings)
    if number == signal.SIGSEGV:
        failure = json.loads(run(*command, "--json", env=settings, status=1).stdout)
        assert (failure["code"], failure["file"]) == ("damaged", "in.h5ad")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGQUIT])
def test_the_parent_cleans_up_and_dies_as_the_child_did(working, number):
    parent, child = working
    os.kill(child, number)
    assert parent.wait(60) == -number
    assert os.listdir() == ["slow.loom"]


def test_the_child_dies_with_its_parent(working):
    parent, child = working
    parent.kill()
    wait_until(lambda: state_of(child) == "Z")


@pytest.mark.parametrize("whom", ["group", "parent", "child"])
def test_stopping_and_continuing(working, whom):
    parent, child = working
    pid = {"group": -parent.pid, "parent": parent.pid, "child": child}[whom]
    os.kill(pid, signal.SIGTSTP)
    assert os.WSTOPSIG(os.waitpid(parent.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
    assert state_of(child) == "T"
    os.kill(pid, signal.SIGCONT)
    wait_until(lambda: "T" not in (state_of(child), state_of(parent.pid)))
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.wait(60) == 128 + signal.SIGINT


@pytest.mark.footprinting
def test_no_reference_is_fetched():
    requests = []

    class Mock(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    simulate("direct", 5)
    with http.server.HTTPServer(("127.0.0.1", 0), Mock) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = os.environ | {"REF_PATH": f"{url}/%s", "REF_CACHE": "cache/%s", "no_proxy": "*"}
        script = f"""samtools view -C -T sim.fa -o local.cram sim.bam
            samtools view -H local.cram | sed 's,UR:[^\t]*,UR:{url}/ref.fa,' > header
            samtools reheader header local.cram > in.cram"""
        subprocess.run(["sh", "-ec", script], env=settings, check=True)
        Path("other.fa").write_text(">other\nACGT\n")
        command = ["smf", "raw", "in.cram", "--modality", "direct", "-o", "out.h5ad"]
        for fasta in ([], ["--fasta", "other.fa"]):
            assert "none is ever downloaded" in refusal(*command, *fasta, env=settings)
        assert requests == []
        subprocess.run(["samtools", "view", "in.cram"], env=settings, capture_output=True)
        assert requests
        server.shutdown()
