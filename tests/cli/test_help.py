"""Help, the man page and completion, for every command."""

import re
import shlex
import subprocess

from support import run


def commands(*words):
    text = run(*words, "--help").stdout
    yield words, text
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    for name in re.findall(r"^  (\S+)", listed[1], re.MULTILINE) if listed else ():
        yield from commands(*words, name)


def test_every_command_has_an_example_that_parses():
    page = run("manual").stdout
    found = dict(commands())
    assert {("attach",), ("export", "sparse"), ("smf", "run")} < set(found)
    for words, text in found.items():
        example = re.search(r"Example:\n  .*?(adata [^|)\n]*)", text)[1]
        assert example.startswith(" ".join(["adata", *words]))
        assert "Commands:" in text or f".SS {' '.join(['adata', *words])}\n" in page
        # A mistake in the example's own flags would come before its missing files.
        result = run(*shlex.split(example)[1:], status=None)
        assert "--help" not in result.stderr, example


def test_completion():
    def offered(line):
        asking = f"COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _adata"
        script = run("completion").stdout + asking + "; echo ${COMPREPLY[*]}"
        return subprocess.run(
            ["bash", "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()

    assert offered("adata con") == ["convert", "concat"]
    assert offered("adata smf sp") == ["spatial"]
    assert offered("adata smf run in.bam --split") == ["--split-regions"]
    assert offered("adata concat a --join ''") == ["inner", "outer"]
    assert offered("adata convert in") == []
