"""The raw stage, on reads written by hand and on planted truth."""

import gzip
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from reads import REFERENCE, calls, raw, record, simulate, stage, write_sam
from support import assert_same, elements, refusal, run

RAW = ("smf", "raw", "in.sam", "-o", "raw.h5ad", "--fasta", "ref.fa", "--modality")
TOP = REFERENCE.replace("C", "T")
BOTTOM = REFERENCE.replace("G", "A")


def samtools(*arguments):
    return subprocess.run(["samtools", *arguments], check=True, capture_output=True).stdout


def positions(base):
    return [i for i, known in enumerate(REFERENCE) if known == base]


@pytest.mark.parametrize("output", ["raw.h5ad", "raw.zarr"])
@pytest.mark.parametrize("modality", ["direct", "conversion", "deaminase"])
def test_planted_calls_and_strands(modality, output):
    truth = simulate(modality)
    data, summary = raw(
        modality,
        "sim.bam",
        "--zarr-format=2" if "zarr" in output else "--quiet",
        fasta="sim.fa",
        output=output,
    )
    data = data[truth["name"]]
    assert_same(np.where(np.isnan(data.X), -1, data.X > 0.5).astype("i1"), truth["calls"])
    assert_same(data.layers["raw_mods"], data.X)
    assert list(data.obs["Strand"] == "bottom") == list(truth["bottom"])
    np.testing.assert_allclose(data.obs["Raw_modification_signal"], np.nansum(data.X, 1, "f8"))
    assert set(data.obs["max_insertion_length"]) == {2}
    assert set(data.obs["max_deletion_length"]) == {3}
    assert set(data.obs["pod5_origin"]) == {"run.pod5"}
    assert summary["reads"] == 200
    assert Path("raw.schema.yaml").exists()


def test_site_masks():
    data, _ = raw("deaminase", write_sam([record("r", TOP)]))
    found = {
        name: list(np.flatnonzero(data.var[name])) for name in data.var if name.endswith("_site")
    }
    assert found["amp_top_GpC_site"] == [3, 9, 20]
    assert found["amp_top_CpG_site"] == [1, 12]
    assert found["amp_top_ambiguous_GpC_CpG_site"] == [14]
    assert found["amp_top_other_C_site"] == [6, 21]
    assert found["amp_top_A_site"] == positions("A")[1:]
    assert found["amp_bottom_GpC_site"] == [8, 19]
    assert found["amp_bottom_CpG_site"] == [15]
    assert found["amp_bottom_ambiguous_GpC_CpG_site"] == [2, 13]
    assert found["amp_bottom_A_site"] == positions("T")[:-1]


def test_deamination():
    chimera = TOP[:12] + BOTTOM[12:]
    records = [
        record("top", TOP, flag=16),
        record("bottom", BOTTOM),
        record("chimera", chimera[:21]),
    ]
    data, _ = raw("deaminase", write_sam([*records, record("unchanged", REFERENCE)]))
    assert calls(data, "top") == dict.fromkeys(positions("C"), 1)
    assert calls(data, "bottom") == dict.fromkeys(positions("G"), 1)
    assert calls(data, "unchanged") == {}
    assert list(data.obs["Strand"]) == ["top", "bottom", "top", "top"]
    evidence = [
        "ct_event_count",
        "ga_event_count",
        "strand_segment_purity",
        "strand_switch_position",
    ]
    assert data.obs.loc["chimera", evidence].tolist() == [4, 3, 1.0, 11]


def test_pairs():
    first = "ATGCATTAGCTA"
    second = "CAGCTATGCGTT"  # Differs from the first at 6, and agrees at 9.
    records = [
        record("p/1", first, 0, 0x43, quality="5" * 12),
        record("apart", TOP[:5], 0, 0x41),
        record("alone", TOP[:8], 0, 0x49),
        record("p/2", second, 6, 0x93, quality="I" * 12),
        record("apart", TOP[19:], 19, 0x81),
    ]
    data, _ = raw("deaminase", write_sam(records))
    assert calls(data, "p") == {1: 1, 3: 0, 9: 0, 12: 1, 14: 0}
    assert calls(data, "apart") == {1: 1, 3: 1, 20: 1, 21: 1}
    assert data.obs["pair_state"].to_dict() == {
        "p": "proper_pair",
        "apart": "discordant",
        "alone": "singleton",
    }
    facts = ["reference_start", "reference_end", "read_length", "read_quality", "ct_event_count"]
    assert data.obs.loc["p", facts].tolist() == [0, 18, 24, 30, 3]


