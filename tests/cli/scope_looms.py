"""SCope looms laid out as pySCENIC, SCENIC+ and VSN write them: 6 cells and 5 genes."""

import base64
import json
import zlib

import numpy as np

from looms import counts, text, write_loom

CELLS, GENES = 6, 5
LABELS = [10, 2, 2, 7, -1, 99]


def table(length, names, dtype="f4", seed=0):
    """Every value is different, except in masks."""
    rng = np.random.default_rng(seed)
    records = np.zeros(length, [(name, dtype) for name in names])
    for name in names:
        records[name] = rng.random(length) if dtype[0] == "f" else rng.integers(0, 2, length)
    return records


def compressed(metadata):
    return base64.b64encode(zlib.compress(json.dumps(metadata).encode())).decode()


def threshold(regulon, value):
    return {
        "regulon": regulon,
        "defaultThresholdValue": value,
        "defaultThresholdName": "gmm",
        "allThresholds": {"gmm": value, "tail": value + 1},
        "motifData": f"{value}.png",
    }


def write(members, metadata, encode=json.dumps):
    stored = {} if metadata is None else {"attrs/MetaData": encode(metadata)}
    return write_loom(counts(GENES, CELLS), members | stored)


def pyscenic(regulons=("ATF3_(+)", "TP53_(+)")):
    xs, ys = (table(CELLS, ["-1", "0", "1"], seed=seed) for seed in (1, 2))
    members = {
        "col_attrs/RegulonsAUC": table(CELLS, regulons),
        "row_attrs/Regulons": table(GENES, regulons, "i8"),
        "col_attrs/Embedding": np.rec.fromarrays([xs["-1"], ys["-1"]], names="_X,_Y"),
        "col_attrs/Embeddings_X": xs,
        "col_attrs/Embeddings_Y": ys,
        "col_attrs/Clusterings": np.array([(i % 2,) for i in range(CELLS)], [("0", "i8")]),
        "col_attrs/ClusterID": np.arange(CELLS).reshape(-1, 1) % 2,
        "col_attrs/nGene": np.arange(CELLS),
        "attrs/title": "sample",
        "attrs/SCopeTreeL1": "tree",
    }
    names = {-1: "tSNE (default)", 0: "UMAP", 1: "PCA 1/2"}
    clusters = [{"id": 0, "description": "B"}, {"id": 1, "description": "A & more"}]
    metadata = {
        "embeddings": [{"id": id_, "name": name} for id_, name in names.items()],
        "annotations": [{"name": "", "values": []}],
        "clusterings": [{"id": 0, "group": "celltype", "name": "Cell Type", "clusters": clusters}],
        "regulonThresholds": [threshold(name, i / 4) for i, name in enumerate(regulons)],
    }
    return members, metadata


def aucell():
    """What `pyscenic aucell` adds to its input: no embedding, and only thresholds in MetaData."""
    members, metadata = pyscenic(("ATF3(+)", "TP53(+)"))
    kept = ("col_attrs/RegulonsAUC", "row_attrs/Regulons", "col_attrs/nGene")
    thresholds = [entry | {"motifData": ""} for entry in metadata["regulonThresholds"]]
    return {path: members[path] for path in kept}, {"regulonThresholds": thresholds}


def vsn():
    """Its ids are sparse, out of order and partly strings, and it was curated in the viewer."""
    members, metadata = pyscenic()
    del members["col_attrs/RegulonsAUC"], members["row_attrs/Regulons"]
    for kind in ("Motif", "Track"):
        names = [f"{gene}_(+)-{kind.lower()}" for gene in ("ATF3", "TP53")]
        members[f"col_attrs/{kind}RegulonsAUC"] = table(CELLS, names)
        for name in ("Regulons", "RegulonGeneWeights", "RegulonGeneOccurrences"):
            members[f"row_attrs/{kind}{name}"] = table(GENES, names, "i8")
    members["col_attrs/Clusterings"] = np.rec.fromarrays([LABELS, [0] * CELLS], names="5,3")
    members["col_attrs/Tissue"] = text(*"xyxyxy")
    for seed, (ending, dtype) in enumerate([("", "i8"), ("_pval", "f8"), ("_avg_logFC", "f8")]):
        members[f"row_attrs/ClusterMarkers_5{ending}"] = table(GENES, ["10", "2", "7"], dtype, seed)

    clusters = [
        {"id": 10, "description": "T", "cell_type_annotation": [{"data": {"label": "T cell"}}]},
        {"id": "2", "description": "T"},
        {"id": 7, "description": 7},
    ]
    metrics = [
        {"accessor": a, "name": a.upper(), "description": "?"} for a in ("pval", "avg_logFC")
    ]
    metadata["clusterings"] = [
        {
            "id": "5",
            "name": "Tissue",
            "clusters": clusters,
            "clusterColors": ["ten", "two", "seven"],
            "clusterMarkerMetrics": metrics,
        },
    ]
    metadata["embeddings"][1]["trajectory"] = {"nodes": ["a"], "edges": [], "coordinates": []}
    metadata["annotations"] = [{"name": "Tissue", "values": ["y", "x"], "colors": ["red", "blue"]}]
    metadata["regulonThresholds"] = [threshold("ATF3_(+)-motif", 0.5)]
    metadata["regulonSettings"] = {"min_regulon_gene_occurrence": 5, "min_genes_regulon": 5}
    metadata["ownKey"] = {"quote": "&quot; é"}
    return members, metadata


def scenic_plus():
    members, metadata = pyscenic(("ATF3_+_+_(12r)", "TP53_extended_+_-_(7r)"))
    members["row_attrs/Gene"] = text("chr1:100-200", "chr1:300-400", "chrX:5-9", "ATF3", "Topic_1")
    members["row_attrs/linkedGene"] = text("A; B", "", "C", "", "")
    return members, metadata
