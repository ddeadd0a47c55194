"""A kernel's declared parameters: constants with a comment such as `// tune: 16, 32, 64`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gpulab.agent.log import Value
from gpulab.errors import GpulabError

EXAMPLES = {"hip": "constexpr int TILE = 16;  // tune: 16, 32, 64", "triton": "BLOCK = 256  # tune: 256, 512, 1024"}
_WORD = r"-?\d+|[Tt]rue|[Ff]alse"
_COMMENT = re.compile(r"(?://|#)\s*tune\s*:([^(]*)")
_CONSTANT = re.compile(rf"(?:#\s*define\s+(\w+)\s+|(\w+)\s*(?::[\w. ]+)?=\s*(?:tl\.constexpr\()?)({_WORD})(?![\w.])")
_ENDING = re.compile(r"[\s;,)]*")


@dataclass(frozen=True)
class Parameter:
    name: str
    value: Value  # as the file has it
    values: tuple[Value, ...]  # in rising order, with that one among them
    span: tuple[int, int]  # of the value, in the text


def _value(word: str) -> int:
    return word.lower() == "true" if word.isalpha() else int(word)


def _find(text: str, file_name: str) -> Iterator[Parameter]:
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        comment = _COMMENT.search(line)
        if comment and not re.match(r"\s*(//|#(?!\s*define))", line):
            code, words = line[: comment.start()], comment[1].replace(",", " ").split()
            constants = list(_CONSTANT.finditer(code))
            if len(constants) != 1 or not _ENDING.fullmatch(code[constants[0].end() :]):
                raise GpulabError(
                    f"{file_name}:{number}: `tune:` belongs on a line that sets one constant to a number."
                )
            if not words or not all(re.fullmatch(_WORD, word) for word in words):
                raise GpulabError(f"{file_name}:{number}: `tune:` takes whole numbers, or true and false, with commas.")
            (found,) = constants
            values = tuple(sorted({_value(word) for word in (found[3], *words)}))
            yield Parameter(
                found[1] or found[2], _value(found[3]), values, (start + found.start(3), start + found.end(3))
            )
        start += len(line) + 1


def declared(text: str, file_name: str = "the source") -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for parameter in _find(text, file_name):
        if parameters.setdefault(parameter.name, parameter) is not parameter:
            raise GpulabError(f"{file_name} marks {parameter.name} with `tune:` twice. Give each its own name.")
    return parameters


def with_settings(text: str, settings: Mapping[str, Value], language: str = "hip") -> str:
    """The same text, with other values for some of its parameters."""
    parameters = declared(text) if settings else {}
    for name in settings.keys() - parameters.keys():
        raise GpulabError(f"The source declares no parameter {name}. It has: {', '.join(parameters) or 'none'}.")
    for name in sorted(settings, key=lambda name: parameters[name].span, reverse=True):
        first, last = parameters[name].span
        word = str(settings[name])
        text = text[:first] + (word.lower() if language == "hip" else word) + text[last:]
    return text
