"""The library's guide and examples, and what scripts rely on: codes, and the nouns of a summary."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from datasets import save, small
from reads import simulate
from stages import at_stage, record_step
from support import ADATA, ROOT, assert_same, read, run


def test_each_snippet_of_the_guide_is_compiled():
    compiled = " ".join(
        " ".join(path.read_text().split()) for path in (ROOT / "examples/library").glob("*.cpp")
    )
    snippets = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    assert snippets
    assert [code for code in snippets if " ".join(code.split()) not in compiled] == []


@pytest.mark.parametrize("samples", ["AAAB", "ABAA"])
def test_the_tour(samples):
    data = small()
    data.obs["sample"] = pd.Categorical(list(samples))
    save(data, "cells.h5ad")
    result = subprocess.run([ADATA.parent / "tests/tour"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("A: 3 cells\nB: 1 cells\nKeeping cells.loom\n")
    assert ("X differs" in result.stdout) == (samples == "ABAA")
    assert_same(read("both.h5ad").X, data.X[np.argsort(list(samples), kind="stable")])


def test_the_footprinting_example():
    simulate("direct", reads=30, length=700)
    command = [ADATA.parent / "tests/footprints", "sim.bam", "sim.fa", "out"]
    assert subprocess.check_output(command, text=True).split()[-1] == "out/report.html"
    obs = read("out/hmm.h5ad").obs
    assert list(obs["passes_read_qc"]) == list(obs["read_length"] >= 500)


def test_the_manual_lists_every_code():
    header = (ROOT / "include/adata/error.hpp").read_text()
    names = re.findall(r"^  (\w+), +///<", header, re.MULTILINE)
    codes = {re.sub(r"\B([A-Z])", r"_\1", name).lower() for name in names}
    section = (ROOT / "docs/convert.md").read_text().split("## Codes")[1]
    listed = set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE))
    assert listed == codes | {"interrupted", "out_of_memory"}


@pytest.mark.parametrize(
    ("command", "status", "code", "file", "element"),
    [
        ("convert in.h5ad -o in.loom", 1, "exists", "in.loom", ""),
        ("subset in.h5ad -q nothing==1 -o out.h5ad", 1, "missing", "in.h5ad", "obs"),
        ("view in.loom", 1, "wrong_format", "in.loom", ""),
        ("concat in.h5ad --keys a -o out.h5ad", 2, "usage", "", ""),
        ("diff in.h5ad", 2, "usage", "", ""),
    ],
)
def test_a_failure_as_json(tmp_path, command, status, code, file, element):
    save(small())
    (tmp_path / "in.loom").write_text("no loom")
    plain = run(*command.split(), status=status)
    result = run(*command.split(), "--json", status=status)
    assert (plain.stdout, plain.stderr) == ("", result.stderr)
    message = result.stderr.removeprefix("Error: ").rstrip("\n")
    expected = {"code": code, "file": file, "element": element, "message": message}
    assert json.loads(result.stdout) == expected


@pytest.mark.parametrize(
    "command",
    [
        "convert raw.h5ad -o out.zarr",
        "concat raw.h5ad raw.h5ad -o out.h5ad",
        "subset raw.h5ad --obs-query read_length>-1 -o out.h5ad",
        "split raw.h5ad --by Barcode -o parts",
        "view raw.h5ad",
    ],
)
def test_footprinting_has_reads_and_positions(command):
    record_step(save(at_stage("raw")), "raw.h5ad", "load", "stage", "smf_modality", "direct")
    result = run(*command.split())
    assert " reads x 3 positions" in result.stdout + result.stderr
    assert not re.search(r"\d (cell|gene)", result.stdout + result.stderr)
