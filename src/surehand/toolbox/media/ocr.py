"""Read printed English and Chinese with RapidOCR, whose package holds its models."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.media import Image
from ...core.tools import tool
from ...support.extras import require
from .pool import POOL, TIMEOUT
from .runtimes import locate, onnx_device

PIXELS = 4_000_000  # a limit on area, where one on length would blur a long receipt or screenshot
LONGEST = 10_000
_SHORT_SIDE = 736  # RapidOCR enlarges a picture to this
_TALL, _USUAL = 120, 40  # heights of a line in pixels


def make_ocr(model: str = "", device: str = "auto") -> Callable[..., str]:
    """`model` is the path of a PaddleOCR recognition model in ONNX, for another script."""

    @tool(effects="read", timeout=TIMEOUT)
    def ocr(image: Image) -> str:
        """Read the text in a picture, such as a receipt, a sign or a screenshot."""
        picture, chosen = _fit(image.to_pil(LONGEST)), onnx_device(device, "vision")
        with POOL.use("ocr", locate(model) or "RapidOCR", chosen, lambda: _load(locate(model), chosen)) as read:
            found = _read_upright(read, picture)
            if (smaller := _shrunk(picture, found)) and getattr(again := _read_upright(read, smaller), "txts", None):
                found = again
        return _rows(found.boxes, found.txts) if getattr(found, "txts", None) else "The picture has no readable text."

    return ocr


def _load(model: str, device: str) -> tuple[Any, int]:
    rapidocr = require("rapidocr", "vision")
    options = {
        "Global.log_level": "error",
        "Global.use_cls": False,  # it turns some upright lines over, which garbles them
        "Global.max_side_len": LONGEST,
        "EngineConfig.onnxruntime.use_cuda": device != "cpu",
    }
    size = sum(file.stat().st_size for file in Path(rapidocr.__file__).parent.glob("models/*.onnx"))
    if model:
        options["Rec.model_path"], size = model, size + Path(model).stat().st_size
    return rapidocr.RapidOCR(params=options), size


def _read_upright(read: Any, picture: Any) -> Any:
    """A photo taken from above often lies on its side, whatever its EXIF data says."""

    def sureness(found: Any) -> float:
        pieces = zip(found.txts, found.scores, strict=True) if getattr(found, "txts", None) else ()
        return sum(len(text) * (score - 0.5) for text, score in pieces)

    first = read(picture)
    if not sureness(first):
        return first
    width, height = np.ptp(first.boxes, axis=1).sum(axis=0)
    if height > 1.5 * width and max(map(len, first.txts)) > 1:
        return max((read(picture.rotate(angle, expand=True)) for angle in (90, 270)), key=sureness)
    return first if np.mean(first.scores) > 0.95 else max(first, read(picture.rotate(180)), key=sureness)


def _fit(picture: Any) -> Any:
    """A narrow strip gets a margin, or it would be enlarged many times."""
    operations = require("PIL.ImageOps", "vision")
    if (scale := math.sqrt(PIXELS / (picture.width * picture.height))) < 1:
        picture.thumbnail((picture.width * scale, picture.height * scale))
    least = max(32, min(_SHORT_SIDE, max(picture.size) // 4))
    border = tuple(max(0, least - side) // 2 for side in picture.size)
    return operations.expand(picture, border, picture.getpixel((0, 0)))


def _shrunk(picture: Any, found: Any) -> Any:
    """Large type is cut into pieces that overlap, and their edges are read twice. It is made smaller, on a margin."""
    operations = require("PIL.ImageOps", "vision")
    if len(getattr(found, "txts", None) or ()) < 2:
        return None
    height = float(np.median(np.ptp(found.boxes, axis=1).min(axis=1)))
    if height * max(1, _SHORT_SIDE / min(picture.size)) < _TALL or height < _USUAL:
        return None
    small = operations.scale(picture, _USUAL / height)
    return operations.expand(
        small, tuple(max(0, _SHORT_SIDE - side) // 2 for side in small.size), small.getpixel((0, 0))
    )


def _rows(corners: Any, texts: Sequence[str]) -> str:
    """Pieces at one height share a line, so that an item stays beside its price, on a tilted page too."""
    points = np.asarray(corners, float) @ [1, 1j]  # clockwise from the top left, as complex numbers
    along = (points[:, 1] - points[:, 0]).sum()
    points *= abs(along) / along
    centres, heights = points.mean(axis=1), abs(points[:, 3] - points[:, 0])
    rows: list[list[int]] = []
    for i in np.argsort(centres.imag):
        if rows and centres[i].imag - centres[rows[-1][0]].imag < min(heights[i], heights[rows[-1][0]]) / 2:
            rows[-1].append(i)
        else:
            rows.append([i])
    return "\n".join("  ".join(texts[i].strip() for i in sorted(row, key=lambda i: centres[i].real)) for row in rows)
