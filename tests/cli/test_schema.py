"""The registry: showing it, explaining it, and loading a lab's own."""

import json
from pathlib import Path

import pytest
import yaml

from datasets import save, small
from stages import at_stage
from support import CORPUS, ROOT, findings, refusal, run

OWN = """\
schema_version: lab-1
stages:
  counted:
    command: count.sh
    obs:
      batch: {dtype: category}
      tss_score:
        dtype: float
        when: {assay: [atac, multiome]}
  clustered:
    stage_requires: [counted]
    obs:
      "leiden_*":
        dtype: category
        requires: [[obsp.knn, obsm.pca], [layers.scaled]]
"""


def shown(*flags):
    return run("schema", "show", *flags).stdout


def test_manual_page_is_current():
    page = (ROOT / "docs/schema.md").read_text()
    assert page == shown("--format", "markdown"), (
        "run: adata schema show --format markdown > docs/schema.md"
    )


def test_formats_agree_and_load_again():
    as_json = json.loads(shown("--format", "json"))
    assert yaml.safe_load(shown("--format", "yaml")) == as_json
    assert list(as_json["stages"]) == ["raw", "preprocess", "spatial", "hmm", "sites"]
    for form in ("json", "yaml"):
        Path("copy").write_text(shown("--format", form))
        assert json.loads(shown("--registry", "copy", "--format", "json")) == as_json
    assert "obs.leiden" in shown("--stage", "spatial")
    assert "obs.Barcode" not in shown("--stage", "spatial")
    assert "raw, preprocess" in refusal("schema", "show", "--stage", "cooked", status=2)


def test_a_registry_adds_to_a_built_in_one_and_replaces_its_keys():
    keys = "{Barcode: {dtype: string}, donor: {dtype: category}}"
    Path("lab.yaml").write_text(f"extends: '1'\nstages: {{raw: {{obs: {keys}}}}}")
    stages = json.loads(shown("--registry", "lab.yaml", "--format", "json"))["stages"]
    assert list(stages) == ["raw", "preprocess", "spatial", "hmm"]
    dtypes = [stages["raw"]["obs"][key]["dtype"] for key in ("Barcode", "donor", "read_length")]
    assert dtypes == ["string", "category", "float"]
    Path("lab.yaml").write_text("stages: {raw: {}}\nextends: 9")
    assert "line 2" in refusal("schema", "show", "--registry", "lab.yaml")


@pytest.mark.corpus
def test_every_key_of_the_requirements_is_there():
    stages = json.loads(shown("--format", "json"))["stages"]
    stage = slot = None
    checked = 0
    for line in (CORPUS.parent / "spec/schema-requirements.txt").read_text().splitlines():
        cells = line.split("\t")
        if line in stages:
            stage = stages[line]
        elif stage and line in stage:
            slot = stage[line]
        elif len(cells) == 7 and cells[0] != "Key":
            key = slot[cells[0]]
            requires = " OR ".join(" + ".join(items) for items in key["requires"])
            lists = [
                "".join(key["modified_by"]) or "``",
                requires or "None",
                "".join(key["optional_inputs"]) or "None",
            ]
            assert [key["dtype"], key["created_by"], *lists] == cells[1:6]
            assert ("smf_modality" in key.get("when", {})) == (
                "Deaminase modality only" in cells[6]
            )
            checked += 1
    assert checked == 36


def test_explain():
    text = run("schema", "explain", "Raw_modification_signal").stdout
    assert "adata smf raw" in text
    assert "X OR layers.raw_mods" in text
    assert run("schema", "explain", "obsm/X_umap").stdout.count("obsm.X_umap") == 2
    assert "var.*_site" in run("schema", "explain", "var.amp_top_GpC_site").stdout
    assert "obs.leiden" in refusal("schema", "explain", "Leid")


def test_snapshot():
    snapshot = json.loads(
        run("schema", "snapshot", save(at_stage("hmm")), "--format", "json").stdout
    )
    assert yaml.safe_load(run("schema", "snapshot", "in.h5ad").stdout) == snapshot
    assert snapshot["obs"]["leiden"] == {"dtype": "category"}
    assert snapshot["layers"]["raw_mods"] == {"dtype": "float32", "shape": [4, 3]}
    assert "hmm_annotated" in snapshot["uns_keys"]


@pytest.mark.parametrize(
    "as_saved", [str, lambda t: "\ufeff" + t.replace("\n", "\r\n").replace("dtype: f", "Dtype: F")]
)
def test_own_registry(as_saved):
    Path("lab.yaml").write_text(as_saved(OWN), "utf-8")
    data = small(obs={"leiden_1": [1, 2, 3, 4]}, uns={"assay": "ATAC"})
    errors, _ = findings(save(data), "--registry", "lab.yaml", "--stage", "clustered")
    assert set(errors) == {"obs/batch", "obs/tss_score", "obs/leiden_1", "obs/leiden_*"}
    assert "`count.sh` makes it" in errors["obs/batch"]
    assert "--stage" in refusal("validate", "in.h5ad", "--registry", "lab.yaml", status=2)

    data = small(layers={"scaled": data.X}, obs={"batch": list("aabb"), "leiden_1": list("abab")})
    data.strings_to_categoricals()
    assert findings(save(data), "--registry", "lab.yaml", "--stage", "clustered") == ({}, {})


@pytest.mark.parametrize(
    "old, new, line, problem",
    [
        ("dtype: float", "dtype: flaot", 8, "'flaot' is no dtype"),
        ("dtype: float", "dtpye: float", 8, "'dtpye' is not known"),
        ("      tss_score:", "      batch:", 7, "appears twice"),
        ("[counted]", "[count]", 11, "no stage 'count'"),
        ("command: count.sh", "stage_requires: [clustered]", 4, "requires itself"),
        ("layers.scaled", "scaled", 15, "names nothing"),
        (
            "[[obsp.knn, obsm.pca], [layers.scaled]]",
            "[obsp.knn, obsm.pca]",
            15,
            "all of these, or any",
        ),
        ("count.sh", "a: b", 4, "not valid YAML"),
        ("{dtype: category}", "category", 6, "name: value"),
    ],
)
def test_mistakes_are_reported_with_their_line(old, new, line, problem):
    Path("lab.yaml").write_text(OWN.replace(old, new))
    error = refusal("schema", "show", "--registry", "lab.yaml")
    assert f"lab.yaml: line {line}: " in error
    assert problem in error
