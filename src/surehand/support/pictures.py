"""Decode and encode pictures, with Pillow."""

import io
from contextlib import suppress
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


def read(path: Path, name: str, longest: int | None = None) -> Any:
    """The first frame as upright RGB, scaled down to `longest` pixels a side."""
    pillow, formats = _pillow(), FORMATS
    with path.open("rb") as file:
        head = file.read(12)
        if head[4:8] == b"ftyp" and head[8:11] in (b"hei", b"hev", b"mif", b"msf"):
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
            suffix, mime = sniff(path)
            if suffix[1:].upper() in ("JPG", "TIF", "HEIC", *FORMATS):
                raise UsageError(f"{name} is cut short or damaged. Copy or export it again.") from error
            what = f"{mime}, not" if mime else "not" if head else "empty, not"
            raise UsageError(f"{name} is {what} a readable picture. Use JPEG, PNG, HEIC, WebP or TIFF.") from error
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
    pillow = _pillow()
    if picture.mode[0] in "IF":  # Pillow would clip these to white
        import numpy as np

        values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        scales = (65535,) if "16" in picture.mode else (1, 255, 65535)
        full = next((scale for scale in scales if values.max() <= scale), values.max())
        picture = pillow.fromarray((values.clip(0) * (255 / full)).round().astype(np.uint8))
    elif picture.mode == "CMYK" and (profile := picture.info.get("icc_profile")):
        cms = _pillow("ImageCms")
        with suppress(cms.PyCMSError):
            picture = cms.profileToProfile(picture, io.BytesIO(profile), cms.createProfile("sRGB"), outputMode="RGB")
    elif picture.has_transparency_data:
        picture = picture.convert("RGBA")
        alpha = picture.getchannel("A")
        shades = picture.convert("L").histogram(alpha)
        light = sum(shades[224:]) > 0.9 * sum(shades)  # white lettering would vanish on white
        picture = pillow.composite(picture, pillow.new("RGBA", picture.size, "black" if light else "white"), alpha)
    picture = picture.convert("RGB")
    picture.info.clear()  # a position in the EXIF data goes no further
    return picture


def encode(picture: Any, suffix: str) -> bytes:
    if (form := _pillow().registered_extensions().get(suffix)) not in FORMATS:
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
    return encode(picture if picture.mode in ("1", "L", "LA", "P", "RGB", "RGBA") else _rgb(picture), ".png")


def _from_array(source: Any) -> Any:
    import numpy as np

    values = np.asarray(source)
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if (
        not values.size
        or values.ndim < 2
        or values.shape[2:] not in ((), (3,), (4,))
        or values.dtype.kind not in "buif"
    ):
        raise UsageError(
            f"An array of shape {values.shape} is no picture. Give numbers as height x width (x 3 or 4 channels), "
            "or a sound as Audio(array, rate=...)."
        )
    if values.dtype != np.uint8:
        full = 65535 if values.dtype == np.uint16 else 1 if values.dtype.kind in "bf" and values.max() <= 1 else 255
        if not 0 <= values.min() <= values.max() <= full:
            raise UsageError(f"The array runs from {values.min():g} to {values.max():g}. Scale it to 0-1 or 0-255.")
        values = (values * (255 / full)).round().astype(np.uint8)
    return _pillow().fromarray(values)
