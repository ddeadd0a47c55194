"""Cut the font for Chinese figures out of Noto Sans CJK, which is in Debian's package fonts-noto-cjk.

It keeps the 3,755 common characters of GB 2312, and whatever else the catalogues' messages use.
"""

from contextlib import suppress
from itertools import product

from fontTools import subset
from fontTools.ttLib import TTCollection

from gpulab.language import catalogues
from gpulab.language.figures import FONT

SOURCE = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"


def main() -> None:
    characters = set(map(chr, range(32, 127)))
    for code in product([0xA1, 0xA3, *range(0xB0, 0xD8)], range(0xA1, 0xFF)):
        with suppress(UnicodeDecodeError):
            characters.add(bytes(code).decode("gb2312"))
    for path in [*catalogues.of_the_toolkit(), *catalogues.of_the_course()]:
        characters.update(*catalogues.compiled(path).messages().values())
    [font] = (each for each in TTCollection(SOURCE) if each["name"].getDebugName(1) == "Noto Sans CJK SC")
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
    cutter.populate(text="".join(characters))
    cutter.subset(font)
    font.save(FONT)


if __name__ == "__main__":
    main()
