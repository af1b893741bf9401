"""What the SCope 1.8 server needs of a loom, one check for each way in which it fails."""

import json
import re

import loompy
import numpy as np

from support import findings

ALLOWED_KEYS = {
    "embeddings": {"id", "name", "trajectory"},
    "clusterings": {"id", "name", "group", "clusterColors", "clusters", "clusterMarkerMetrics"},
    "annotations": {"name", "values", "colors"},
    "metrics": {"name"},
}


def check_listing(loom, metadata):
    """Any of these makes the server's listing of all looms raise, or leave this one out."""
    assert loom.ra["Gene"].dtype.kind in "OU"
    for name in ("SCopeTreeL1", "SCopeTreeL2", "SCopeTreeL3", "title"):
        assert name not in loom.attrs or isinstance(loom.attrs[name], str)
    for key, allowed in ALLOWED_KEYS.items():
        for entry in metadata.get(key, []):
            assert set(entry) <= allowed
            assert isinstance(entry["name"], str)
    for annotation in metadata.get("annotations", []):
        assert all(isinstance(value, str) for value in annotation["values"])
    clusterings = metadata.get("clusterings", [])
    for position, clustering in enumerate(clusterings):
        assert clustering["id"] == position
        assert all(isinstance(cluster["description"], str) for cluster in clustering["clusters"])
    for name in list(loom.ra.keys()):
        if marked := re.match(r"ClusterMarkers_(\d+)", name):
            assert int(marked[1]) < len(clusterings)
    for kind in ("", "Motif", "Track"):
        if f"{kind}RegulonsAUC" in loom.ca:
            names = loom.ca[f"{kind}RegulonsAUC"].dtype.names
            assert len({name.replace(" ", "_") for name in names}) == len(names)


def check_embeddings(loom, metadata):
    assert len(loom.ca["CellID"]) == loom.shape[1]
    if not metadata["embeddings"]:
        assert {"Embedding", "Embeddings_X", "Embeddings_Y"}.isdisjoint(loom.ca.keys())
        return
    assert loom.ca["Embedding"].dtype.names == ("_X", "_Y")
    ids = [int(embedding["id"]) for embedding in metadata["embeddings"]]
    assert -1 in ids
    assert len(set(ids)) == len(ids)
    for name in ("Embeddings_X", "Embeddings_Y"):
        assert all(str(id_) in loom.ca[name].dtype.names for id_ in ids if id_ != -1)


def check_clusterings(loom, metadata):
    for clustering in metadata.get("clusterings", []):
        codes = loom.ca["Clusterings"][str(clustering["id"])]
        ids = [cluster["id"] for cluster in clustering["clusters"]]
        assert codes.dtype.kind in "iu"
        assert set(codes) <= {-1, *ids}
        assert set(codes) != {-1}
        mask = f"ClusterMarkers_{clustering['id']}"
        if mask in loom.ra:
            metrics = clustering["clusterMarkerMetrics"]
            assert metrics
            for name in [mask, *(f"{mask}_{metric['accessor']}" for metric in metrics)]:
                assert set(map(str, ids)) <= set(loom.ra[name].dtype.names)


def check_annotations(loom, metadata):
    for annotation in metadata.get("annotations", []):
        assert not annotation["name"].startswith("Clustering_")
        assert set(map(str, loom.ca[annotation["name"]])) <= set(annotation["values"])
        assert len(annotation.get("colors", annotation["values"])) == len(annotation["values"])
    for metric in metadata.get("metrics", []):
        assert np.issubdtype(loom.ca[metric["name"]].dtype, np.number)


def check_regulons(loom, metadata):
    kinds = ("", "Motif", "Track")
    for kind in kinds:
        if f"{kind}Regulons" in loom.ra:
            assert not any(" " in name for name in loom.ra[f"{kind}Regulons"].dtype.names)
    for entry in metadata.get("regulonThresholds", []):
        assert " " not in entry["regulon"]
        assert entry["defaultThresholdName"] in entry["allThresholds"]
    if "regulonSettings" in metadata:
        assert any(f"{kind}RegulonGeneOccurrences" in loom.ra for kind in kinds)


def open_as_viewer(path):
    """Runs every check, and returns the open loom and its MetaData."""
    assert findings(path)[0] == {}
    loom = loompy.connect(path, "r", validate=False)
    metadata = json.loads(loom.attrs["MetaData"])
    for check in (
        check_listing,
        check_embeddings,
        check_clusterings,
        check_annotations,
        check_regulons,
    ):
        check(loom, metadata)
    return loom, metadata
