"""The proposer that is a language model: what it is told, and what is made of its replies."""

import re
from collections.abc import Mapping
from pathlib import Path

from gpulab.agent.chat import Chat, Message, Model, Spent, Unavailable
from gpulab.agent.log import Attempt, Candidate, Log
from gpulab.agent.loop import Rejected, Stop
from gpulab.errors import GpulabError
from gpulab.exercises.spec import Exercise

RECALLED = 6  # how many of the latest attempts the model is told of
_RULES = {
    "hip": 'It is HIP C++, and must keep `extern "C" void solve({})`. It must be right at wave sizes of 32 and of 64. '
    "Use no library and no inline assembly.",
    "triton": "It is Triton, and must keep `def solve({})`. torch may allocate and copy. Kernels do the arithmetic.",
}
_BLOCK = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)^[ \t]*```", re.DOTALL | re.MULTILINE)
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)


def _told(attempt: Attempt, unit: str) -> str:
    facts = {unit: attempt.score and f"{attempt.score:.7g}", **attempt.facts}
    return ", ".join(f"{name} = {value}" for name, value in facts.items() if value is not None)


def prompt(log: Log, exercise: Exercise, start: str, neighbours: Mapping[Path, str]) -> list[Message]:
    """The best source, its counts and time, and what became of the latest attempts."""
    task = (
        f"You make GPU kernels faster. The task is: {exercise.title}. "
        f"{_RULES[exercise.language].format(exercise.parameters)} It must be right for every size and every value. "
        "Reply with one sentence that names one change, and then the whole new file in one fenced code block."
    )
    fence = "cpp" if exercise.language == "hip" else "python"
    parts = [f"Device: {log.device}. To be made smaller: {log.objective}."]
    parts += [f"{path.name}, which you cannot change:\n```{fence}\n{text}```" for path, text in neighbours.items()]
    parts.append(f"The best file so far ({_told(log.leader, log.unit)}):")
    parts.append(f"```{fence}\n{(log.leader.candidate.source or start).rstrip()}\n```")
    for number, attempt in list(enumerate(log.attempts))[1:][-RECALLED:]:
        heading = f"Attempt {number}: {attempt.candidate}"
        parts.append(f"{heading}\nResult: {attempt.outcome}. {attempt.reason}\n{_told(attempt, log.unit)}".rstrip())
    parts.append("Write a faster version.")
    return [{"role": "system", "content": task}, {"role": "user", "content": "\n\n".join(parts)}]


def read_reply(reply: str, cut_short: bool) -> Candidate:
    """The last code block that has a solve, with the reply's first line of prose. Raises Rejected."""
    reply = _THOUGHTS.sub("", reply.replace("\r\n", "\n"))
    prose = _BLOCK.sub("", reply).partition("```")[0]
    note = "".join(filter(str.isprintable, prose.strip().partition("\n")[0]))[:200]
    blocks = [block for block in _BLOCK.findall(reply) if re.search(r"\bsolve\s*\(", block)]
    if blocks:
        return Candidate(source=blocks[-1], note=note)
    reason = "The reply was cut off at the limit on tokens." if cut_short else "The reply had no code block with solve."
    raise Rejected(f"{reason} Give the whole file, in one fenced block.", "no code", candidate=Candidate(note=note))


class ModelProposer:
    def __init__(self, model: Model, exercise: Exercise, start: str, neighbours: Mapping[Path, str]) -> None:
        self._chat, self._subject, self._answered = Chat(model), (exercise, start, neighbours), False

    def __call__(self, log: Log, wanted: int, seconds: float) -> list[Candidate]:
        try:
            reply = self._chat.ask(prompt(log, *self._subject), seconds)
        except Spent as reason:
            raise Stop(str(reason)) from None
        except Unavailable as reason:  # if it has answered before, what was gained is still to be confirmed
            raise (Stop if self._answered else GpulabError)(str(reason)) from None
        self._answered = True
        return [read_reply(*reply)]