def test_what_was_not_sequenced():
    records = [
        record("apart", TOP[19:], 19, 0x41),
        record("apart", TOP[:5], 0, 0x81),
        record("nested", TOP, 0, 0x41),
        record("nested", TOP[5:9], 5, 0x81),
        record("skip", TOP[:4] + TOP[6:10] + TOP[20:], cigar="4M2N4M10N4M"),
        record("deletion", TOP[:4] + TOP[20:], cigar="4M16D4M"),
    ]
    obs = raw("deaminase", write_sam(records))[0].obs
    gaps = {name: [*range(*row)] for name, row in obs.filter(like="unsequenced").T.items()}
    assert gaps == {
        "apart": [*range(5, 19)],
        "nested": [],
        "skip": [*range(10, 20)],
        "deletion": [],
    }


def test_reads_with_calls_on_both_strands_are_one_group():
    tags = ["MM:Z:A+a.,1;T-a.,0;", "ML:B:C,255,255"]
    records = [record(f"r{flag}", REFERENCE, flag=flag, tags=tags) for flag in (0, 16)]
    data, _ = raw("direct", write_sam(records))
    assert set(data.obs["Reference_strand"]) == {"amp_both"}
    assert (
        list(np.flatnonzero(data.var["amp_both_A_site"]))
        == sorted(positions("A") + positions("T"))[1:-1]
    )
    assert calls(data, "r0").keys() == calls(data, "r16").keys()


def test_skipped_reads_are_counted_by_reason():
    good = ["MM:Z:A+a.,1;", "ML:B:C,255"]
    records = [
        record("good", REFERENCE, tags=good),
        record("draft", REFERENCE, tags=["Mm:Z:A+a?,1;", "Ml:B:C,255"]),
        *(record("other", REFERENCE, flag=flag, tags=good) for flag in (4, 256, 2048)),
        *(record("flagged", REFERENCE, flag=flag, tags=good) for flag in (0x200, 0x400, 0x400)),
        record("parent", REFERENCE, tags=[*good, "dx:i:-1"]),
        record("duplex", REFERENCE, tags=[*good, "dx:i:1"]),
        record("length", REFERENCE, tags=[*good, "MN:i:99"]),
        record("clipped", REFERENCE, cigar="5H24M", tags=good),
        record("overrun", REFERENCE, tags=["MM:Z:A+a,99;", "ML:B:C,1"]),
        record("short", REFERENCE, tags=["MM:Z:A+a,0,0;", "ML:B:C,1"]),
        record("bare", REFERENCE),
        record("unclassified", REFERENCE, tags=[*good, "BC:Z:unclassified"]),
    ]
    data, summary = raw("direct", write_sam(records))
    assert calls(data, "good") == dict.fromkeys(positions("A"), 0) | {4: 255.5 / 256}
    assert calls(data, "draft") == {4: 255.5 / 256}
    assert {key[8:]: count for key, count in summary.items() if key.startswith("skipped_")} == {
        "unmapped": 1,
        "secondary": 1,
        "supplementary": 1,
        "failed_qc": 1,
        "marked_duplicate": 2,
        "duplex_parent": 1,
        "stale_tags": 4,
        "no_calls": 1,
        "unclassified": 1,
    }
    write_sam([record("bare", REFERENCE)])
    assert "1 no calls" in refusal(*RAW, "direct", "--overwrite")


def test_mates_of_pairs_that_share_a_name():
    def mate(position, flag, other):
        line = record("same", TOP[position : position + 5], position, flag)
        return line.replace("\t*\t0\t0\t", f"\t=\t{other + 1}\t0\t")

    records = [mate(0, 0x43, 19), mate(3, 0x43, 10), mate(10, 0x83, 3), mate(19, 0x83, 0)]
    obs = raw("deaminase", write_sam(records))[0].obs
    assert obs[["reference_start", "reference_end"]].values.tolist() == [[3, 15], [0, 24]]


