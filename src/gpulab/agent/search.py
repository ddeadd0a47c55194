"""The default proposer: a search over named parameters, which guesses each untried setting's score from the tried."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.agent.log import Candidate, Log, Value
from gpulab.agent.loop import Stop

PATIENCE = 24  # attempts with no gain
_MOST_RANKED = 3000
_REACH, _REACH_OF_FAILURE = 0.7, 0.45  # how far an attempt speaks for others, with each parameter's range taken as 1
_CURIOSITY = 0.5  # what a guess's uncertainty is worth, against the guess itself
_CAUTION = 0.3  # the share of the best speed that a sure failure costs
Point = tuple[int, ...]  # for each parameter, the place of its value in its list


@dataclass(frozen=True)
class Search:
    """It keeps no state but the log, so a resumed run goes on where it was. List numbers in rising order."""

    parameters: Mapping[str, Sequence[Value]]

    def __call__(self, log: Log, wanted: int, seconds: float) -> list[Candidate]:
        tried = {self._point(attempt.candidate): attempt.score for attempt in log.attempts}
        start, best = self._point(log.attempts[0].candidate), self._point(log.leader.candidate)
        untried = [point for point in itertools.islice(self._around(best), _MOST_RANKED) if point not in tried]
        if not untried:
            raise Stop("every setting has been tried")
        # First, each parameter alone at the far end of its range: that shows which of them matter.
        chosen = [point for point in self._far_ends(start) if point not in tried][:wanted]
        if len(log.attempts) - log.attempts.index(log.leader) > PATIENCE:
            steps = np.abs(np.subtract(untried, best))  # last, a step in one parameter or in two
            chosen = list(itertools.compress(untried, (steps.max(axis=1) == 1) & (steps.sum(axis=1) <= 2)))[:wanted]
            if not chosen:
                raise Stop("nothing near the best improves on it")
        chosen += self._most_promising(untried, tried, chosen, wanted - len(chosen))
        named = self.parameters.items()
        return [Candidate({name: values[i] for (name, values), i in zip(named, p, strict=True)}) for p in chosen]

    @property
    def _sizes(self) -> list[int]:
        return [len(values) for values in self.parameters.values()]

    def _point(self, candidate: Candidate) -> Point:
        return tuple(list(values).index(candidate.settings[name]) for name, values in self.parameters.items())

    def _far_ends(self, start: Point) -> Iterator[Point]:
        for axis, (size, own) in enumerate(zip(self._sizes, start, strict=True)):
            yield (*start[:axis], size - 1 if 2 * own < size - 1 else 0, *start[axis + 1 :])

    def _around(self, centre: Point) -> Iterator[Point]:
        """Those that differ from it in one parameter, then in two, and so on."""
        for count in range(1, len(centre) + 1):
            for axes in itertools.combinations(range(len(centre)), count):
                others = [[i for i in range(size) if i != own] for size, own in zip(self._sizes, centre, strict=True)]
                yield from itertools.product(*(others[a] if a in axes else [own] for a, own in enumerate(centre)))

    def _likeness(self, these: Sequence[Point], those: Sequence[Point], reach: float) -> NDArray[Any]:
        """1 for a point with itself, falling with distance."""
        scale = np.maximum(np.array(self._sizes) - 1, 1) * reach
        a, b = np.array(these) / scale, np.array(those) / scale
        distance = np.sqrt(5 * np.maximum((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T, 0))
        return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))

    def _guess(self, points: Sequence[Point], known: Mapping[Point, float], reach: float) -> tuple[Any, Any]:
        """Gaussian-process regression: a value for each point, and how unsure it is, from 0 to 1."""
        among = self._likeness(list(known), list(known), reach) + 0.001 * np.eye(len(known))
        between = self._likeness(points, list(known), reach)
        weights = between @ np.linalg.inv(among)
        return weights @ list(known.values()), np.sqrt(np.maximum(1 - (weights * between).sum(axis=1), 0))

    def _most_promising(
        self, untried: list[Point], tried: Mapping[Point, float | None], pending: list[Point], count: int
    ) -> list[Point]:
        """Low guesses and unsure ones, away from whatever was pruned or failed, and not too like each other."""
        speeds = {point: 1 / score for point, score in tried.items() if score}
        top = max(speeds.values())
        speeds = {point: speed / top for point, speed in speeds.items()}
        mean = float(np.mean(list(speeds.values())))
        guess = mean + self._guess(untried, {p: speed - mean for p, speed in speeds.items()}, _REACH)[0]
        risk = self._guess(untried, {p: float(not score) for p, score in tried.items()}, _REACH_OF_FAILURE)[0]
        spread = max(float(np.std(list(speeds.values()))), 0.01)
        worth = guess - _CAUTION * np.clip(risk, 0, 1)
        worth[[point in pending for point in untried]] = -np.inf
        chosen: list[Point] = []
        for _ in range(min(count, int(np.isfinite(worth).sum()))):
            unsure = self._guess(untried, dict.fromkeys([*tried, *pending, *chosen], 0.0), _REACH)[1]
            place = int(np.argmax(worth + _CURIOSITY * spread * unsure))
            chosen.append(untried[place])
            worth[place] = -np.inf
        return chosen
