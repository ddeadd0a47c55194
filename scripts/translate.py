"""Bring the catalogues up to date with the English, list what they lack, and write the manual's Chinese pages.

Run `uv run scripts/translate.py`, fill in the entries that it names, and run it again. Then
scripts/refresh_notebooks.py writes the Chinese notebooks.
"""

import sys

from gpulab.course.chapters import load_course
from gpulab.editions.inventory import inventory, pages
from gpulab.editions.po_files import problems, read_translations, write_catalogue
from gpulab.editions.twins import twin_page
from gpulab.files import shorten, write_whole
from gpulab.language.choice import twin_of


def main() -> int:
    course, count = load_course(), 0
    for path, entries in inventory(course).items():
        write_catalogue(path, entries, translations := read_translations(path))
        for english, problem in problems(entries, translations):
            print(f"{shorten(path)}: {english[:70]!r}: {problem}")
            count += 1
    for page in pages(course.root):
        write_whole(twin_of(page), twin_page(page))
    print(f"{count} entries need work.")
    return min(count, 1)


if __name__ == "__main__":
    sys.exit(main())
