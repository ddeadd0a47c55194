"""The pictures that `explore` stores for the website, which has no kernel to draw them.

They lie in the output's metadata, which JupyterLab keeps without showing it and nbval does not compare.
"""

import base64
import io
import lzma
import math
from collections.abc import Sequence
from itertools import accumulate, product
from typing import Any

VARIABLE = "GPULAB_STORE_FRAMES"
KEY = "gpulab_frames"
MOST = 48  # of one picture's frames

Setting = tuple[int, ...]  # for each control, the place of its value among its choices


def settings_to_store(counts: Sequence[int], first: Setting) -> list[Setting]:
    """Every combination if they are few. Otherwise each control moves alone, as far from `first` as MOST allows."""
    if math.prod(counts) <= MOST:
        return list(product(*map(range, counts)))
    moves = sorted(
        (abs(place - first[control]), control, place)
        for control, count in enumerate(counts)
        for place in range(count)
        if place != first[control]
    )
    return sorted([first, *((*first[:at], place, *first[at + 1 :]) for _, at, place in moves[: MOST - 1])])


def pack(pngs: Sequence[bytes]) -> dict[str, Any]:
    """As one tall bitmap, so that xz stores only once what the frames share: about a tenth of the PNGs' size."""
    from PIL import Image

    frames = [Image.open(io.BytesIO(png)) for png in pngs]
    tops = [0, *accumulate(frame.height for frame in frames)]
    strip = Image.new("RGB", (max(frame.width for frame in frames), tops[-1]), "white")
    for frame, top in zip(frames, tops, strict=False):
        strip.paste(frame, (0, top))
    strip.quantize(256, Image.Quantize.FASTOCTREE).save(bitmap := io.BytesIO(), format="bmp")
    return {
        "boxes": [(0, top, frame.width, top + frame.height) for frame, top in zip(frames, tops, strict=False)],
        "strip": base64.b64encode(lzma.compress(bitmap.getvalue())).decode(),
    }


def unpack(packed: dict[str, Any]) -> list[bytes]:
    from PIL import Image

    strip = Image.open(io.BytesIO(lzma.decompress(base64.b64decode(packed["strip"]))))
    pngs = []
    for box in packed["boxes"]:
        strip.crop(box).save(png := io.BytesIO(), format="png")
        pngs.append(png.getvalue())
    return pngs