@pytest.mark.parametrize(
    "tags, codes, expected",
    [
        # PacBio tests one strand for 5mC, and both for 5hmC.
        ("MM:Z:C+m?,0;C+h?,0;G-h?,0; ML:B:C,200,9,4", "m,h", {1: 210 / 256}),
        ("MM:Z:C+m?,0;C+h?,0;G-h?,0; ML:B:C,200,9,4", "h", {1: 9.5 / 256, 2: 4.5 / 256}),
        ("MM:Z:C+m?,0;G-m?,0; ML:B:C,200,4", "m,h", {1: 200.5 / 256, 2: 4.5 / 256}),
        ("MM:Z:C+m?,0,1;", "m", {1: 1, 6: 1}),
        ("MM:Z:C+27551?,0;A+28871?,0; ML:B:C,9,4", "a,m", {1: 9.5 / 256, 0: 4.5 / 256}),
        ("MM:Z:C+mh?,0; ML:B:C,9,4", "76792", {1: 4.5 / 256}),
    ],
)
def test_modification_tags(tags, codes, expected):
    write_sam([record("r", REFERENCE, tags=tags.split())])
    assert calls(raw("direct", "in.sam", "--mod-codes", codes)[0], "r") == expected


@pytest.mark.parametrize("md", [None, "mismatches", "matches"])
def test_deaminated_bases_written_as_y_and_r(md):
    def coded(name, base, code, places, flag):
        bases = "".join(code if i in places else known for i, known in enumerate(REFERENCE))
        runs = [str(len(run)) for run in bases.split(code)]
        tag = "MD:Z:" + (base.join(runs) if md == "mismatches" else "24")
        return record(name, bases, flag=flag, tags=[tag])

    write_sam([coded("top", "C", "Y", (3, 9), 16), coded("bottom", "G", "R", (2, 8), 0)])
    data, _ = raw("deaminase", fasta=None if md else "ref.fa")
    assert list(data.obs["Strand"]) == ["top", "bottom"]
    assert calls(data, "top") == dict.fromkeys(positions("C"), 0) | {3: 1, 9: 1}
    assert calls(data, "bottom") == dict.fromkeys(positions("G"), 0) | {2: 1, 8: 1}


@pytest.mark.parametrize("modality", ["conversion", "deaminase"])
def test_md_tags_of_a_converted_genome_are_refused(modality):
    bases = "ACG" + TOP[3:]
    write_sam([record("r", bases, tags=["MD:Z:24", "YD:Z:f"])])
    assert "Pass --fasta" in refusal(*RAW[:5], "--modality", modality)
    expected = calls(raw(modality)[0], "r")
    Path("true.sam").write_bytes(samtools("calmd", "in.sam", "ref.fa"))
    assert calls(raw(modality, "true.sam", fasta=None)[0], "r") == expected


@pytest.mark.parametrize(
    "modality, bases, tags, cause",
    [
        ("direct", REFERENCE, [], "no MM tags"),
        ("direct", REFERENCE, ["MM:Z:C+21839?,0;"], "have C+21839, and --mod-codes is a,m,h"),
        ("direct", REFERENCE.replace("C", "Y"), [], "--modality deaminase"),
        ("direct", TOP, ["XR:Z:CT"], "--modality conversion"),
        ("direct", REFERENCE, ["MM:Z:A+a,0;", "MN:i:99"], "trimmed"),
        ("deaminase", REFERENCE, ["MM:Z:A+a,0;"], "--modality direct"),
        ("conversion", REFERENCE[1:] + "A", [], "ref.fa: does not match 1 of the 1 read"),
    ],
)
def test_the_cause_is_named_when_no_read_is_of_use(modality, bases, tags, cause):
    write_sam([record("r", bases, tags=tags)])
    assert cause in refusal(*RAW, modality)


def test_labels():
    records = [
        record("tag", TOP, tags=["BC:Z:kit_barcode05", "RG:Z:g", "BM:Z:both", "fn:i:3"]),
        record("group", TOP, tags=["RG:Z:run_kit_barcode09", "bi:B:f,1,0,0,0.9,0,0,0.2"]),
        record("file", TOP, tags=["fn:Z:/data/a.pod5"]),
    ]
    os.mkdir("folder")
    write_sam(records, path="folder/run_barcode07.sam", header=["@RG\tID:g\tSM:liver"])
    write_sam([record("stem", TOP)], path="folder/tissue_R1_001.sam")
    data, _ = raw("deaminase", "folder", "--experiment-name", "e")
    assert data.obs[["Barcode", "Sample", "demux_type", "pod5_origin"]].values.tolist() == [
        ["kit_barcode05", "liver", "double", "unknown"],
        ["barcode09", "barcode09", "single", "unknown"],
        ["07", "07", "unknown", "a.pod5"],
        ["tissue", "tissue", "unknown", "unknown"],
    ]
    assert data.obs["Experiment_name_and_barcode"].iloc[2] == "e_07"


