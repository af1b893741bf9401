"""Footprinting of single molecules, from aligned reads to AnnData and a report.

The settings are the flags of `adata smf`, with underscores. Lists, pairs and mappings are Python's.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

from adatakit import _core
from adatakit._arguments import command_line, keywords_of, path_of, paths_of
from adatakit._calls import Engine, summary_of, tell
from adatakit.errors import UsageError
from adatakit.options import (
    Function,
    Names,
    PathLike,
    Resources,
    Writing,
    document,
    documented,
    help_of,
)
from adatakit.results import Result, Summary

available: bool = hasattr(_core, "smf_run")
"""Whether this package was built with footprinting."""


@dataclass(frozen=True, repr=False)
class Step(Summary):
    """One stage or report of a run. `region` is empty unless regions are split."""

    name: str
    region: str
    output: Path
    status: Literal["made", "reused", "skipped"]

    def __fspath__(self) -> str:
        return str(self.output)

    def _title(self) -> str:
        return f"{self.status.capitalize()} {self.output}"


@dataclass(frozen=True, repr=False)
class Run(Summary):
    """The folder of results, and its steps in order. `run["hmm"]` is the step of that name."""

    output: Path
    steps: list[Step]

    def __getitem__(self, name: str) -> Step:
        found = [step for step in self.steps if step.name == name]
        if len(found) != 1:
            raise KeyError(f"{len(found)} steps are called {name!r}. Look through `steps`.")
        return found[0]

    def _title(self) -> str:
        return f"Footprinting in {self.output}"

    def _lines(self) -> list[object]:
        return [*super()._lines(), *(step._title() for step in self.steps if step.name != "read")]


@dataclass(frozen=True, repr=False)
class Written(Summary):
    """The `output`, and all `files` that were written, of which it is the first."""

    output: Path
    files: list[Path]

    def __fspath__(self) -> str:
        return str(self.output)

    def _title(self) -> str:
        return f"Wrote {', '.join(map(str, self.files))}"


def _require_footprinting() -> None:
    if not available:
        raise UsageError(
            "This adatakit was built without footprinting, which needs htslib, igraph and Spectra. "
            "Install the wheel, or build the package where those are installed.",
            "usage",
        )


def _settings_of(stage: str) -> dict[str, str]:
    settings = _core.smf_settings(stage) if available else []
    return {
        name: f"{text}{f' (default: {usual})' * bool(usual)}." for name, text, usual in settings
    }


def _with_settings(function: Function) -> Function:
    stage = function.__name__
    replacing = {"overwrite": "Replace an existing output."}
    rerunning = {
        "overwrite": "Also replace files that no earlier run made, or that were changed since."
    }
    files = {"run": rerunning, "call": replacing, "pileup": replacing}
    return document(
        function,
        {"config": "An experiment config in smftools' CSV form, which other settings override."}
        | _settings_of(stage)
        | files.get(stage, help_of(Writing))
        | help_of(Resources),
    )


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _keywords(stage: str, options: dict[str, Any]) -> dict[str, Any]:
    _require_footprinting()
    settings = _settings_of(stage)
    given = keywords_of(options).items()
    return {name: _as_text(value) if name in settings else value for name, value in given}


@_with_settings
def run(
    inputs: PathLike | Iterable[PathLike] = (), output: PathLike | None = None, **options: Any
) -> Run:
    """Make all four stages and the report in the folder `output`, reusing what is current.

    >>> made = ak.smf.run("reads.bam", "results", fasta="ref.fa", modality="direct")
    >>> molecules = ak.read(made["hmm"])
    """
    folder = None if output is None else path_of(output)
    sources, keywords = paths_of(inputs), _keywords("run", options | {"output": folder})
    argv = command_line("smf.run", sources, keywords)
    (made_in, fields), summary = Engine(keywords, folder and folder / "stage").report(
        lambda call: _core.smf_run(call, sources, keywords, argv)
    )
    steps = []
    for name, region, path, status, (facts, notes) in fields:
        steps.append(Step(facts, summary_of(facts, notes).notes, name, region, path, status))
        tell(steps[-1].notes)
    return Run(summary.facts, summary.notes, made_in, steps)


def _stage(name: str, sources: list[Path], output: PathLike, options: dict[str, Any]) -> Result:
    target, keywords = path_of(output), _keywords(name, options)
    argv = command_line(f"smf.{name}", [*sources, target], keywords)
    return Engine(keywords, target).write(
        target, keywords, lambda call: _core.smf_stage(call, name, sources, target, keywords, argv)
    )


@_with_settings
def raw(inputs: PathLike | Iterable[PathLike], output: PathLike, **options: Any) -> Result:
    """Turn alignments into a matrix of calls."""
    return _stage("raw", paths_of(inputs), output, options)


@_with_settings
def preprocess(input: PathLike, output: PathLike, **options: Any) -> Result:
    """Add binary calls, QC flags, duplicates and a UMAP to a raw stage."""
    return _stage("preprocess", [path_of(input)], output, options)


@_with_settings
def spatial(input: PathLike, output: PathLike, **options: Any) -> Result:
    """Add clusters, site-by-site statistics and the repeat length to a preprocess stage."""
    return _stage("spatial", [path_of(input)], output, options)


@_with_settings
def hmm(input: PathLike, output: PathLike, **options: Any) -> Result:
    """Add each base's state, footprints and peaks to a spatial stage."""
    return _stage("hmm", [path_of(input)], output, options)


