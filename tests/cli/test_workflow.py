"""The Snakemake workflow, run locally with Debian's snakemake."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import make_smf_genome
from genomes import call, records, samtools, write_bam
from looms import counts, write_loom
from reads import simulate
from support import ADATA, ROOT, dense, read

pytestmark = pytest.mark.long


def snakemake(*flags):
    command = [
        "/usr/bin/snakemake",
        "--snakefile",
        ROOT / "workflow/Snakefile",
        "--cores",
        "2",
        *flags,
    ]
    return subprocess.run(
        [*command, "--config", f"adata={ADATA}", "samples=study/samples.csv"],
        capture_output=True,
        text=True,
    )


@pytest.mark.footprinting
def test_converts_footprints_and_concatenates():
    os.mkdir("study")
    write_loom(counts(seed=1), path="study/$(touch ran); a.loom")
    write_loom(counts(seed=2), path="study/b.loom")
    simulate("direct", reads=30, length=600)
    rows = [
        "\ufeffMy study",
        "Sample,Path,Modality,FASTA",
        "01,$(touch ran); a.loom,,",
        "",
        "b,b.loom",
    ]
    rows += [f"{name},../sim.bam,direct,../sim.fa" for name in ("x", "y")]
    Path("study/samples.csv").write_text("\n".join(rows))
    result = snakemake()
    assert result.returncode == 0, result.stderr
    assert "mem_mb=600" in result.stderr
    assert not Path("ran").exists()

    cells, molecules = read("results/cells.h5ad"), read("results/molecules.h5ad")
    np.testing.assert_array_equal(dense(cells.X), np.hstack([counts(seed=1), counts(seed=2)]).T)
    assert cells.obs["source"].tolist() == ["01"] * 4 + ["b"] * 4
    states = read("results/samples/y/hmm.h5ad").layers["hmm_state_calls"]
    np.testing.assert_array_equal(molecules.layers["hmm_state_calls"][30:], states)
    assert "Nothing to be done" in snakemake().stderr


@pytest.mark.footprinting
@pytest.mark.parametrize("modality", ["direct", "deaminase"])
def test_a_genome_called_contig_by_contig_equals_one_called_whole(modality):
    os.mkdir("study")
    make_smf_genome.main("sim", modality, 30_000)
    unplaced = ["nowhere", "4", "*", "0", "0", "*", "*", "0", "0", "ACGT", "*", "BC:Z:barcode01"]
    write_bam("study/all.bam", "sim.bam", [*records("sim.bam"), unplaced])
    samtools("index", "study/all.bam")
    table = (
        f"sample,path,modality,fasta,scope,motifs\ng,all.bam,{modality},../sim.fa,genome,../sim.bed"
    )
    Path("study/samples.csv").write_text(table)
    result = snakemake()
    assert result.returncode == 0, result.stderr
    assert len(list(Path("results/logs/g").glob("contig*.log"))) == 4
    call("study/all.bam", "--modality", modality, "--fasta", "sim.fa")
    assert records("results/samples/g/called.bam") == records("called.bam")
    assert read("results/samples/g/sites.h5ad").obs["site"].nunique() == 24
    assert "Nothing to be done" in snakemake().stderr


def test_a_name_that_is_a_path_is_refused():
    os.mkdir("study")
    Path("study/samples.csv").write_text("sample,path\n../up,a.loom\n")
    result = snakemake("--dry-run")
    assert result.returncode != 0
    assert "the sample '../up'" in result.stdout + result.stderr
