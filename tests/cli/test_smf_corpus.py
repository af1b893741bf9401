"""Real alignments, against smftools' and modkit's values and the SAM specification's vectors."""

import re

import numpy as np
import pandas as pd
import pytest

from reads import calls, preprocess, raw, record, write_sam
from support import CORPUS, elements, refusal

pytestmark = pytest.mark.corpus

SMF = CORPUS / "smf"
SAMPLE = {"fasta": SMF / "smftools/sample.fasta"}


def expected(name):
    return pd.read_csv(SMF / "expected" / name, sep="\t", index_col=0)


def assert_columns_match(obs, table):
    for name, column in table.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(obs.loc[table.index, name], column, rtol=1e-12, err_msg=name)
        else:
            assert obs.loc[table.index, name].tolist() == column.tolist(), name


@pytest.mark.parametrize("with_fasta", [True, False])
@pytest.mark.parametrize("modality, column", [("direct", "p_modified"), ("deaminase", "value")])
def test_sample(modality, column, with_fasta):
    data, summary = raw(
        modality, SMF / "smftools/sample.bam", **(SAMPLE if with_fasta else {"fasta": None})
    )
    table = expected("sample.obs.tsv").rename(
        columns={f"Reference_strand.{modality}": "Reference_strand"}
    )
    assert_columns_match(data.obs, table[[name for name in table if name in data.obs]])
    assert summary["skipped_secondary"] == 4

    listed = expected(f"sample.{modality}_calls.tsv.gz")
    assert np.isfinite(data.X).sum() == len(listed)
    for name, rows in listed.groupby(level=0):
        assert calls(data, name) == pytest.approx(
            dict(zip(rows["position"], rows[column], strict=True)), abs=1e-6
        )
    for strand, counts in expected("sample.site_counts.tsv").iterrows() if with_fasta else ():
        assert {
            site: data.var[f"{strand}_{site}"].sum() for site in counts.index
        } == counts.to_dict()


def test_simulated_deaminase():
    raw(
        "deaminase",
        SMF / "simulated/sim_deaminase.bam",
        fasta=SMF / "simulated/sim_deaminase.fasta",
    )
    data, summary = preprocess()
    table = expected("sim_deaminase.obs.tsv").rename(
        columns={"duplicate_cluster_id": "sequence__merged_cluster_id"}
    )
    assert_columns_match(data.obs, table)
    assert [summary[key] for key in ("failed_chimera", "passes_qc", "duplicates")] == [6, 114, 20]


@pytest.mark.parametrize("vector", ["chebi", "double", "explicit", "multi", "orient"])
def test_specification_vectors(vector):
    lines = [
        line.split("\t")
        for line in (SMF / f"hts-specs/MM-{vector}.sam").read_text().splitlines()
        if line[0] != "@"
    ]
    expansions = (SMF / f"hts-specs/MM-{vector}.txt").read_text().strip().split("\n\n")
    for fields, expansion in zip(lines, expansions, strict=True):
        rows = expansion.splitlines()[:: -1 if int(fields[1]) & 16 else 1]
        by_code = {}
        for position, row in enumerate(rows):
            for cell in row.split("\t"):
                for code, percent in re.findall(r"([a-z]|\(\d+\))(\d+)", cell[1:]):
                    by_code.setdefault(code.strip("()"), {})[position] = int(percent)
        assert by_code
        write_sam([record("r", fields[9], flag=fields[1], tags=fields[11:])], {"amp": fields[9]})
        for code, percents in by_code.items():
            found = calls(raw("direct", "in.sam", "--mod-codes", code)[0], "r")
            assert {at: int(100 * p) for at, p in found.items() if p > 0} == percents


@pytest.mark.parametrize("name, reads", [("NAPA.bam", 154), ("ONT.NAPA.bam", 65)])
def test_fiber_seq_on_a_region(name, reads):
    bam = SMF / "fibertools" / name
    assert "--regions" in refusal("smf", "raw", bam, "--modality", "direct", "-o", "raw.h5ad")
    raw("direct", bam, "--regions", "chr19:47511391-47519820", fasta=None)
    data, summary = preprocess()
    assert data.shape == (reads, 8430)
    assert summary["passes_qc"] > 0.7 * reads
    assert set(data.obs["Strand"]) == ({"both"} if name == "NAPA.bam" else {"top", "bottom"})
    # PacBio calls A on both strands, and so has about twice the sites.
    sites = data.obs["Total_A_site_in_read"] / data.obs["Valid_A_site_in_read_vs_reference"]
    strands = sites.median() / data.var["chr19:47511391-47519820_top_A_site"].sum()
    assert strands == pytest.approx(2 if name == "NAPA.bam" else 1, abs=0.2)


def test_quasr_needs_its_fasta():
    bam = SMF / "field/krebs_CTCF_amplicon.bam"
    flags = ("--modality", "conversion", "--regions", "chr1:31210126-31210626", "-o", "raw.h5ad")
    assert "Pass --fasta" in refusal("smf", "raw", bam, *flags)


def test_smftools_own_files():
    (packaged,) = (SMF / "smftools").glob("F1_hybrid*")
    assert "it lacks layers/raw_mods" in refusal("smf", "preprocess", packaged, "-o", "out.h5ad")
    config = SMF / "smftools/experiment_config.csv"
    flags = ("--config", config, "--regions", "none")
    data, summary = raw("deaminase", SMF / "smftools/sample.bam", *flags, **SAMPLE)
    assert set(data.obs["Experiment_name"]) == {"my_experiment"}
    assert "mapping_threshold" in elements(summary, "warnings")[str(config)]
