"""Stage files, models and run.json as version 0.2.0 wrote them, which every later version opens.

They are `smf run --modality direct --max-lag 200 --max-sites 40` on 24 simulated reads.
"""

import tarfile

import pytest

from datasets import assert_same_element
from reads import stage
from support import ROOT, convert, findings, read, run

STAGES = ("raw", "preprocess", "spatial", "hmm")


@pytest.fixture(autouse=True)
def _unpacked(_in_own_folder):
    with tarfile.open(ROOT / "tests/released/0.2.0/stages.tar.xz") as archive:
        archive.extractall()


@pytest.mark.parametrize("name", STAGES)
def test_each_stage_is_valid_and_is_copied_whole(name):
    assert findings(f"results/{name}.h5ad")[0] == {}
    convert(f"results/{name}.h5ad", "copy.zarr")
    run("diff", f"results/{name}.h5ad", "copy.zarr", "--strict")


@pytest.mark.footprinting
@pytest.mark.parametrize("earlier, name", list(zip(STAGES, STAGES[1:], strict=False)))
def test_the_next_stage_goes_on_from_each(earlier, name):
    data, _ = stage(name, f"results/{earlier}.h5ad")
    assert data.obs["passes_dedup"].sum() == 24
    assert data.uns["smftools"]["history"]["000"]["adata_version"] == "0.2.0"


@pytest.mark.footprinting
def test_its_models_give_the_layers_that_they_gave():
    data, _ = stage("hmm", "results/spatial.h5ad", "--models", "results/hmm.h5ad")
    old = read("results/hmm.h5ad")
    assert len(old.layers) > len(read("results/spatial.h5ad").layers)
    for name in filter(None, old.layers):
        assert_same_element(data.layers[name], old.layers[name])


@pytest.mark.footprinting
def test_the_last_stage_is_reported_and_exported():
    run("smf", "report", "results/hmm.h5ad", "-o", "report.html")
    run("smf", "bed", "results/hmm.h5ad", "-o", "features.bed")
    with open("features.bed") as bed:
        assert sum(line.startswith("amp\t") for line in bed) > 0


@pytest.mark.footprinting
def test_a_rerun_knows_the_results_for_its_own():
    run("smf", "run", "reads.bam", "--fasta", "reads.fa", "--modality", "direct", "-o", "results")
    assert read("results/hmm.h5ad").n_obs == 24