def _stream(name: str, sources: list[Path], output: PathLike, options: dict[str, Any]) -> Written:
    target, keywords = path_of(output), _keywords(name, options)
    argv = command_line(f"smf.{name}", [*sources, target], keywords)
    files, summary = Engine(keywords, target).report(
        lambda call: _core.smf_stream(call, name, sources, target, keywords, argv)
    )
    return Written(summary.facts, summary.notes, target, files)


@_with_settings
def call(input: PathLike, output: PathLike, **options: Any) -> Written:
    """Copy alignments to a BAM file, and tag each read with its nucleosomes and footprints.

    >>> called = ak.smf.call("reads.bam", "called.bam", modality="direct")
    """
    return _stream("call", [path_of(input)], output, options)


@_with_settings
def pileup(inputs: PathLike | Iterable[PathLike], output: PathLike, **options: Any) -> Written:
    """Write the share of molecules that are accessible, and their number, as bigWig or bedGraph."""
    return _stream("pileup", paths_of(inputs), output, options)


@_with_settings
def sites(inputs: PathLike | Iterable[PathLike], output: PathLike, **options: Any) -> Result:
    """Centre molecules on the motifs of `bed`, and find how often each is bound."""
    return _stage("sites", paths_of(inputs), output, options)


def _plain_file(command: str, input: PathLike, output: PathLike, options: dict[str, Any]) -> Path:
    _require_footprinting()
    write: Callable[[_core.Call, Path, Path, dict[str, Any]], None] = getattr(_core, command)
    source, target, keywords = path_of(input), path_of(output), keywords_of(options)
    Engine(keywords, target).report(lambda call: write(call, source, target, keywords))
    return target


@documented
def report(
    input: PathLike,
    output: PathLike,
    *,
    region: str = "",
    overwrite: bool = False,
    **options: Unpack[Resources],
) -> Path:
    """Draw any stage on one offline page, or only a `region` such as "chr1:101-200"."""
    own = {"region": region, "overwrite": overwrite}
    return _plain_file("smf_report", input, output, {**options, **own})


@documented
def bed(
    input: PathLike,
    output: PathLike,
    *,
    features: str = "footprint",
    merged: bool = False,
    overwrite: bool = False,
    **options: Unpack[Resources],
) -> Path:
    """Write each read's `features`, a group or one class, as BED12 for a genome browser."""
    own = {"features": features, "merged": merged, "overwrite": overwrite}
    return _plain_file("smf_bed", input, output, {**options, **own})


@documented
def reference(
    fasta: PathLike,
    output: PathLike,
    *,
    conversion_types: Names = "5mC",
    overwrite: bool = False,
    **options: Unpack[Resources],
) -> Path:
    """Write the converted FASTA that conversion reads are aligned to."""
    types = conversion_types if isinstance(conversion_types, str) else ",".join(conversion_types)
    own = {"conversion_types": types, "overwrite": overwrite}
    return _plain_file("smf_reference", fasta, output, {**options, **own})
