"""Help, the man page and completion, for every command."""

import re
import shlex
import subprocess

import pytest

from support import refusal, run


def commands(*words):
    text = run(*words, "--help").stdout
    yield words, text
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  (\S+)", listed[1], re.MULTILINE) if listed else ():
        yield from commands(*words, name)


def test_every_command_has_an_example_that_parses():
    page = run("manual").stdout
    found = dict(commands())
    assert {("attach",), ("export", "sparse")} < set(found)
    for words, text in found.items():
        # Newer versions of CLI11 drop the example's indent.
        example = re.search(r"Example:\n.*?(adata [^|)\n]*)", text)[1]
        assert example.startswith(" ".join(["adata", *words]))
        assert "Commands:" in text or f".SS {' '.join(['adata', *words])}\n" in page
        # A mistake in the example's own flags would come before its missing files.
        result = run(*shlex.split(example)[1:], status=None)
        assert "--help" not in result.stderr, example


def offered(line):
    asking = f"COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _adata"
    script = run("completion").stdout + asking + "; echo ${COMPREPLY[*]}"
    return subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()


def test_completion():
    assert offered("adata con") == ["convert", "concat"]
    assert offered("adata export sp") == ["sparse"]
    assert offered("adata export sparse in.h5ad --overw") == ["--overwrite"]
    assert offered("adata concat a --join ''") == ["inner", "outer"]
    assert offered("adata convert in") == []


def test_footprinting_is_listed_and_completed():
    assert ("smf", "run") in dict(commands())
    assert offered("adata smf sp") == ["spatial"]
    assert offered("adata smf run in.bam --split") == ["--split-regions"]


# Its name keeps it among the tests that run on a build without footprinting.
@pytest.mark.parametrize("words", ["", "--help", "run reads.bam --fasta ref.fa -o results"])
def test_a_command_that_was_left_out_says_so(words):
    if "smf" in offered("adata sm"):
        pytest.skip("this build has footprinting")
    line = refusal("smf", *words.split(), status=2)
    assert re.search("built without footprinting.*Install the wheel", line)
