"""The tokens of a preprocessed file, and the edits that wait to be made to them."""

from dataclasses import dataclass, field
from pathlib import Path

from gpulab.hip.diagnostics import CompileError, Diagnostic
from gpulab.hip.tokens import Token, outermost


@dataclass
class Source:
    text: str
    tokens: list[Token]
    replaced: dict[int, str] = field(default_factory=dict)
    appended: dict[int, str] = field(default_factory=dict)
    declared_extern: list[int] = field(default_factory=list)

    def word(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def remove(self, first: int, last: int) -> None:
        self.replaced.update(dict.fromkeys(range(first, last + 1), ""))

    def append(self, index: int, text: str) -> None:
        self.appended[index] = self.appended.get(index, "") + text

    def spelled(self, first: int, last: int) -> str:
        """Those tokens on one line. Neighbours stay together, since `>>` and `+=` are two tokens each."""
        return "".join(
            " " * (self.tokens[i - 1].end != self.tokens[i].start) + self.word(i) for i in range(first, last + 1)
        )

    def find(self, start: int, *words: str) -> int:
        """The next of these words outside any bracket."""
        for i in outermost(self.tokens, start):
            if self.word(i) in words:
                return i
        raise self.error(start - 1, f"expected '{words[0]}' after this")

    def statement_start(self, index: int) -> int:
        while self.word(index - 1) not in ("", ";", "{", "}", ":"):
            index -= 1
        return index

    def error(self, index: int, message: str) -> CompileError:
        token = self.tokens[index]
        return CompileError([Diagnostic(message, Path(token.file), token.line)])

    def result(self) -> str:
        parts, position = [], 0
        for index in sorted(self.replaced.keys() | self.appended.keys()):
            token = self.tokens[index]
            parts += [self.text[position : token.start], self.replaced.get(index, token.text)]
            parts.append(self.appended.get(index, ""))
            position = token.end
        return "".join([*parts, self.text[position:]])
