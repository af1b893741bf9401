"""Which reads are one sample, as sequencers, demultiplexers and people name their files."""

import json
import os
from pathlib import Path

import pytest

from reads import REFERENCE, preprocess, raw, record, stage, write_sam
from support import CORPUS, elements, refusal, run

TOP = REFERENCE.replace("C", "T")
RUN = "4622e50d_dna_r10.4.1_e8.2_400bps_sup@v5.0.0"
RAW = ("smf", "raw", "in.sam", "--fasta", "ref.fa", "--modality", "deaminase", "-o", "raw.h5ad")


def write(path, reads, header=()):
    """`reads` has each read's tags by its name."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    records = [record(name, TOP, tags=tags.split()) for name, tags in reads.items()]
    lines = ["@RG\t" + line.replace(" ", "\t") for line in header]
    return write_sam(records, path=path, header=lines)


def samples(*arguments):
    return raw("deaminase", *arguments)[0].obs["Sample"].to_dict()


@pytest.mark.parametrize(
    "names",
    [
        {"WT_1": "WT_1", "WT_2": "WT_2", "WT_R1": "WT_R1"},
        {"WT_barcoded": "WT_barcoded", "KO_barcoded": "KO_barcoded"},
        {"plate1_barcode01": "plate1_barcode01", "plate2_barcode01": "plate2_barcode01"},
        {"WT/out/aligned": "WT_aligned", "KO/out/aligned": "KO_aligned", "other": "other"},
        {"a_R1_001": "a_R1_001", "a_R2_001": "a_R2_001", "b_R1_001": "b"},
        {
            "r1/barcode01/x_0": "r1_barcode01",
            "r1/barcode01/x_1": "r1_barcode01",
            "r2/barcode01/x_0": "r2_barcode01",
        },
        {f"F1_pass_0d85015e_9bf5b3eb_{i}": "F1_pass_0d85015e_9bf5b3eb" for i in (0, 1)},
        {"WT_pass_1": "WT_pass_1", "WT_pass_2": "WT_pass_2"},
    ],
)
def test_files_are_samples_and_chunks_are_not(names):
    files = [write(f"{name}.sam", {name: ""}) for name in names]
    assert samples(*files) == names


@pytest.mark.parametrize(
    "group, tag, expected",
    [
        ("ID:g SM:liver", "", ["liver", "liver"]),
        ("ID:g SM:barcode01 al:liver", "BC:Z:liver", ["liver", "liver"]),
        ("ID:g SM:UnnamedSample", "", ["a", "b"]),
        ("ID:g", "BC:Z:kit_barcode01", ["a_kit_barcode01", "b_kit_barcode01"]),
        ("ID:g SM:barcode01 al:barcode01", "BC:Z:kit_barcode01", ["a_barcode01", "b_barcode01"]),
    ],
)
def test_only_a_header_that_names_the_sample_pools_files(group, tag, expected):
    files = [write(f"{name}.sam", {name: f"RG:Z:g {tag}"}, [group]) for name in "ab"]
    assert list(samples(*files).values()) == expected


def test_a_run_folder():
    for folder in ("bam_pass/barcode01", "bam_pass/liver", "bam_fail/barcode01"):
        for chunk in range(2):
            write(f"run/{folder}/cell_{chunk}.sam", {f"{folder}{chunk}": ""})
    write("run/bam_pass/barcode02/cell_0.sam", {"tagged": "BC:Z:kit_barcode02"})
    os.symlink("..", "run/bam_pass/loop")
    for folder in ("run", "run/bam_pass/"):
        summary = raw("deaminase", folder)[1]
        assert summary["samples"] == "barcode01 (2), kit_barcode02 (1), liver (2)"
    # Beside alignments, a folder that is no barcode's holds something else.
    write("mine/old/a.sam", {"old": ""})
    write("mine/a.sam", {"new": ""})
    assert samples("mine") == {"new": "a"}


@pytest.mark.parametrize("ids", [("r_barcode01", "r_barcode02"), ("7be8/0--0", "7be8/1--1")])
def test_barcodes_that_share_an_sm(ids):
    header = [f"ID:{group} SM:experiment" for group in ids]
    expected = [group.replace("/", "_").split("_")[1] for group in ids]
    write("in.sam", {group: f"RG:Z:{group}" for group in ids}, header)
    assert list(samples().values()) == expected
    # The name does not depend on which barcodes have reads.
    write("in.sam", {"r": f"RG:Z:{ids[0]}"}, header)
    assert samples() == {"r": expected[0]}


def test_merged_runs_with_the_same_barcodes():
    reads = {f"{plate}{i}": f"RG:Z:{plate}_barcode0{i}" for plate in "pq" for i in (1, 2)}
    write("in.sam", reads, [f"ID:{tag[5:]} SM:{name[0]}" for name, tag in reads.items()])
    assert samples() == {name: tag[5:] for name, tag in reads.items()}


@pytest.mark.parametrize("fields", ["SM:experiment", "SM:barcode0{} al:{} BC:ACGTACGTAA{}"])
def test_dorado_sample_sheet(fields):
    aliases = {1: "WT", 2: "GATA"}
    header = [f"ID:{RUN}_{a} " + fields.format(i, a, "C" * i) for i, a in aliases.items()]
    calls = "MM:Z:A+a.,0; ML:B:C,255"
    reads = {a: f"RG:Z:{RUN}_{a} BC:Z:{a} {calls}" for a in aliases.values()}
    reads |= {"untagged": f"RG:Z:{RUN}_WT {calls}", "lost": f"RG:Z:{RUN} {calls}"}
    write("in.sam", reads, [f"ID:{RUN} SM:experiment", *header])
    assert samples() == {"WT": "WT", "GATA": "GATA", "untagged": "WT", "lost": "unclassified"}
    assert raw("direct")[1]["skipped_unclassified"] == 1


def test_a_duplex_read_group_is_no_barcode():
    ids = {"simplex": RUN, "duplex": f"{RUN}_dna_r10.4.1_e8.2_5khz_stereo@v1.3"}
    write("in.sam", {k: f"RG:Z:{v}" for k, v in ids.items()}, [f"ID:{v}" for v in ids.values()])
    assert samples() == {"simplex": "in", "duplex": "in"}


def test_index_sequences_with_errors():
    first, second = "ACGTACGT-TTGACCAA", "ACGTACGT-TTCTGCAA"
    errors = ["ACGTACGA-TTGACCAA", "NNGTACGT-TTGACCNA", "AAGTACGA-ATGACCAT", "CATGACGT-TTGACCAA"]
    seen = [first] * 3 + errors + [second] * 2
    reads = {f"r{i}": f"RG:Z:g BC:Z:{index}" for i, index in enumerate(seen)}
    write("in.sam", reads, ["ID:g"])
    assert list(samples().values()) == [first] * 7 + [second] * 2
    write("in.sam", reads, ["ID:g SM:liver"])
    assert set(samples().values()) == {"liver"}


@pytest.mark.parametrize(
    "sheet, file, tag",
    [
        ("Sample,Kind\nbarcode0002_sorted,x\nbarcode0001_sorted,y", "barcode0001_sorted", ""),
        ("Sample,Kind\nbarcode0001_sorted,y", "in", "BC:Z:SQK-NBD114-24_barcode01"),
        ("kit,barcode,alias,Kind\nSQK,barcode01,WT,y", "in", "BC:Z:SQK-NBD114-24_barcode01"),
        ("kit,barcode,alias,Kind\nSQK,barcode01,WT,y", "in", "BC:Z:WT"),
    ],
)
def test_sheets_match_a_barcode_in_any_spelling(sheet, file, tag):
    Path("sheet.csv").write_text(sheet)
    data, _ = raw("deaminase", write(f"{file}.sam", {"r": tag}), "--sample-sheet", "sheet.csv")
    assert list(data.obs["Kind"]) == ["y"]
    assert (data.obs["Sample"].iloc[0] == "WT") == ("alias" in sheet)


def test_a_sheet_matches_no_barcode_by_guess():
    write("in.sam", {"p": "BC:Z:p_barcode01", "q": "BC:Z:q_barcode01", "r": "BC:Z:barcode02"})
    Path("sheet.csv").write_text("Barcode,Sample\nbarcode01,a\n2,b\nplate9_barcode02,c\n")
    assert "matches no read" in refusal(*RAW, "--sample-sheet", "sheet.csv")


@pytest.mark.corpus
def test_smftools_own_sheet():
    files = [write(f"barcode000{i}_sorted.sam", {f"r{i}": ""}) for i in (1, 4)]
    sheet = CORPUS / "smf/smftools/F1_sample_sheet.csv"
    data, _ = raw("deaminase", *files, "--sample-sheet", sheet)
    assert list(data.obs["Sample_names"]) == ["Neither", "Both"]


def test_tags_become_columns():
    write("in.sam", {"a": "HP:i:2 PS:i:900 rq:f:0.5 st:Z:01", "b": "HP:i:1 st:A:x", "c": ""})
    assert "PS" not in raw("deaminase")[0].obs
    data, summary = raw("deaminase", "in.sam", "--tags", "HP,PS,rq,st,zz")
    found = {tag: data.obs[tag].dropna().to_dict() for tag in ("HP", "PS", "rq", "st")}
    assert found == {
        "HP": {"a": 2, "b": 1},
        "PS": {"a": 900},
        "rq": {"a": 0.5},
        "st": {"a": "01", "b": "x"},
    }
    assert "zz" in elements(summary, "warnings")["--tags"]
    assert "two characters" in refusal(*RAW, "--tags", "haplotype", status=2)
    assert "--tags" in refusal(*RAW, "--group-by", "PS", "--overwrite")


def write_haplotypes(name=lambda i: f"r{i}", barcode=lambda i: "one"):
    """The first haplotype is open in its left half, the second in its right. Some have neither."""
    records = []
    for i in range(50):
        skips = [100 * (i % 2) + i % 7] + [0, 1] * 30
        tags = [f"MM:Z:A+a.,{','.join(map(str, skips))};", f"BC:Z:{barcode(i)}"]
        tags += [f"HP:i:{i % 2 + 1}"] * (i < 44)
        records.append(record(name(i), "CA" * 200, tags=tags, quality="I" * 400))
    return write_sam(records, {"amp": "CA" * 200})


def test_group_by():
    command = ("smf", "run", write_haplotypes(), "--fasta", "ref.fa", "--modality", "direct")
    command += ("--min-correlation-reads", "1")
    run(*command, "-o", "out", "--group-by", "HP")
    data, _ = stage("hmm", "out/spatial.h5ad")
    labels = {"one HP=1": 22, "one HP=2": 22, "one HP=none": 6}
    models = data.uns["hmm_models"]
    assert list(models["sample"]) == list(labels)
    assert list(models["reads"][:2]) == [22, 22]
    assert set(data.uns["positionwise_result"]["pearson"]) == set(labels)
    assert set(data.obs["Sample"]) == {"one"}
    assert "one HP=2" in Path("out/report.html").read_text()

    steps = json.loads(run(*command, "-o", "out", "--json").stdout)["steps"]
    assert [step["status"] for step in steps] == ["reused"] + ["made"] * 4
    assert list(stage("hmm", "out/spatial.h5ad")[0].uns["hmm_models"]["sample"]) == ["one"]


def test_repeated_read_names():
    data, summary = raw("direct", write_haplotypes(name=lambda i: f"r{i % 25}"))
    assert list(data.obs_names[[0, 25]]) == ["r0", "r0-1"]
    assert "25 repeated" in elements(summary, "warnings")["obs"]
    preprocess()
    # As an earlier version left them.
    data, _ = stage("spatial", "preprocess.h5ad")
    data.obs_names = [name.split("-")[0] for name in data.obs_names]
    data.write_h5ad("repeats.h5ad")
    data, _ = stage("hmm", "repeats.h5ad")
    assert data.uns["hmm_features"]["read"].nunique() == 50


def test_a_control_named_none():
    raw("direct", write_haplotypes(barcode=lambda i: ("none", "high")[i % 2]))
    assert "amp_top_threshold" in preprocess("--negative-control", "none")[0].var
    data, summary = preprocess("--negative-control", "None")
    assert "amp_top_threshold" not in data.var
    assert "spelled 'none'" in elements(summary, "warnings")["--negative-control"]


def test_a_common_index_is_no_misreading_of_its_neighbour():
    seen = ["ACGTAC"] * 20 + ["ACGTGT"] * 10
    write(
        "in.sam",
        {f"r{i}": f"RG:Z:g BC:Z:{index}" for i, index in enumerate(seen)},
        ["ID:g SM:None"],
    )
    assert sorted(samples().values()) == seen
