"""The default proposer: a search over named parameters that stays near the best so far."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gpulab.agent.log import Candidate, Log, Value
from gpulab.agent.loop import Stop

PATIENCE = 12  # attempts with no gain, after every single change has been tried
_MOST_RANKED = 20_000
Point = tuple[int, ...]  # for each parameter, the place of its value in its list


@dataclass(frozen=True)
class Search:
    """It keeps no state but the log, so a resumed run goes on where it was."""

    parameters: Mapping[str, Sequence[Value]]

    def __call__(self, log: Log, wanted: int, seconds: float) -> list[Candidate]:
        tried = {self._point(attempt.candidate): attempt for attempt in log.attempts}
        best = self._point(log.leader.candidate)
        singles = [point for point in self._changes(best, 1) if point not in tried]
        since_gain = len(log.attempts) - 1 - log.attempts.index(log.leader)
        if not singles and since_gain >= PATIENCE + sum(len(values) - 1 for values in self.parameters.values()):
            raise Stop("nothing near the best improves on it")

        effects = self._effects({point: a.score for point, a in tried.items() if a.score is not None})

        def guess(point: Point) -> float:
            return sum(effect[place] for effect, place in zip(effects, point, strict=True))

        def steps(point: Point) -> int:
            return sum(abs(a - b) for a, b in zip(point, best, strict=True))

        several = itertools.chain.from_iterable(self._changes(best, n) for n in range(2, len(best) + 1))
        others = [point for point in itertools.islice(several, _MOST_RANKED) if point not in tried]
        # Changes that each helped alone may help more together. They get up to half of a batch.
        mixes = sorted((point for point in others if guess(point) < guess(best) - 0.02), key=guess)
        share = wanted // 2 if wanted > 1 else len(log.attempts) % 2
        singles.sort(key=lambda point: (steps(point), guess(point)))
        others.sort(key=lambda point: (steps(point), guess(point)))
        chosen = list(dict.fromkeys([*mixes[:share], *singles, *others]))[:wanted]
        if not chosen:
            raise Stop("every setting has been tried")
        named = self.parameters.items()
        return [Candidate({name: values[i] for (name, values), i in zip(named, p, strict=True)}) for p in chosen]

    def _point(self, candidate: Candidate) -> Point:
        return tuple(list(values).index(candidate.settings[name]) for name, values in self.parameters.items())

    def _changes(self, centre: Point, count: int) -> Iterator[Point]:
        """The points that differ from `centre` in exactly that many parameters."""
        sizes = [len(values) for values in self.parameters.values()]
        for axes in itertools.combinations(range(len(sizes)), count):
            yield from itertools.product(
                *([i for i in range(sizes[a]) if i != own] if a in axes else [own] for a, own in enumerate(centre))
            )

    def _effects(self, scores: Mapping[Point, float]) -> list[list[float]]:
        """What each value adds to the logarithm of the score, if the parameters acted independently.

        They do not, so the fit trusts the good points most: it is near those that the search goes on.
        """
        sizes = [len(values) for values in self.parameters.values()]
        starts = np.cumsum([0, *sizes])
        rows = np.zeros((len(scores), starts[-1]))
        for row, point in zip(rows, scores, strict=True):
            row[starts[:-1] + point] = 1
        logarithms = np.array([math.log(score) for score in scores.values()])
        weights = np.exp(logarithms.min() - logarithms)
        weighted = rows.T * weights**2
        centred = logarithms - np.average(logarithms, weights=weights**2)
        fitted = np.linalg.solve(weighted @ rows + 0.001 * np.eye(starts[-1]), weighted @ centred)
        return [fitted[first:last].round(9).tolist() for first, last in itertools.pairwise(starts)]
