"""Small files that hold the keys of each stage."""

import subprocess

import numpy as np
import pandas as pd

from datasets import small
from support import ADATA

FLOATS = """read_length mapped_length reference_length read_quality mapping_quality reference_start
reference_end read_length_to_reference_length_ratio mapped_length_to_reference_length_ratio
mapped_length_to_read_length_ratio Raw_modification_signal max_insertion_length
max_deletion_length"""
CATEGORIES = "Experiment_name Experiment_name_and_barcode Barcode demux_type"
STAGES = ["raw", "preprocess", "spatial", "hmm"]


def at_stage(stage):
    labels = pd.Categorical(list("abab"))
    data = small(
        obs=dict.fromkeys(FLOATS.split(), 1.0) | dict.fromkeys(CATEGORIES.split(), labels),
        var={"reference_position": [0, 1, 2], "reference_id": labels[:3]},
        layers={"raw_mods": np.ones((4, 3), "f4")},
        uns={"smftools": {"schema_registry_version": "1"}},
    )
    reached = STAGES[: STAGES.index(stage) + 1]
    if "preprocess" in reached:
        data.obs["sequence__merged_cluster_id"] = labels
        data.obsm["X_umap"] = np.ones((4, 2))
        data.layers["nan0_0minus1"] = np.ones((4, 3), "i1")
        data.uns["duplicate_read_groups"] = {"size": [2]}
    if "spatial" in reached:
        data.obs["leiden"] = labels
        data.uns["positionwise_result"] = {"pearson": {}}
    if "hmm" in reached:
        data.layers["hmm_state_calls"] = np.ones((4, 3), "i1")
        data.uns["hmm_annotated"] = True
    return data


def record_step(*arguments, status=0):
    result = subprocess.run(
        [ADATA.parent / "tests/record_step", *arguments], capture_output=True, text=True
    )
    assert result.returncode == status, result.stderr
    return result.stderr