def test_cram_md_tags_and_untidy_fasta_give_the_same():
    simulate("deaminase", 40)
    expected, _ = raw("deaminase", "sim.bam", fasta="sim.fa")
    bases = Path("sim.fa").read_text().split()[1]
    Path("untidy.fa.gz").write_bytes(
        gzip.compress(f"\ufeff>amp x\r\n{bases[:7].lower()}\r\n\r\n{bases[7:]}".encode())
    )
    Path("md.bam").write_bytes(samtools("calmd", "-b", "sim.bam", "sim.fa"))
    samtools("view", "-C", "-T", "sim.fa", "-o", "sim.cram", "sim.bam")
    for source, fasta in [("sim.cram", "sim.fa"), ("sim.cram", "untidy.fa.gz"), ("md.bam", None)]:
        assert_same(raw("deaminase", source, fasta=fasta)[0].X, expected.X)
    assert not Path("untidy.fa.gz.fai").exists()
    for source in ("sim.bam", "sim.cram"):
        assert "--fasta" in refusal("smf", "raw", source, "--modality", "deaminase", "-o", "x.h5ad")


BEDS = [
    "amp\t100\t300\namp\t900\t1000\n",
    "\ufefftrack name=x\r\n# note\r\n\r\namp 100 300 first\r\namp 900 1000 second",
    "My loci\nChrom;Start;End\namp;100;300\n;;\namp;900;1,000\n",
]


@pytest.mark.parametrize("regions", ["amp:101-300 amp:901-1,000", *BEDS])
def test_regions(regions):
    simulate("direct", 30)
    whole, _ = raw("direct", "sim.bam", fasta="sim.fa")
    if "\n" in regions:
        Path("loci.bed").write_text(regions, "utf-8", newline="")
        os.remove("sim.bam.bai")
        regions = "loci.bed"
    data, _ = raw("direct", "sim.bam", "--regions", regions, fasta="sim.fa")
    assert list(data.var["reference_position"]) == [*range(100, 300), *range(900, 1000)]
    assert data.obs_names[30] == f"{whole.obs_names[0]}@amp:901-1000"
    assert_same(data.X[:30, :200], whole.X[:, 100:300])
    assert_same(data.X[30:, 200:], whole.X[:, 900:1000])
    assert np.isnan(data.X[:30, 200:]).all()
    assert_same(data.var["amp:101-300_top_GpC_site"][:200], whole.var["amp_top_GpC_site"][100:300])


def test_other_blocks_take_no_disk():
    references = {f"amp{i}": REFERENCE * 400 for i in range(12)}
    records = [
        record(f"{name}_{i}", TOP * 400, contig=name) for name in references for i in range(64)
    ]
    run(
        "smf",
        "raw",
        write_sam(records, references),
        *RAW[3:],
        "deaminase",
        "--columns=side_by_side",
    )
    with h5py.File("raw.h5ad") as file:
        x = file["X"]
        assert x.id.get_num_chunks() * np.prod(x.chunks) < x.size / 5
        assert np.isnan(x[0, 9600:]).all()
        assert x[-1, -3] == 1


def test_regions_that_could_be_misread_are_refused():
    write_sam([record("r", TOP)])
    for regions in ("amp:1.000-1.020", "amp:5-0", " "):
        assert "--regions" in refusal(*RAW, "deaminase", "--regions", regions, status=2)
    for regions in ("amp:5-20", "amp:5.0-20.0", "amp:9"):
        assert raw("deaminase", "in.sam", "--regions", regions)[0].n_vars == 16
    two = ("deaminase", "--overwrite", "--regions")
    assert "one pair of quotes" in refusal(*RAW, *two, "amp:1-9", "amp:12-20", status=2)
    run(*RAW, *two, "amp:1-9 amp:12-20")


def test_plain_contigs_take_one_conversion():
    write_sam([record("r", TOP)])
    assert "only one" in refusal(*RAW, "conversion", "--conversion-types", "5mC,6mA", status=2)
    run(*RAW, "conversion", "--conversion-types", "5mC")
    reference = ("smf", "reference", "ref.fa", "-o", "both.fa", "--conversion-types")
    assert "names none" in refusal(*reference, "none", status=2)
    run(*reference, "5mC,6mA")
    assert Path("both.fa").read_text().count(">") == 5


def test_a_quoted_name_in_a_list_keeps_its_brackets():
    write_sam([record("r", TOP, tags=["BC:Z:one"])])
    Path("sheet.csv").write_text("Barcode,Time (min)\none,5\n")
    for names in ("['Time (min)']", '("Time (min)",)', "Time (min)"):
        data, _ = raw("deaminase", "in.sam", "--sample-sheet", "sheet.csv", "--group-by", names)
        assert data.uns["group_by"] == "Time (min)"


