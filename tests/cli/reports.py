"""Makes reports, and unpacks the data that they hold."""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np

from reads import record, simulate
from support import run

ALL_GROUPS = ("--min-correlation-reads", "1")


def stages(modality, *inputs, last="hmm", **flags):
    """Runs the stages up to `last`, each with its flags, and returns the last one's file."""
    arguments = (*inputs, "--modality", modality)
    for name in ("raw", "preprocess", "spatial", "hmm"):
        output = Path(f"{name}.h5ad").resolve()
        run("smf", name, *arguments, *flags.get(name, ()), "-o", output)
        if name == last:
            return output
        arguments = (output,)
    raise ValueError(last)


def promoter():
    """An hmm stage of 400 reads on the 900 positions from amp:101, of which QC fails some."""
    simulate("direct", 400, 1400)
    Path("loci.bed").write_text("amp\t100\t1000\tthe promoter\n")
    return stages(
        "direct",
        "sim.bam",
        raw=("--fasta", "sim.fa", "--regions", "loci.bed"),
        preprocess=("--mapped-length", "1250,none", "--read-quality", "26,none"),
        spatial=ALL_GROUPS,
    )


def deaminase_reads(samples, length, reads_each, span=None):
    rng = np.random.default_rng(0)
    reference, span = rng.choice(list("ACGT"), length), span or length
    records = []
    for i in range(len(samples) * reads_each):
        start = rng.integers(length - span + 1)
        bases = reference[start : start + span].copy()
        bases[(bases == "C") & (rng.random(span) < 0.3)] = "T"
        tags = [f"BC:Z:{samples[i % len(samples)]}"]
        records.append(record(f"r{i}", "".join(bases), start, tags=tags))
    return records, {"amp": "".join(reference)}


def report_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text())[1])


def report(source, *flags):
    """Writes report.html, and returns the data that it holds."""
    run("smf", "report", source, "-o", "report.html", "--overwrite", *flags)
    return report_data("report.html")


def unpacked(text):
    return zlib.decompress(base64.b64decode(text))


def numbers(text):
    values = []
    for number in re.findall(rb"[\x80-\xff]*[\x00-\x7f]", unpacked(text)):
        value = sum((byte & 127) << 7 * i for i, byte in enumerate(number))
        values.append(~(value >> 1) if value & 1 else value >> 1)
    return np.array(values, int)


def runs(stored):
    return np.repeat(numbers(stored["values"]), numbers(stored["lengths"]))


def molecules(panel):
    return json.loads(unpacked(panel["molecules"]))
