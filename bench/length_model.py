"""A stored model of lengths, spelled out as a plain hidden Markov model from the manual's account.

It shares no code with adata. Its states are a kind of run and an age in steps.
"""

from typing import Any

import numpy as np
import scipy.sparse
from scipy.special import logsumexp

Array = Any

ACCESSIBLE, PROTECTED = ("linker", "open"), ("long_protected", "short_protected")
STEP, LONGEST, LOG_PER_LEVEL, TOP_LEVEL = 4, 64, 0.125, 20


def contexts_at(sequence: str, positions: Array) -> list[str]:
    padded = "NN" + sequence + "NN"
    words = [padded[at : at + 5] for at in positions]
    opposite = str.maketrans("ACGT", "TGCA")
    words = [word[::-1].translate(opposite) if word[2] in "GT" else word for word in words]
    return [word.replace("N", "A") for word in words]


def neighbourhoods(positions: Array, modified: Array) -> Array:
    first = np.searchsorted(positions, positions - 6)
    before = np.r_[0, np.cumsum(modified)]
    ones = before[:-1] - before[first]
    return 3 * np.minimum(ones, 2) + np.minimum(np.arange(len(positions)) - first - ones, 2)


class LengthModel:
    def __init__(self, uns: Any, number: int) -> None:
        def own(key: str) -> Any:
            return uns[key][uns[key]["model"] == number]

        self.numbers = own("hmm_length_models").iloc[0]
        self.contexts = own("hmm_contexts").set_index("context")
        self.neighbours = own("hmm_neighbours")
        # A protected run's first step may begin with either accessible kind's last bases.
        self.states = [(kind, age, "") for kind in ACCESSIBLE for age in range(LONGEST + 1)]
        self.states += [(kind, age, "") for kind in PROTECTED for age in range(1, LONGEST + 1)]
        self.states += [(kind, 0, before) for kind in PROTECTED for before in ACCESSIBLE]
        self.moves = self.transitions(own("hmm_lengths"))
        balance = np.vstack([self.moves.T - np.eye(len(self.states)), np.ones(len(self.states))])
        wanted = np.r_[np.zeros(len(self.states)), 1]
        self.start = np.linalg.lstsq(balance, wanted, rcond=None)[0].clip(0)

    def transitions(self, lengths: Any) -> Array:
        place = {state: i for i, state in enumerate(self.states)}
        moves = np.zeros((len(place), len(place)))
        for (kind, age, _), row in zip(self.states, moves, strict=True):
            chances = lengths[kind].to_numpy()
            left = max(1 - chances[:age].sum(), 1e-300)
            leave = self.numbers[f"leave_{kind}"] if age == LONGEST else min(chances[age] / left, 1)
            row[place[kind, min(age + 1, LONGEST), ""]] = 1 - leave
            if kind in ACCESSIBLE:
                borders = {(to, 0, kind): self.numbers[f"{kind}_beside_{to}"] for to in PROTECTED}
            else:
                borders = {(to, 0, ""): self.numbers[f"{to}_beside_{kind}"] for to in ACCESSIBLE}
            for state, share in borders.items():
                row[place[state]] = leave * share / sum(borders.values())
        return moves

    def frames(self, positions: Array, modified: Array, contexts: list[str], level: int) -> Array:
        """Steps x states: the chance of each step's calls."""
        near, rates = neighbourhoods(positions, modified), self.contexts.loc[contexts]
        offsets = positions - positions[0]

        def likelihoods(state: str, log_factor: Array) -> Array:
            rate = (1 - (1 - rates[state].to_numpy()) ** np.exp(log_factor)).clip(0.001, 0.995)
            values = np.ones((offsets[-1] // STEP + 1) * STEP)
            values[offsets] = np.where(modified, rate, 1 - rate)
            return values.reshape(-1, STEP)

        def switching(first: Array, second: Array) -> Array:
            return np.mean([first[:, :k].prod(1) * second[:, k:].prod(1) for k in range(STEP)], 0)

        covered = likelihoods("protected", self.neighbours["protected"].to_numpy()[near])
        columns = {(False, ""): covered.prod(1)}
        for kind in ACCESSIBLE:
            shift = np.rint(self.neighbours["accessible"].to_numpy()[near] / LOG_PER_LEVEL)
            shift += level + np.rint(self.numbers[f"{kind}_effect"] / LOG_PER_LEVEL)
            own = likelihoods("accessible", shift.clip(-TOP_LEVEL, TOP_LEVEL) * LOG_PER_LEVEL)
            columns |= {(False, kind): own.prod(1), (True, kind): switching(covered, own)}
            columns[True, "after " + kind] = switching(own, covered)
        names = [
            (age == 0, kind if kind in ACCESSIBLE else "after " + before if before else "")
            for kind, age, before in self.states
        ]
        return np.stack([columns[name] for name in names], axis=1)

    def log_likelihood(self, positions: Array, modified: Array, contexts: list[str]) -> float:
        """Averaged over the read's activity, so nothing is fitted to the read itself."""
        levels = np.arange(-14, 15, 2)
        spread = max(self.numbers["activity_spread"], 1e-3)
        prior = -0.5 * (levels * LOG_PER_LEVEL / spread) ** 2
        frames = np.stack(
            [self.frames(positions, modified, contexts, one) for one in levels.tolist()], 2
        )
        forward = scipy.sparse.csr_matrix(self.moves.T)
        belief, total = self.start[:, None], prior - logsumexp(prior)
        for frame in frames:
            belief = belief * frame
            scale = belief.sum(axis=0)
            belief, total = forward @ (belief / scale), total + np.log(scale)
        return float(logsumexp(total))