def test_refusals():
    write_sam([record("r", TOP)])
    assert "--modality" in refusal(*RAW[:-1], status=2)
    assert "no contig 'chr1'" in refusal(*RAW, "direct", "--regions", "chr1:1-5")
    Path("bad.bed").write_text("amp\t1\t5\namp\tten\t20\n")
    assert "bad.bed: row 2" in refusal(*RAW, "direct", "--regions", "bad.bed")
    Path("ref.fa").write_text(">amp\nACGT\n")
    assert "ref.fa: amp: has 4 bases, but 24" in refusal(*RAW, "deaminase")
    Path("in.sam").write_text("@SQ\tSN:chr1\tLN:248956422\n")
    assert "--regions" in refusal(*RAW, "direct")
    simulate("direct", 20)
    Path("in.sam").write_bytes(Path("sim.bam").read_bytes()[:-100])
    assert "cut short" in refusal(*RAW, "direct")


@pytest.mark.parametrize(
    "tags, strand", [(["XG:Z:GA"], "bottom"), (["YD:A:f"], "top"), ([], "bottom")]
)
def test_bisulfite_on_plain_contigs(tags, strand):
    data, _ = raw("conversion", write_sam([record("r", BOTTOM, tags=tags)]))
    assert calls(data, "r") == (
        dict.fromkeys(positions("G"), 0) if strand == "bottom" else dict.fromkeys(positions("C"), 1)
    )


def test_conversion_from_fastq_with_minimap2():
    truth = simulate("conversion", 60)
    run("smf", "reference", "sim.fa", "-o", "converted.fa")
    names = [line for line in Path("converted.fa").read_text().split() if line.startswith(">")]
    assert names == [">amp_unconverted_top", ">amp_5mC_top", ">amp_5mC_bottom"]
    Path("reads.fastq").write_bytes(samtools("fastq", "sim.bam"))
    minimap2 = "minimap2 -a -x map-ont --MD -Y -y -N 5 converted.fa reads.fastq -o in.sam"
    subprocess.run(minimap2.split(), check=True, capture_output=True)

    data = raw("conversion", fasta="converted.fa")[0][truth["name"]]
    assert list(data.obs["Strand"] == "bottom") == list(truth["bottom"])
    assert set(data.obs["Dataset"]) == {"5mC"}
    assert np.mean(np.where(np.isnan(data.X), -1, data.X) == truth["calls"]) > 0.995


CONFIGS = [
    "variable,value\nsmf_modality,deaminase\nfasta,ref.fa\ninput_data_path,in.sam\nbatch_size,4\n",
    "\ufeffMy run;;\r\n\r\nType;Variable ;VALUE\r\nstr ;SMF_modality;Deaminase\r\n;;\r\n"
    ";fasta;ref.fa\r\n;input_data_path;in.sam\r\n;alignment_regions_bed;None\r\n;batch_size;[1;2]\r\n",
]


@pytest.mark.parametrize("config", CONFIGS)
def test_config_and_sample_sheet(config):
    write_sam([record(name, TOP, tags=[f"BC:Z:{name}"]) for name in ("01", "02")])
    Path("config.csv").write_text(config, "utf-8", newline="")
    Path("sheet.csv").write_text(
        '\ufeffbarcode\tsample\tTime (min)\n01\tliver\t7.5\n1\tother\t"1,5"\n', "utf-8"
    )
    data, summary = stage("raw", "--config", "config.csv", "--sample-sheet", "sheet.csv")
    assert "batch_size" in elements(summary, "warnings")["config.csv"]
    assert list(data.obs["Sample"]) == ["liver", "02"]
    assert list(data.obs["Time (min)"].cat.codes) == [0, -1]
    roles = [entry["role"] for entry in data.uns["smftools"]["provenance"]["inputs"].values()]
    assert roles == ["config", "input", "input", "input"]

    Path("sheet.csv").write_text("Barcode,tissue\n1,liver\n")
    assert "matches no read" in refusal(
        *RAW, "deaminase", "--sample-sheet", "sheet.csv", "--overwrite"
    )


def test_fasta_with_bare_carriage_returns_is_refused_by_cause():
    Path("old.fa").write_bytes(b">amp\rACGT\r")
    assert "carriage return" in refusal("smf", "reference", "old.fa", "-o", "out.fa")
