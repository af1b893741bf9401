"""The velocity tutorial, judged by the time that its simulation knows."""

from pathlib import Path

import numpy as np
import pytest

import adatakit as ak
from tutorials import blocks, follow

pytestmark = pytest.mark.newest

PAGE = "tutorial-velocity.md"
STUDY = Path("build/tutorial/study")


def moves_forward(data):
    """Whether each cell's next step on the velocity graph leads to a later true time."""
    import scvelo as scv

    time = data.obs["true_time"]
    return scv.utils.get_transition_matrix(data, self_transitions=False) @ time.to_numpy() > time


def with_unspliced_of_other_cells(data, seed):
    import scvelo as scv

    wrong = data.copy()
    order = np.random.default_rng(seed).permutation(data.n_obs)
    wrong.layers["unspliced"] = data.layers["unspliced"][order]
    del wrong.var["velocity_genes"]
    scv.pp.moments(wrong)
    scv.tl.velocity(wrong, mode="deterministic")
    scv.tl.velocity_graph(wrong, show_progress_bar=False)
    return wrong


def test_velocities_point_forward_only_if_cells_have_their_own_counts():
    printed = follow(PAGE)
    # The last output is scVelo's figure for the cells that move forward, which has bounds below.
    for shown in blocks(PAGE, "text")[:-1]:
        assert shown in printed
    assert (STUDY / "figures/scvelo_stream.png").stat().st_size > 10_000

    data = ak.read(STUDY / "scvelo.h5ad")
    by_type = moves_forward(data).groupby(data.obs["cell_type"]).mean()
    assert set(by_type.index) == {"Stem cell", "Progenitor", "Neuron", "Astrocyte"}
    assert by_type.min() > 0.85

    # Neighbours share their noise, so one shuffle can favour either direction by chance.
    by_chance = [
        moves_forward(with_unspliced_of_other_cells(data, seed)).mean() for seed in range(10)
    ]
    assert 0.3 < np.mean(by_chance) < 0.6
    assert max(by_chance) < 0.85
