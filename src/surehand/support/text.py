"""The one place where bytes become text. The sandbox loads this file alone, so it imports nothing of Surehand's."""

import codecs
from contextlib import suppress
from typing import NamedTuple

# Browsers read these labels as their supersets, and so pages carry them on text that needs the superset.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "ascii": "cp1252"}


class NotText(ValueError):
    """No encoding fits the bytes."""


class Decoded(NamedTuple):
    text: str  # without a byte order mark, and with its line ends as they were
    encoding: str  # the name of Python's codec


def decode(data: bytes, *declared: str | None) -> Decoded:
    """As UTF-8 if it is that, else in a `declared` charset that fits, else as chardet finds.

    UTF-8 comes first because editors save in it and leave an old declaration standing.
    """
    with suppress(NotText):
        return _decode_as(data, "utf-8")
    for label in (*filter(None, declared), "utf-8"):
        with suppress(LookupError, ValueError):
            return _decode_despite_damage(data, label)
    return _decode_as(data, _detect(data))


def _detect(data: bytes) -> str:
    import chardet  # noqa: PLC0415 (slow to import)

    eras = chardet.EncodingEra
    found = chardet.detect(
        data,
        encoding_era=eras.ALL & ~(eras.DOS | eras.MAINFRAME),  # with those, a euro sign is read as Hebrew
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    if found["encoding"] is None:
        raise NotText
    return codecs.lookup(found["encoding"]).name


def _decode_as(data: bytes, encoding: str) -> Decoded:
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise NotText from None
    if "\0" in text:
        raise NotText
    return Decoded(text.removeprefix("\ufeff"), encoding)


def _decode_despite_damage(data: bytes, label: str) -> Decoded:
    """A stray byte, as in a snippet that was cut short, does not make the rest another encoding."""
    name = codecs.lookup(label).name
    encoding = _SUPERSETS.get(name, name)
    text = data.decode(encoding, "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if "\0" in text or text.count("\ufffd") > beyond_ascii // 10:
        raise NotText
    return Decoded(text.removeprefix("\ufeff"), encoding)


def whole_lines(start: bytes) -> bytes:
    """The first bytes of a file up to their last line end, so that no character is cut in two."""
    end = start.rfind(b"\n") + 1 or start.rfind(b"\r") + 1
    if end and start.startswith(codecs.BOM_UTF16_LE):
        end += end % 2
    return start[:end]


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
