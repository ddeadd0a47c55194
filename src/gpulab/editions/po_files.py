"""Brings a catalogue's file up to date with its inventory, and says what is wrong with one."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from gpulab.editions.agreement import disagreements
from gpulab.editions.inventory import Entry
from gpulab.files import write_whole

Translations = Mapping[tuple[str | None, str], str]  # by context and English
_HEADER = 'msgid ""\nmsgstr ""\n"Language: zh_CN\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'


def read_translations(path: Path) -> dict[tuple[str | None, str], str]:
    """A fuzzy entry counts as missing, as it does for gettext."""
    catalogue = read_po(BytesIO(path.read_bytes() if path.exists() else b""), abort_invalid=True)
    return {
        (each.context, str(each.id)): str(each.string)
        for each in catalogue
        if each.id and each.string and not each.fuzzy
    }


def write_catalogue(path: Path, entries: Sequence[Entry], translations: Translations) -> None:
    """A stale entry stays at the end until somebody deletes it, since its Chinese helps with the new text."""
    catalogue, keys = Catalog(), {entry.key for entry in entries}
    for entry in entries:
        if entry.is_required or entry.key in translations:
            catalogue.add(entry.english, translations.get(entry.key, ""), [(entry.origin, 0)], context=entry.context)
    for (context, english), chinese in translations.items():
        if (context, english) not in keys:
            catalogue.add(english, chinese, user_comments=["Stale: the English has changed or gone."], context=context)
    for message in catalogue:
        message.flags.clear()
    write_po(text := BytesIO(), catalogue, width=0, omit_header=True, include_lineno=False)
    write_whole(path, _HEADER + text.getvalue().decode().rstrip() + "\n")


def problems(entries: Sequence[Entry], translations: Translations) -> Iterator[tuple[str, str]]:
    """Each as the English text and what is wrong."""
    for entry in entries:
        if chinese := translations.get(entry.key):
            yield from ((entry.english, problem) for problem in disagreements(entry.context, entry.english, chinese))
        elif entry.is_required:
            yield entry.english, "It has no translation."
    for _, english in translations.keys() - {entry.key for entry in entries}:
        yield english, "It is stale: the sources no longer have this text."
