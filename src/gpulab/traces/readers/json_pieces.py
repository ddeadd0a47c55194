"""JSON files that are mostly one long array. Parsed whole, one would take six times its size in memory."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import islice
from typing import IO, Any

import msgspec

from gpulab.traces.readers.columns import Columns
from gpulab.traces.readers.helpers import Helpers, result, usable_cores

PIECE = 256 << 10  # small enough that its records stay in the CPU's cache
PIECES_ALONE = 40  # a file that goes on after these is worth starting other processes for
_MOST_WORKERS = 4
_BETWEEN_OBJECTS = re.compile(r"\}\s*,\s*(?=\{)")
Tables = defaultdict[str, Columns]
Take = Callable[[list[Any], Tables], None]
_job: list[Any] = []  # in a worker: its decoder, and what takes the records


def parse(text: str) -> Any:
    """Numbers with a fraction stay text, since a float would lose a timestamp's last digits."""
    return json.loads(text, parse_float=str, strict=False)


def parse_in_pieces(text: str, file: IO[str], opening: re.Pattern[str], record: Any, take: Take) -> tuple[Any, Tables]:
    """Parse a file that starts with `text`. `take` puts most of the array after `opening` into tables, from `record`s.

    The result is the document with the rest of that array still in it, and those tables.
    """
    tables: Tables = defaultdict(Columns)
    while not (found := opening.search(text)):
        if not (more := file.read(max(PIECE, len(text)))):
            return parse(text), tables
        text += more
    head, rest, taken = text[: found.end()], text[found.end() :], 0
    decoder = msgspec.json.Decoder(list[record], float_hook=str)
    while more := file.read(max(PIECE, len(rest))):
        rest += more
        # What parses up to such a comma is a list of whole records.
        for comma in islice(_commas_from_the_end(rest), 3):
            if (records := _records(f"[{rest[: comma.start() + 1]}]", decoder)) is not None:
                take(records, tables)
                rest, taken = rest[comma.end() :], taken + 1
                if taken % PIECES_ALONE == 0:
                    rest = _on_all_cores(rest, file, decoder, take, tables)
                break
    return parse(head + rest), tables


def _on_all_cores(rest: str, file: IO[str], decoder: Any, take: Take, tables: Tables) -> str:
    """Hands out pieces, guessing that their last comma ends a record. Returns the text from the first that failed."""
    if (workers := min(usable_cores(), _MOST_WORKERS)) < 2:
        return rest
    waiting: deque[tuple[str, Future[Tables | None] | None]] = deque()
    with closing(Helpers(workers, lambda: _job.extend([decoder, take]))) as helpers:
        while True:
            while len(waiting) < 3 * workers and (more := file.read(2 * PIECE)):
                rest += more
                if not (comma := next(_commas_from_the_end(rest), None)):
                    break
                waiting.append((rest[: comma.end()], helpers.start(_work, f"[{rest[: comma.start() + 1]}]")))
                rest = rest[comma.end() :]
            if not waiting or (done := result(waiting[0][1])) is None:
                break
            waiting.popleft()
            for kind, columns in done.items():
                tables[kind].extend(columns)
    return "".join([*(text for text, _ in waiting), rest])


def _work(text: str) -> Tables | None:
    (decoder, take), tables = _job, defaultdict[str, Columns](Columns)
    if (records := _records(text, decoder)) is None:
        return None
    take(records, tables)
    return tables


def _commas_from_the_end(text: str) -> Iterator[re.Match[str]]:
    place = len(text)
    while (place := text.rfind("}", 0, place)) >= 0:
        if comma := _BETWEEN_OBJECTS.match(text, place):
            yield comma


def _records(text: str, decoder: Any) -> Any:
    try:
        return decoder.decode(text)
    except ValueError as error:
        if "invalid character" not in str(error):
            return None
    try:  # torch leaves control characters in its strings, which only the slower parser allows
        return msgspec.convert(parse(text), decoder.type)
    except ValueError:
        return None
