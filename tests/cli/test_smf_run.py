"""`adata smf run`: what it makes, what it reuses, and what it will not replace."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from reads import preprocess, raw, simulate, stage
from support import findings, read, refusal, run

STEPS = ["raw", "preprocess", "spatial", "hmm", "report"]
# Within the same second a stage comes out byte for byte, and then its report stands.
REMADE_HMM = (["hmm", "report"], ["hmm"])
COMMAND = ("smf", "run", "sim.bam", "--fasta", "sim.fa", "--modality", "direct", "-o", "out")


def steps(*flags, command=COMMAND):
    return json.loads(run(*command, *flags, "--json").stdout)["steps"]


def made(*flags, **options):
    return [step["step"] for step in steps(*flags, **options) if step["status"] == "made"]


@pytest.fixture(autouse=True)
def alignments(_in_own_folder):
    simulate("direct", reads=40, length=900)


def test_equals_the_stages_one_by_one():
    assert made() == STEPS
    assert findings("out/hmm.h5ad", "--stage", "hmm")[0] == {}
    assert "<html" in Path("out/report.html").read_text()
    raw("direct", "sim.bam", fasta="sim.fa")
    preprocess()
    stage("spatial", "preprocess.h5ad")
    apart, together = stage("hmm", "spatial.h5ad")[0], read("out/hmm.h5ad")
    np.testing.assert_array_equal(
        together.layers["hmm_state_calls"], apart.layers["hmm_state_calls"]
    )
    assert together.obs.equals(apart.obs)


@pytest.mark.long
def test_repeats_only_what_it_must():
    made()
    assert made() == []
    assert made("--viterbi") == STEPS[3:]
    assert made("--viterbi", "--max-lag", "100") == STEPS[2:]
    flags = ("--viterbi", "--max-lag", "100", "--sample-sheet", "sheet.csv")
    for sample in ("first", "second"):
        Path("sheet.csv").write_text(f"Barcode,Sample\nbarcode01,{sample}\n")
        assert made(*flags) == STEPS[1:]
        assert sample in set(read("out/hmm.h5ad").obs["Sample"])
    os.utime("sim.bam")
    os.remove("out/report.html")
    assert made(*flags) == ["report"]
    simulate("direct", reads=41, length=900)
    assert made(*flags) == STEPS


def test_a_changed_store_of_models_is_noticed():
    made()
    run("convert", "out/hmm.h5ad", "-o", "models.zarr")
    assert made("--models", "models.zarr") == STEPS[3:]
    assert made("--models", "models.zarr") == []
    column = Path("models.zarr/uns/hmm_models")
    shutil.rmtree(column / "leave_protected")
    shutil.copytree(
        column / "leave_accessible", column / "leave_protected", copy_function=shutil.copy
    )
    assert made("--models", "models.zarr") == STEPS[3:]


def test_resumes_after_a_failure_or_a_kill():
    assert "no read passes" in run(*COMMAND, "--mapped-length", "5000,none", status=1).stderr
    assert made() == STEPS[1:]
    # As a kill leaves it between a stage's rename and its record.
    ledger = json.loads(Path("out/run.json").read_text())
    del ledger["steps"]["hmm.h5ad"]["output"]
    Path("out/run.json").write_text(json.dumps(ledger))
    assert made() in REMADE_HMM


def test_keeps_what_is_not_its_own():
    assert "--modality" in refusal(*COMMAND[:5], "-o", "out", status=2)
    assert "no read can be used" in refusal(*COMMAND, "--mod-codes", "m")
    os.mkdir("out")
    Path("out/hmm.h5ad").write_text("precious")
    assert "no earlier run made it" in refusal(*COMMAND)
    assert Path("out/hmm.h5ad").read_text() == "precious"
    assert made("--overwrite") == STEPS

    analysed = read("out/hmm.h5ad")
    analysed.obs["mine"] = 1
    analysed.write_h5ad("out/hmm.h5ad")
    assert "has been changed" in refusal(*COMMAND, "--viterbi")
    assert made("--overwrite") in REMADE_HMM

    simulate("direct", reads=30, length=900)
    shutil.move("sim.bam", "other.bam")
    assert "other alignments" in refusal("smf", "run", "other.bam", *COMMAND[3:])


def test_config_alone():
    settings = {"smf_modality": "direct", "input_data_path": "sim.bam", "fasta": "sim.fa"}
    settings |= {"output_directory": "results/one", "autocorr_max_lag": "50", "aligner": "x"}
    lines = [f"{name},{value}" for name, value in settings.items()]
    Path("config.csv").write_text("\n".join(["\ufeffvariable,value", *lines]))
    assert "does not use: aligner" in run("smf", "run", "--config", "config.csv").stderr
    assert read("results/one/hmm.h5ad").obsm["A_spatial_autocorr"].shape[1] == 51


def test_smftools_bypasses():
    def config(**values):
        lines = [f"{name},{value}" for name, value in values.items()]
        Path("config.csv").write_text("\n".join(["variable,value", *lines]))
        return "--config", "config.csv"

    # Each of these alone fails every read.
    strict = {
        "bypass_filter_reads_on_length_quality_mapping": (
            "read_len_filter_thresholds",
            "[5000,None]",
        ),
        "bypass_filter_reads_on_cigar_indels": ("max_internal_deletion_length", "1"),
        "bypass_filter_reads_on_modification_thresholds": (
            "read_mod_filtering_a_thresholds",
            "[0.99,1]",
        ),
    }
    for bypass, (name, value) in strict.items():
        flags = config(**{bypass: False, name: value})
        assert "no read passes" in run(*COMMAND, *flags, status=1).stderr
    skipped = ["basic_umap", "matrix_corr_calculations", "spatial_autocorr_calculations", "hmm_fit"]
    bypasses = dict.fromkeys([*strict, *(f"bypass_{name}" for name in skipped)], True)
    flags = config(**bypasses, **dict(strict.values()))
    assert "bypass_hmm_fit: is not honoured" in run(*COMMAND, *flags).stderr
    data = read("out/hmm.h5ad")
    assert data.obs["passes_qc"].all()
    assert np.isnan(data.obsm["X_umap"]).all()
    assert not data.uns["positionwise_result"]
    assert "A_spatial_autocorr" not in data.obsm
    assert "no read passes" in run(*COMMAND, *flags, "--max-deletion", "1", status=1).stderr


@pytest.mark.long
def test_wrong_options_fail_before_any_stage_is_made():
    for flag, wrong in [
        ("--neighbours", "1"),
        ("--models", "absent.h5ad"),
        ("--feature-layers", "nucleosomes"),
        ("--mod-codes", "a,5mC"),
    ]:
        assert wrong in refusal(*COMMAND, flag, wrong, status=2)
        assert not Path("out").exists()
    steps("--neighbours", "2", "--feature-layers", "A_all_footprint_features_lengths", "--no-umap")


def test_split_regions():
    Path("loci.bed").write_text("amp\t100\t500\namp\t400\t800\namp\t899\t900\n")
    flags = ("--regions", "loci.bed", "--split-regions")
    skipped = [step["region"] for step in steps(*flags) if step["status"] == "skipped"]
    assert skipped == ["amp:900-900"]
    whole = raw("direct", "sim.bam", fasta="sim.fa")[0]
    for folder, columns in (("amp_101-500", slice(100, 500)), ("amp_401-800", slice(400, 800))):
        part = read(f"out/{folder}/hmm.h5ad")
        np.testing.assert_array_equal(part.X, whole[part.obs_names, columns].X)
        assert Path(f"out/{folder}/report.html").exists()

    Path("loci.bed").write_text("amp\t100\t500\namp\t200\t600\n")
    again = [step for step in steps(*flags) if step["status"] == "made" and "region" in step]
    assert {step["region"] for step in again} == {"amp:201-600"}
