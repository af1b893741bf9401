"""Running the commands for whole genomes, and reading their BAM files and tracks by other means."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np

from support import run


def samtools(*arguments, **options):
    command = ["samtools", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def records(path, *arguments):
    return [line.split("\t") for line in samtools("view", path, *arguments).splitlines()]


def header(path):
    return samtools("view", "--no-PG", "-H", path)


def write_bam(path, like, rows):
    """`like` is a file with the header, or the header itself."""
    head = like if like.startswith("@") else header(like)
    samtools("view", "-b", "-o", path, input=head + "".join("\t".join(row) + "\n" for row in rows))
    return path


def tags_of(record):
    return {field[:2]: field[5:] for field in record[11:]}


def without(record, *tags):
    return record[:11] + [field for field in record[11:] if field[:2] not in tags]


def command(name, *arguments, output):
    return json.loads(run("smf", name, *arguments, "-o", output, "--overwrite", "--json").stdout)


def call(*arguments, output="called.bam"):
    return command("call", *arguments, output=output)


def arrays(record, starts, lengths):
    """The intervals of two of fibertools' arrays, along the read as it was sequenced."""
    tags = tags_of(record)
    columns = [map(int, tags.get(name, "I").split(",")[1:]) for name in (starts, lengths)]
    return [(start, start + length) for start, length in zip(*columns, strict=True)]


def annotations(record, kind):
    text = tags_of(record).get("Ma") or tags_of(record).get("MA", "")
    section = re.search(rf";{kind}[.+-][PQ]*:([^;]*)", text)
    pairs = re.findall(r"(\d+)-(\d+)", section[1] if section else "")
    return [(int(start) - 1, int(start) - 1 + int(length)) for start, length in pairs]


def along_seq(record, intervals):
    mask = np.zeros(len(record[9]), bool)
    for start, end in intervals:
        mask[start:end] = True
    return mask[::-1] if int(record[1]) & 16 else mask


def aligned_pairs(record):
    """The positions in SEQ and on the reference of each aligned base."""
    query, reference, pairs = 0, int(record[3]) - 1, []
    for length, operation in re.findall(r"(\d+)(\D)", record[5]):
        if operation in "M=X":
            pairs.append(np.arange(int(length))[:, None] + [query, reference])
        query += int(length) * (operation in "M=XIS")
        reference += int(length) * (operation in "M=XDN")
    return np.concatenate(pairs).T


def bedgraph(path, contig, start, end):
    values = np.full(end - start, np.nan)
    for line in Path(path).read_text().splitlines():
        name, first, last, value = line.split("\t")
        if name == contig:
            values[max(int(first) - start, 0) : max(int(last) - start, 0)] = float(value)
    return values


def from_bigwig(path, expression):
    """What pyBigWig, which only Debian's Python has, gives for an expression in `track`."""
    script = (
        f"import json, pyBigWig; track = pyBigWig.open({path!r}); print(json.dumps({expression}))"
    )
    return json.loads(subprocess.check_output(["/usr/bin/python3", "-I", "-c", script]))
