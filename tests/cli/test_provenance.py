"""What the provenance call records, as anndata and `adata history` read it."""

import hashlib
import json
import os
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from datasets import save, small
from stages import at_stage, record_step
from support import convert, findings, read, run


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_a_stage_records_itself():
    data = at_stage("raw")
    del data.uns["smftools"]
    record_step(save(data), "raw.h5ad", "load", "stage", "smf_modality", "direct")
    recorded = read("raw.h5ad").uns["smftools"]
    step = recorded["history"]["000"]
    assert recorded["schema_registry_version"] == "1"
    assert recorded["environment"]["system"] == "Linux"
    assert recorded["schema"]["obs"]["Barcode"] == {"dtype": "category"}
    assert list(recorded["schema"]["layers"]["raw_mods"]["shape"]) == [4, 3]
    assert (step["step"], step["status"], step["params"]) == (
        "load",
        "ok",
        {"smf_modality": "direct"},
    )
    assert step["id"] == hashlib.sha1(f"load-{step['time']}".encode()).hexdigest()
    assert datetime.fromisoformat(step["time"]).tzinfo is not None
    assert step["inputs"]["000"]["hash"] == sha256(Path("in.h5ad").read_bytes())
    assert recorded["provenance"]["inputs"] == step["inputs"]

    sidecar = yaml.safe_load(Path("raw.schema.yaml").read_text())
    assert sidecar["schema_version"] == "runtime-1"
    assert sidecar["stages"]["runtime"]["layers"]["raw_mods"] == {
        "dtype": "float32",
        "created_by": "runtime_snapshot",
        "modified_by": [],
        "notes": "",
        "requires": [],
        "optional_inputs": [],
    }
    assert "stage raw: 0 errors, 0 warnings" in run("validate", "raw.h5ad").stdout
    assert findings("raw.h5ad", "--registry", "raw.schema.yaml") == ({}, {})


def test_large_inputs_are_hashed_by_their_ends():
    with open(save(small()), "ab") as file:
        file.truncate(51 * 2**20)
    record_step("in.h5ad", "out.h5ad", "load", "stage")
    content = Path("in.h5ad").read_bytes()
    recorded = read("out.h5ad").uns["smftools"]["provenance"]["inputs"]["000"]
    assert recorded["hash_mode"] == "head_tail_1mb"
    assert recorded["hash"] == sha256(content[: 2**20] + content[-(2**20) :])


@pytest.mark.parametrize("suffix", [".h5ad", ".zarr"])
def test_later_commands_extend_the_history_and_refresh_the_snapshot(suffix):
    record_step(save(at_stage("raw")), "raw.h5ad", "load", "stage")
    edited = read("raw.h5ad")
    edited.obs["added"] = 1
    edited.obs["read_length"] = edited.obs["read_length"].astype("f4")
    _, warnings = findings(save(edited, "it's edited.h5ad"))
    assert set(warnings) == {"obs/added", "obs/read_length"}

    record_step("it's edited.h5ad", f"later{suffix}", "subset", "edit")
    assert findings(f"later{suffix}") == ({}, {})
    convert(f"later{suffix}", "copy.h5ad")
    recorded = json.loads(run("history", "copy.h5ad", "--json").stdout)
    assert [step["step"] for step in recorded["history"]] == ["load", "subset"]
    assert len(recorded["provenance"]["inputs"]) == 2
    printed = run("history", "copy.h5ad").stdout
    assert "2. subset" in printed
    assert "'it'\\''s edited.h5ad'" in printed


def test_smftools_own_history_is_read_and_continued():
    step = {"step": "load", "time": "then", "smftools_version": "2.21", "params": {"fasta": None}}
    save(
        small(
            uns={
                "smftools_json": json.dumps({"created_by": {"version": "2.21"}, "history": [step]})
            }
        )
    )
    assert "1. load, then, smftools 2.21" in run("history", "in.h5ad").stdout
    record_step("in.h5ad", "out.h5ad", "subset", "edit")
    uns = read("out.h5ad").uns
    assert list(uns) == ["smftools"]
    assert uns["smftools"]["created_by"] == {"version": "2.21"}
    assert [step["step"] for step in uns["smftools"]["history"].values()] == ["load", "subset"]


def test_files_without_provenance_get_none():
    record_step(save(small()), "edited.h5ad", "subset", "edit")
    convert("edited.h5ad", "copy.h5ad")
    assert read("copy.h5ad").uns == {}
    assert sorted(os.listdir()) == ["copy.h5ad", "edited.h5ad", "in.h5ad"]
    assert "no history" in run("history", "copy.h5ad").stderr


def test_only_a_sidecar_is_replaced_by_a_sidecar():
    Path("out.schema.yaml").write_text("my own notes")
    assert "already exists" in record_step(save(small()), "out.h5ad", "load", "stage", status=1)
    assert sorted(os.listdir()) == ["in.h5ad", "out.schema.yaml"]


@pytest.mark.parametrize("source, target", [("raw.h5ad", "raw.zarr"), ("raw.zarr", "raw.h5ad")])
def test_a_namesake_gets_a_sidecar_of_its_own(source, target):
    record_step(save(at_stage("raw")), source, "load", "stage", "smf_modality", "direct")
    original = Path("raw.schema.yaml").read_text()
    for _ in range(2):
        run("subset", source, "-q", "obs_names != nobody", "-o", target, "--overwrite")
        assert Path("raw.schema.yaml").read_text() == original
        assert yaml.safe_load(Path(f"{target}.schema.yaml").read_text())["output_path"] == target
    run("subset", source, "-q", "obs_names != nobody", "--inplace")
    assert len(list(Path().glob("*.schema.yaml"))) == 2
