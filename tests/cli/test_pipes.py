"""Lists, tables and alignments that come through a pipe or gzipped, against the plain file."""

import gzip
import hashlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import anndata
import numpy as np
import pytest

from reads import simulate
from support import ADATA, assert_same, read, refusal, run

# Each gives {file} to the {command}, whose own {} is where the input's name goes.
WAYS = {
    "dash": ("cat {file} | {command}", "-"),
    "redirected": ("{command} < {file}", "-"),
    "stdin": ("cat {file} | {command}", "/dev/stdin"),
    "substitution": ("{command}", "<(cat {file})"),
    "named": ("mkfifo fifo; (sleep 0.2; cat {file} > fifo) & {command}", "fifo"),
    "gzipped": ("gzip -k {file}; {command}", "{file}.gz"),
    "gzipped pipe": ("gzip -c {file} | {command}", "-"),
}
RAW = "smf raw --modality direct"


def shell(script, status=0):
    result = subprocess.run(
        ["bash", "-c", f'adata() {{ "{ADATA}" "$@"; }}; {script}'],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == status, result.stderr
    assert not list(Path().rglob(".adata-*"))
    return result


def through(way, file, command):
    script, name = WAYS[way]
    return shell(
        script.format(file=file, command="adata " + command.format(name.format(file=file)))
    )


def assert_same_reads(path, expected="plain.h5ad"):
    found, expected = read(path), read(expected)
    assert_same(found.X, expected.X)
    assert found.obs.equals(expected.obs)


def recorded_inputs(path):
    return json.loads(run("history", path, "--json").stdout)["history"][-1]["inputs"]


@pytest.fixture
def cells():
    anndata.AnnData(np.arange(12, dtype="f4").reshape(4, 3)).write_h5ad("in.h5ad")


@pytest.fixture
def alignments():
    simulate("direct", reads=40, length=900)
    shell("samtools view -h sim.bam > sim.sam")
    contig = Path("sim.fa").read_text().split()[0][1:]
    Path("loci.bed").write_text(f"{contig}\t100\t800\n")


@pytest.mark.parametrize("way", WAYS)
def test_names(way, cells):
    Path("names.txt").write_text("\ufeff2\r\n0\r\n")
    through(way, "names.txt", "subset in.h5ad --obs {} --var <(echo 1) -o out.h5ad")
    assert read("out.h5ad").X.tolist() == [[1], [7]]


@pytest.mark.parametrize(
    "source, cause",
    [
        ("true", "is empty"),
        ("yes", "limit of 64 MiB"),
        ("yes | head -c 70M | gzip -1", "limit of 64 MiB"),
    ],
)
def test_a_bad_list_is_blamed(source, cause, cells):
    said = shell(f"{source} | adata subset in.h5ad --obs - -o out.h5ad", status=1).stderr
    assert said.startswith("Error: -: ")
    assert cause in said


@pytest.mark.parametrize("name", ["-", "<(cat in.h5ad)"])
def test_a_dataset_from_a_pipe_is_refused(name, cells):
    assert "is a pipe" in shell(f"adata convert {name} -o out.h5ad", status=1).stderr


def test_a_gzipped_list_that_is_cut_short(cells):
    Path("names.gz").write_bytes(gzip.compress(b"0\n1\n")[:-5])
    assert "cut short" in refusal("subset", "in.h5ad", "--obs", "names.gz", "-o", "out.h5ad")


def test_waiting_for_a_writer_can_be_interrupted(cells):
    os.mkfifo("fifo")
    command = [ADATA, "subset", "in.h5ad", "--obs", "fifo", "-o", "out.h5ad"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(Path().glob(".adata-scratch-*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 128 + signal.SIGINT
    assert sorted(os.listdir()) == ["fifo", "in.h5ad"]


@pytest.mark.parametrize(
    "command, changed, piped",
    [
        ("subset in --obs fifo", "in/matrix.mtx", "in/barcodes.tsv"),
        ("subset in --obs fifo", "in/features.tsv", "in/barcodes.tsv"),
        (RAW + " sim.sam --fasta fifo", "sim.sam", "sim.fa"),
    ],
)
def test_an_input_that_changes_while_a_pipe_is_awaited(command, changed, piped, alignments):
    os.mkdir("in")
    Path("in/matrix.mtx").write_text("%%MatrixMarket matrix array integer general\n1 1\n5\n")
    for name in ("barcodes", "features"):
        Path(f"in/{name}.tsv").write_text("a\n")
    writer = f"(exec > fifo; echo >> {changed}; cat {piped})"
    said = shell(f"mkfifo fifo; {writer} & adata {command} -o out.h5ad", status=1).stderr
    assert f"{changed}: was changed" in said
    assert not Path("out.h5ad").exists()


@pytest.mark.footprinting
@pytest.mark.parametrize("way", WAYS)
def test_regions(way, alignments):
    command = RAW + " sim.bam --fasta sim.fa --regions {} -o "
    shell("adata " + command.format("loci.bed") + "plain.h5ad")
    through(way, "loci.bed", command + "out.h5ad")
    assert_same_reads("out.h5ad")
    assert read("out.h5ad").n_vars == 700


@pytest.mark.footprinting
@pytest.mark.parametrize("file", ["sim.sam", "sim.bam"])
@pytest.mark.parametrize("way", [way for way in WAYS if "gzipped" not in way])
def test_alignments(way, file, alignments):
    command = RAW + " {} --fasta sim.fa --regions loci.bed -o "
    shell("adata " + command.format(file) + "plain.h5ad")
    through(way, file, command + "out.h5ad")
    assert_same_reads("out.h5ad")
    record, content = recorded_inputs("out.h5ad")[0], Path(file).read_bytes()
    assert (record["type"], record["size"]) == ("pipe", len(content))
    assert record["hash"] == hashlib.sha256(content).hexdigest()


@pytest.mark.footprinting
@pytest.mark.parametrize(
    "source, cause", [("true", "is empty"), ("head -c -28 sim.bam", "is cut short")]
)
def test_a_writer_that_failed(source, cause, alignments):
    said = shell(f"{source} | adata {RAW} - -o out.h5ad", status=1).stderr
    assert said.startswith(f"Error: /dev/stdin: {cause}")


@pytest.mark.footprinting
def test_a_run_from_pipes_alone(alignments):
    def script(reads):
        return (
            f"{reads} | adata smf run - --fasta <(cat sim.fa) --regions <(gzip -c loci.bed)"
            " --sample-sheet <(printf 'Barcode,Sample\\nbarcode01,liver\\n')"
            " --config <(printf 'variable,value\\nsmf_modality,direct\\n') -o out --json"
        )

    def statuses(reads, flags=""):
        return {step["status"] for step in json.loads(shell(script(reads) + flags).stdout)["steps"]}

    assert statuses("cat sim.bam") == {"made"}
    assert "liver" in set(read("out/hmm.h5ad").obs["Sample"])
    assert all(record["size"] > 0 for record in recorded_inputs("out/raw.h5ad"))
    assert statuses("cat sim.bam") == {"reused"}
    fewer = "head -n -1 sim.sam"
    assert "other alignments" in shell(script(fewer), status=1).stderr
    assert statuses(fewer, " --overwrite") == {"made"}
    assert read("out/raw.h5ad").n_obs == 39
