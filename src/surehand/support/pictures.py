"""Decode and encode pictures, with Pillow."""

import io
from pathlib import Path
from typing import Any

from .content import sniff
from .errors import UsageError
from .extras import require

MAX_PIXELS = 80_000_000
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"]


def _pillow(module: str = "Image") -> Any:
    return require(f"PIL.{module}", "vision")


def _check_size(width: int, height: int, name: str) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise UsageError(f"{name} is {width} x {height} pixels, and the limit is {limit}. Resize it.")


def _is_heif(head: bytes) -> bool:
    return head[4:8] == b"ftyp" and head[8:11] in (b"hei", b"hev", b"mif", b"msf")


def _unreadable(path: Path, name: str, is_empty: bool) -> UsageError:
    suffix, mime = sniff(path)
    if suffix[1:].upper() in ("JPG", "TIF", "HEIC", *FORMATS):
        return UsageError(f"{name} is cut short or damaged. Copy or export it again.")
    found = "empty" if is_empty else mime
    what = f"{found}, not" if found else "not"
    return UsageError(f"{name} is {what} a readable picture. Use JPEG, PNG, HEIC, WebP or TIFF.")


def read(path: Path, name: str, longest: int | None = None) -> Any:
    """The first frame as upright RGB, scaled down to `longest` pixels a side."""
    pillow = _pillow()
    formats = FORMATS
    with path.open("rb") as file:
        head = file.read(12)
        if _is_heif(head):
            require("pillow_heif", "vision").register_heif_opener()
            formats = [*FORMATS, "HEIF"]
        try:
            picture = pillow.open(file, formats=formats)
            _check_size(picture.width, picture.height, name)
            if longest:
                picture.draft(None, (longest, longest))  # a JPEG decodes at a fraction of its size
            picture.load()
        except UsageError:
            raise
        except (pillow.DecompressionBombError, pillow.DecompressionBombWarning) as error:
            raise UsageError(f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels. Resize it.") from error
        except Exception as error:  # each decoder has its own
            raise _unreadable(path, name, is_empty=not head) from error
        picture = _rgb(_upright(picture))
    if longest:
        picture.thumbnail((longest, longest))
    return picture


def _upright(picture: Any) -> Any:
    try:
        return _pillow("ImageOps").exif_transpose(picture)
    except Exception:  # broken metadata does not spoil the pixels
        return picture


def _rgb(picture: Any) -> Any:
    if picture.mode[0] in "IF":  # Pillow would clip these to white
        picture = _to_eight_bits(picture)
    elif picture.mode == "CMYK" and picture.info.get("icc_profile"):
        picture = _apply_profile(picture)
    elif picture.has_transparency_data:
        picture = _on_background(picture)
    picture = picture.convert("RGB")
    picture.info.clear()  # a position in the EXIF data goes no further
    return picture


def _to_eight_bits(picture: Any) -> Any:
    import numpy as np  # noqa: PLC0415 (slow to import)

    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    scales = (65535,) if "16" in picture.mode else (1, 255, 65535)
    full = next((scale for scale in scales if values.max() <= scale), values.max())
    scaled = values.clip(0) * (255 / full)
    return _pillow().fromarray(scaled.round().astype(np.uint8))


def _apply_profile(picture: Any) -> Any:
    cms = _pillow("ImageCms")
    profile = io.BytesIO(picture.info["icc_profile"])
    try:
        return cms.profileToProfile(picture, profile, cms.createProfile("sRGB"), outputMode="RGB")
    except cms.PyCMSError:
        return picture


def _on_background(picture: Any) -> Any:
    pillow = _pillow()
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    shades = picture.convert("L").histogram(alpha)
    is_light = sum(shades[224:]) > 0.9 * sum(shades)  # white lettering would vanish on white
    background = pillow.new("RGBA", picture.size, "black" if is_light else "white")
    return pillow.composite(picture, background, alpha)


def encode(picture: Any, suffix: str) -> bytes:
    form = _pillow().registered_extensions().get(suffix)
    if form not in FORMATS:
        raise UsageError(f"Cannot write a picture as {suffix!r}. Use .png, .jpg or .webp.")
    buffer = io.BytesIO()
    picture.save(buffer, form, quality=90, compress_level=3)
    return buffer.getvalue()


def as_png(source: Any) -> bytes:
    """From a PIL image, or an array of height x width (x channels)."""
    if not hasattr(source, "getbands"):
        source = _from_array(source)
    _check_size(source.width, source.height, "The picture")
    picture = _upright(source)
    if picture.mode not in ("1", "L", "LA", "P", "RGB", "RGBA"):
        picture = _rgb(picture)
    return encode(picture, ".png")


def _from_array(source: Any) -> Any:
    import numpy as np  # noqa: PLC0415 (slow to import)

    values = np.asarray(source)
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    has_shape = values.ndim >= 2 and values.shape[2:] in ((), (3,), (4,))
    has_numbers = values.size > 0 and values.dtype.kind in "buif"
    if not (has_shape and has_numbers):
        raise UsageError(
            f"An array of shape {values.shape} is no picture. Give numbers as height x width (x 3 or 4 channels), "
            "or a sound as Audio(array, rate=...)."
        )
    if values.dtype != np.uint8:
        full = _full_scale(values)
        if not 0 <= values.min() <= values.max() <= full:
            raise UsageError(f"The array runs from {values.min():g} to {values.max():g}. Scale it to 0-1 or 0-255.")
        values = (values * (255 / full)).round().astype(np.uint8)
    return _pillow().fromarray(values)


def _full_scale(values: Any) -> int:
    """The value that stands for white in an array."""
    if values.dtype == "uint16":
        return 65535
    if values.dtype.kind in "bf" and values.max() <= 1:
        return 1
    return 255
