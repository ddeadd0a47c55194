"""One line of the doctor's findings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str = ""


def judged(name: str, problem: str | None, fix: str, otherwise: str) -> Check:
    return Check(name, False, problem, fix) if problem else Check(name, True, otherwise)
