"""`smf pileup`: tracks against the truth, against counts made here, and as pyBigWig reads them."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import make_smf_genome
import make_smf_reads
from genomes import (
    aligned_pairs,
    along_seq,
    annotations,
    arrays,
    bedgraph,
    call,
    command,
    from_bigwig,
    records,
    tags_of,
    write_bam,
)
from reads import record, write_sam
from support import CORPUS, read, refusal, run

pytestmark = pytest.mark.footprinting


def pileup(*arguments, output="out.bedgraph"):
    return command("pileup", *arguments, output=output)


def share_and_depth(contig, start, end, stem="out"):
    return [bedgraph(f"{stem}{part}.bedgraph", contig, start, end) for part in ("", ".depth")]


def counted_from_tags(rows, feature, start, end):
    """The share and the depth, and where no read has a deletion."""
    having, depth, whole = np.zeros(end - start), np.zeros(end - start), np.ones(end - start, bool)
    for row in rows:
        nucleosome = along_seq(row, arrays(row, "ns", "nl") or annotations(row, "nuc"))
        patch = along_seq(row, arrays(row, "as", "al") or annotations(row, "msp"))
        footprint = along_seq(row, annotations(row, "tf"))
        masks = {"accessible": patch & ~footprint, "nucleosome": nucleosome, "footprint": footprint}
        query, reference = aligned_pairs(row)
        deleted = np.setdiff1d(
            np.arange(max(reference[0], start), min(reference[-1], end)), reference
        )
        whole[deleted - start] = False
        inside = (reference >= start) & (reference < end)
        having[reference[inside] - start] += masks[feature][query[inside]]
        depth[reference[inside] - start] += (nucleosome | patch)[query[inside]]
    depth[depth == 0] = np.nan
    return having / depth, depth, whole


def assert_counted(rows, feature, contig, start, end, stem="out"):
    share, depth, whole = counted_from_tags(rows, feature, start, end)
    ours = share_and_depth(contig, start, end, stem)
    assert whole.mean() > 0.5
    np.testing.assert_allclose(ours[0][whole], share[whole], atol=1e-6)
    np.testing.assert_array_equal(ours[1][whole], depth[whole])


@pytest.fixture
def called():
    make_smf_genome.main("sim", "direct", 30_000)
    call("sim.bam", "--modality", "direct")


@pytest.mark.parametrize("modality", ["direct", "deaminase", "conversion"])
def test_the_track_follows_the_truth(modality):
    make_smf_reads.main("sim", modality, 600, 3000, varied=True)
    call("sim.bam", "--modality", modality, "--fasta", "sim.fa")
    pileup("called.bam")
    truth = np.load("sim.npz")["accessible"].mean(axis=0)[100:-100]
    share, depth = share_and_depth("amp", 100, 2900)
    assert np.corrcoef(share, truth)[0, 1] > (0.9 if modality == "conversion" else 0.97)
    assert abs(share.mean() - truth.mean()) < 0.03
    assert np.median(depth) == 600


@pytest.mark.parametrize("feature", ["accessible", "nucleosome", "footprint"])
def test_each_haplotype_and_all_together_are_counted_as_the_tags_say(called, feature):
    summary = pileup("called.bam", "--feature", feature, "--by", "HP")
    assert len(summary["outputs"]) == 6
    rows = records("called.bam", "chr2")
    assert_counted(rows, feature, "chr2", 0, 10_000)
    for value in "12":
        own = [row for row in rows if tags_of(row)["HP"] == value]
        assert_counted(own, feature, "chr2", 0, 10_000, f"out.HP{value}")


def test_order_files_regions_and_gzip_change_no_value(called):
    pileup("called.bam", "--by", "Sample")
    rows = records("called.bam")[::-1]
    halves = [write_bam(f"{i}.bam", "called.bam", rows[i::2]) for i in (0, 1)]
    pileup(*halves, output="halves.bedgraph.gz")
    assert (
        gzip.decompress(Path("halves.bedgraph.gz").read_bytes())
        == Path("out.bedgraph").read_bytes()
    )
    assert_counted(
        [row for row in rows if row[2] == "chr1" and tags_of(row)["BC"] == "barcode02"],
        "accessible",
        "chr1",
        0,
        10_000,
        "out.barcode02",
    )
    pileup(
        "called.bam",
        "--regions",
        "chr2:101-900 chr2:801-2000",
        "--min-depth",
        5,
        output="part.bedgraph",
    )
    whole, part = (bedgraph(f"{name}.bedgraph", "chr2", 0, 10_000) for name in ("out", "part"))
    whole[:100] = whole[2000:] = np.nan
    np.testing.assert_array_equal(part, whole)
    assert "chr1" not in Path("part.bedgraph").read_text()


def test_pybigwig_reads_the_values_and_the_zoom_levels_of_many_contigs():
    rng = np.random.default_rng(0)
    lengths = {f"contig{i}": 500 for i in range(600)} | {"long": 3_000_000}
    places = [(name, 0) for name in lengths] + [
        ("long", int(at)) for at in rng.integers(0, 2_999_000, 9000)
    ]
    rows = []
    for contig, start in places:
        tags = [f"Ma:Z:400;nuc.:1-{(cut := rng.integers(100, 300))};msp.:{cut + 1}-{400 - cut}"]
        rows.append(record("read", "A" * 400, start, contig=contig, tags=tags).split("\t"))
    write_bam(
        "in.bam", "".join(f"@SQ\tSN:{name}\tLN:{size}\n" for name, size in lengths.items()), rows
    )
    pileup("in.bam")
    pileup("in.bam", output="out.bw")
    assert from_bigwig("out.bw", "track.chroms()") == lengths
    for part in ("", ".depth"):
        lines = [line.split("\t") for line in Path(f"out{part}.bedgraph").read_text().splitlines()]
        runs = from_bigwig(
            f"out{part}.bw",
            "[(name, *run) for name in sorted(track.chroms()) for run in track.intervals(name)]",
        )
        assert [run[:3] for run in runs] == [
            [name, int(start), int(end)] for name, start, end, _ in lines
        ]
        np.testing.assert_allclose(
            [run[3] for run in runs], [float(line[3]) for line in lines], atol=1e-6
        )
    values = bedgraph("out.bedgraph", "long", 0, 2**21)
    for bins in (8, 512):
        zoomed = from_bigwig("out.bw", f"track.stats('long', 0, 2**21, nBins={bins})")
        np.testing.assert_allclose(zoomed, np.nanmean(values.reshape(bins, -1), axis=1), atol=1e-4)
    covered = from_bigwig("out.bw", "track.header()['nBasesCovered']")
    assert covered == sum(int(line[2]) - int(line[1]) for line in lines)


def test_mates_count_once_where_they_overlap_and_a_long_deletion_has_no_state():
    def mate(flag, start, cigar):
        return record("pair", "A" * 100, start, flag, cigar, tags=["as:B:I,0", "al:B:I,100"])

    write_sam([mate(99, 0, "100M"), mate(147, 50, "20M5D40M200D40M")], {"amp": "A" * 400})
    assert pileup("in.sam")["reads"] == 1
    assert Path("out.depth.bedgraph").read_text() == "amp\t0\t115\t1\namp\t315\t355\t1\n"


def test_forty_thousand_molecules_at_one_base_are_all_counted():
    write_sam([record(f"r{i}", "A", 3, tags=["Ma:Z:1;msp.:1-1"]) for i in range(40_000)])
    pileup("in.sam")
    assert Path("out.depth.bedgraph").read_text() == "amp\t3\t4\t40000\n"


@pytest.mark.parametrize(
    "tags",
    [
        ["Ma:Z:99;msp.:1-5"],
        ["Ma:Z:20;msp.:1-x"],
        ["as:B:I,10", "al:B:I,11"],
        ["ns:B:I,1,5", "nl:B:I,2"],
    ],
)
def test_tags_that_do_not_fit_the_read_are_not_counted(tags):
    write_sam(
        [record("bad", "A" * 20, tags=tags), record("good", "A" * 20, tags=["Ma:Z:20;msp.:1-5"])]
    )
    assert pileup("in.sam")["skipped_stale_tags"] == 1
    assert Path("out.depth.bedgraph").read_text() == "amp\t0\t5\t1\n"


@pytest.mark.parametrize("modality", ["direct", "deaminase"])
def test_the_modified_share_is_that_of_the_planted_calls(modality):
    make_smf_reads.main("sim", modality, 100, 1000)
    pileup("sim.bam", "--feature", "modified", "--modality", modality, "--fasta", "sim.fa")
    calls = np.load("sim.npz")["calls"]
    depth = np.where((calls >= 0).any(axis=0), (calls >= 0).sum(axis=0), np.nan)
    ours = share_and_depth("amp", 100, 900)
    np.testing.assert_allclose(ours[0], ((calls == 1).sum(axis=0) / depth)[100:900], atol=1e-6)
    np.testing.assert_array_equal(ours[1], depth[100:900])


def test_a_stage_gives_its_states_and_counts_a_read_in_two_regions_once():
    make_smf_reads.main("sim", "direct", 80, 2500, varied=True)
    flags = ["sim.bam", "--modality", "direct", "--fasta", "sim.fa", "--no-umap"]
    run("smf", "run", *flags, "-o", "whole")
    data = read("whole/hmm.h5ad")[:, 200:2300]
    states, signs = data.layers["hmm_state_calls"], data.layers["nan0_0minus1"]
    pileup("whole/hmm.h5ad", "--by", "Sample")
    np.testing.assert_allclose(share_and_depth("amp", 200, 2300)[0], states.mean(axis=0), atol=1e-6)
    own = states[data.obs["Sample"] == "barcode03"].mean(axis=0)
    np.testing.assert_allclose(
        share_and_depth("amp", 200, 2300, "out.barcode03")[0], own, atol=1e-6
    )
    shares = []
    for feature in ("nucleosome", "footprint"):
        pileup("whole/hmm.h5ad", "--feature", feature)
        shares.append(share_and_depth("amp", 200, 2300)[0])
    unexplained = 1 - states.mean(axis=0) - sum(shares)
    assert shares[1].max() > 0.1
    assert unexplained.min() > -1e-5
    assert unexplained.mean() < 0.005
    pileup("whole/raw.h5ad", "--feature", "modified")
    np.testing.assert_array_equal(
        np.nan_to_num(share_and_depth("amp", 200, 2300)[1]), (signs != 0).sum(axis=0)
    )

    run("smf", "run", *flags, "--regions", "amp:1-1500 amp:1001-2500", "-o", "two")
    pileup("two/hmm.h5ad")
    assert np.nanmax(share_and_depth("amp", 0, 2500)[1]) == 80


@pytest.mark.parametrize(
    "arguments, status, named",
    [
        (["called.bam", "-o", "out.bed"], 2, ".bedgraph"),
        (["called.bam", "-o", "out.bw.gz"], 2, ".bw"),
        (["sim.bam", "-o", "out.bw"], 1, "smf call"),
        (["called.bam", "-o", "out.bw", "--by", "PS"], 1, "PS"),
        (["called.bam", "-o", "out.bw", "--min-depth", 999], 1, "--min-depth"),
        (["called.bam", "-o", "out.bw", "--modality", "deaminase"], 1, "was called as direct"),
        (["called.bam", "-o", "taken.bw", "--by", "HP"], 1, "taken.HP2.bw"),
    ],
)
def test_refusals(called, arguments, status, named):
    Path("taken.HP2.bw").touch()
    assert named in refusal("smf", "pileup", *arguments, status=status)


@pytest.mark.parametrize("name", ["out.bw", "out.bedgraph", "out.bam", "out"])
def test_bed_refuses_another_extension(name):
    Path("hmm.h5ad").touch()
    assert "smf pileup" in refusal("smf", "bed", "hmm.h5ad", "-o", name, status=2)


@pytest.mark.corpus
@pytest.mark.parametrize(
    "name, contig, start",
    [("fibertools/NAPA.bam", "chr19", 47_514_000), ("field/ft_ctcf.bam", "chr4", 3_046_000)],
)
def test_the_tags_of_fibertools_are_counted_as_they_are(name, contig, start):
    path = CORPUS / "smf" / name
    pileup(path, "--feature", "nucleosome")
    rows = [row for row in records(path, "-F", "0x904") if row[2] == contig]
    assert_counted(rows, "nucleosome", contig, start, start + 3000)
    assert "--replace-tags" in refusal(
        "smf", "pileup", path, "--feature", "footprint", "-o", "tf.bw"
    )
