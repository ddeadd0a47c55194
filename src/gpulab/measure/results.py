"""A measurement of one ladder: its file format, and its table."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError
from gpulab.files import read_text, require_format, write_whole

FORMAT = 1


@dataclass(frozen=True)
class Time:
    """The median, and the 10th and 90th percentiles."""

    ms: float
    low_ms: float
    high_ms: float


@dataclass(frozen=True)
class Result:
    version: str
    source_sha256: str
    correct: bool
    time: Time | None = None  # never on the emulator
    counts: dict[str, int] = field(default_factory=dict)  # only on the emulator
    note: str = ""


@dataclass(frozen=True)
class Measurement:
    op: str
    shape: dict[str, int]
    target: str
    device: str
    date: str
    versions: dict[str, str]
    bytes_moved: int
    baseline: str
    results: tuple[Result, ...]
    rounds: int = 0
    baseline_time: Time | None = None
    copy_gb_per_s: float | None = None  # the card's ceiling, from the same run
    recorded: "Measurement | None" = None  # on the emulator: the course's own run on a GPU

    def gb_per_s(self, time: Time) -> float:
        return self.bytes_moved / time.ms / 1e6

    @property
    def title(self) -> str:
        shape = ", ".join(f"{name} = {size:,}" for name, size in self.shape.items())
        return f"{self.op}, {shape}, on {self.device}"

    def rows(self) -> list[dict[str, Any]]:
        """The results as `gpulab bench --json` gives them."""
        return [
            {
                "op": self.op,
                "version": result.version,
                "shape": self.shape,
                "correct": result.correct,
                **(asdict(result.time) if result.time else {"ms": None}),
                "baseline": self.baseline,
                "baseline_ms": self.baseline_time.ms if self.baseline_time else None,
                "gb_per_s": self.gb_per_s(result.time) if result.time else None,
                "counts": result.counts,
                "note": result.note,
            }
            for result in self.results
        ]


def save(measurement: Measurement, path: Path) -> None:
    data = asdict(measurement)
    del data["recorded"]
    write_whole(path, json.dumps({"format": FORMAT, **data}, indent=1) + "\n")


def load(path: Path) -> Measurement:
    def time(data: dict[str, float] | None) -> Time | None:
        return Time(**data) if data else None

    try:
        data = json.loads(read_text(path))
        require_format(data, FORMAT, path)
        del data["format"]
        results = tuple(Result(**{**result, "time": time(result["time"])}) for result in data["results"])
        return Measurement(**{**data, "results": results, "baseline_time": time(data["baseline_time"])})
    except (ValueError, KeyError, TypeError) as error:
        raise GpulabError(f"{path} is not a whole benchmark result: {error!r}.") from None
