"""Each read keeps its own footprint features through subset, split and concat."""

import json
from pathlib import Path

import pandas as pd
import pytest

from reads import simulate
from support import elements, read, run


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        simulate("direct", 120, 1200)
        run("smf", "run", "sim.bam", "--fasta=sim.fa", "--modality=direct", "--no-umap", "-o", ".")
    return folder


def features(path):
    data = read(path)
    table = data.uns["hmm_features"]
    assert list(table["read"].cat.categories) == list(data.obs_names)
    assert list(table.index) == list(range(len(table)))
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def assert_features_of(path, whole):
    rows = whole.set_index("read", drop=False)
    names = [name for name in read(path).obs_names if name in rows.index]
    assert names
    pd.testing.assert_frame_equal(features(path), rows.loc[names].reset_index(drop=True))


def test_features_follow_their_reads(stages):
    whole = features(stages / "hmm.h5ad")
    run("subset", stages / "hmm.h5ad", "-q", "Strand == top", "-o", "top.h5ad")
    assert_features_of("top.h5ad", whole)
    run("split", stages / "hmm.h5ad", "--by", "Sample", "-o", "parts")
    parts = sorted(Path("parts").glob("*.h5ad"), reverse=True)
    assert sum(len(features(part)) for part in parts) == len(whole)
    for part in parts:
        assert_features_of(part, whole)

    run("concat", *parts, "--merge", "same", "--uns-merge", "first", "-o", "joined.h5ad")
    assert_features_of("joined.h5ad", whole)
    run("smf", "bed", stages / "hmm.h5ad", "-o", "whole.bed")
    run("smf", "bed", "joined.h5ad", "-o", "joined.bed")
    before, after = (
        sorted(Path(f"{name}.bed").read_text().splitlines()) for name in ("whole", "joined")
    )
    assert before == after


def concat(*arguments):
    return json.loads(run("concat", *arguments, "-o", "out.h5ad", "--overwrite", "--json").stdout)


def test_features_are_never_given_to_the_wrong_read(stages):
    twice = [stages / "hmm.h5ad"] * 2
    assert "names repeat" in elements(concat(*twice), "left_out")["uns/hmm_features"]
    assert "hmm_features" not in read("out.h5ad").uns

    concat(*twice, "--index-unique", "_", "--keys", "a,b")
    whole = features(twice[0])
    renamed = [whole.assign(read=whole["read"] + suffix) for suffix in ("_a", "_b")]
    assert_features_of("out.h5ad", pd.concat(renamed))

    mixed = [stages / "spatial.h5ad", twice[0], "--index-unique", "_", "--keys", "a,b"]
    assert "lacks it" in elements(concat(*mixed), "left_out")["uns/hmm_features"]
    assert (
        "no features" in elements(concat(*mixed, "--join", "outer"), "warnings")["uns/hmm_features"]
    )
    assert_features_of("out.h5ad", renamed[1])


def test_features_are_left_out_if_an_input_repeats_a_name(stages):
    data = read(stages / "hmm.h5ad")
    data.obs_names = [data.obs_names[0], *data.obs_names[:-1]]
    data.obs["first"] = [True] + [False] * (data.n_obs - 1)
    data.write_h5ad("repeated.h5ad")
    summary = json.loads(
        run("subset", "repeated.h5ad", "-q", "first", "-o", "a.h5ad", "--json").stdout
    )
    assert "names repeat" in elements(summary, "left_out")["uns/hmm_features"]
    assert "hmm_features" not in read("a.h5ad").uns

    concat("repeated.h5ad", stages / "hmm.h5ad", "--index-unique", "_", "--join", "outer")
    assert "hmm_features" not in read("out.h5ad").uns


@pytest.mark.parametrize("stage", ["raw", "preprocess", "spatial", "hmm"])
def test_the_parts_of_a_stage_join_to_a_stage(stages, stage):
    run("split", stages / f"{stage}.h5ad", "--by", "Sample", "-o", "parts")
    parts = sorted(Path("parts").glob("*.h5ad"))
    assert concat(*parts)["warnings"] == []
    assert f"stage {stage}: 0 errors" in run("validate", "out.h5ad").stdout

    warning = elements(concat(*parts, "--merge", "drop"), "warnings")["uns/smftools"]
    assert f"no valid {stage} stage" in warning
    assert "var/reference_id" in warning
