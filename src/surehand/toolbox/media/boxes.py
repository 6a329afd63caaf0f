"""What a detector found, as data, as lines and as a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.media import Image
from ...support import pictures

_COLOURS = ("#1b66c9", "#d7263d", "#148a4b", "#8a2be2", "#c25e00", "#00838f", "#c2187f", "#5d6b00")


@dataclass(frozen=True)
class Box:
    label: str
    box: tuple[int, int, int, int]  # left, top, right and bottom, in pixels of the upright picture
    score: float  # from 0 to 1

    def __str__(self) -> str:
        return f"{self.label} {self.box}, score {self.score * 100:.0f}"


@dataclass(frozen=True)
class Detections:
    boxes: tuple[Box, ...]  # the surest first
    image: Image | None  # with the boxes drawn; None if there are none

    def __str__(self) -> str:
        return "\n".join(map(str, self.boxes)) or "Nothing was found."

    for_model = __str__

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self)} | (self.image._repr_mimebundle_() if self.image else {})


def read_boxes(found: list[dict[str, Any]], size: tuple[int, int]) -> tuple[Box, ...]:
    """From a pipeline's output: inside the picture, and each object once."""
    boxes: list[Box] = []
    for item in sorted(found, key=lambda item: -item["score"]):
        left, right = (min(max(item["box"][key], 0), size[0]) for key in ("xmin", "xmax"))
        top, bottom = (min(max(item["box"][key], 0), size[1]) for key in ("ymin", "ymax"))
        new = Box(item["label"], (left, top, right, bottom), round(item["score"], 3))
        if left < right and top < bottom and not any(_same(old, new) for old in boxes):
            boxes.append(new)
    return tuple(boxes)


def _same(one: Box, other: Box) -> bool:
    def area(left: int, top: int, right: int, bottom: int) -> int:
        return max(right - left, 0) * max(bottom - top, 0)

    a, b = one.box, other.box
    shared = area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return one.label == other.label and shared > 0.7 * (area(*a) + area(*b) - shared)


def draw(source: Image, picture: Any, boxes: tuple[Box, ...], masks: Sequence[Any] = ()) -> Detections:
    """Draws on `picture`. `masks` are boolean arrays of its shape, one for each box."""
    from PIL import Image as Pillow  # noqa: PLC0415 - slow, and loading a tool needs none of it
    from PIL import ImageDraw, ImageFont  # noqa: PLC0415 - likewise

    if not boxes:
        return Detections((), None)
    labels = list(dict.fromkeys(box.label for box in boxes))
    colours = {label: _COLOURS[i % len(_COLOURS)] for i, label in enumerate(labels)}
    for box, mask in zip(boxes, masks, strict=False):
        picture.paste(colours[box.label], mask=Pillow.fromarray(mask.astype("uint8") * 140))
    pen, height = ImageDraw.Draw(picture), max(12, max(picture.size) // 45)
    font, margin = ImageFont.load_default(height), height // 6
    for box in boxes:
        pen.rectangle(box.box, outline=colours[box.label], width=margin)
    for box in reversed(boxes):
        text = f"{box.label} {box.score * 100:.0f}"
        width = pen.textlength(text, font) + 2 * margin
        x, y = max(0, min(box.box[0], picture.width - width)), max(0, box.box[1] - height - 2 * margin)
        pen.rectangle((x, y, x + width, y + height + 2 * margin), fill=colours[box.label])
        pen.text((x + margin, y + margin // 2), text, "white", font)
    name = f"{Path(source.name).stem}-{'masks' if len(masks) else 'boxes'}.jpg"
    return Detections(boxes, Image(pictures.encode(picture, ".jpg"), name=name))
