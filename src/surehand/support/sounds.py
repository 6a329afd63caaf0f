"""Decode and encode sound, with the FFmpeg that PyAV carries."""

import io
import itertools
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .content import sniff
from .errors import UsageError
from .extras import require

MAX_SECONDS = 1800
FORMATS = "wav,mp3,mov,aac,flac,ogg,matroska,amr,aiff,asf,caf"  # no playlists, which would open other files
CODECS = {".wav": ("wav", "pcm_s16le"), ".mp3": ("mp3", "mp3"), ".m4a": ("ipod", "aac"), ".flac": ("flac", "flac")}
_CONVERTED_RATE = 44_100
_OGG_HEADER = 27  # bytes


def _damaged(name: str) -> UsageError:
    return UsageError(f"{name} is cut short or damaged. Copy or export it again.")


def _unreadable(path: Path, name: str) -> UsageError:
    _, mime = sniff(path)
    if mime.startswith(("audio/", "video/")):
        return _damaged(name)
    found = mime if path.stat().st_size else "empty"
    what = f"{found}, not" if found else "not"
    return UsageError(f"{name} is {what} a readable recording. Use WAV, MP3, M4A, FLAC or Ogg.")


def _check_length(seconds: float, name: str) -> None:
    if seconds > MAX_SECONDS:
        raise UsageError(f"{name} is longer than the limit of {MAX_SECONDS // 60} minutes. Split it.")


def read(path: Path, name: str, rate: int) -> Any:
    """Mono float32 samples."""
    import numpy as np  # noqa: PLC0415 (slow to import)

    av = require("av", "speech")
    if _ends_early(path):
        raise _damaged(name)
    try:
        with (
            path.open("rb") as file,
            av.open(file, metadata_errors="ignore", options={"format_whitelist": FORMATS}) as container,
        ):
            pieces = _decode(av, container, name, rate)
    except UsageError:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        raise _unreadable(path, name) from error
    return np.concatenate(pieces)


def _decode(av: Any, container: Any, name: str, rate: int) -> list[Any]:
    if not container.streams.audio:
        raise UsageError(f"{name} has no sound track. Give a recording.")
    stream = container.streams.audio[0]
    promised = _promised_seconds(container.format.name, stream)
    _check_length(promised, name)
    pieces = []
    samples = 0
    for piece in _mono(av, container.decode(stream), rate):
        pieces.append(piece)
        samples += len(piece)
        _check_length(samples / rate, name)
    if samples / rate < promised - 0.3:
        raise _damaged(name)
    if not samples:
        raise UsageError(f"{name} holds no sound. Record it again.")
    return pieces


def _promised_seconds(form: str, stream: Any) -> float:
    """0 for a bare stream, whose length is only a guess from its bit rate."""
    is_bare_mp3 = form == "mp3" and not stream.start_time  # one with a header starts after a delay
    if form in ("aac", "amr") or is_bare_mp3:
        return 0
    return float((stream.duration or 0) * stream.time_base)


def _mono(av: Any, frames: Iterator[Any], rate: int) -> Iterator[Any]:
    resampler = av.AudioResampler(format="flt", rate=rate)
    for frame in itertools.chain(frames, [None]):
        for out in resampler.resample(frame):
            yield out.to_ndarray().reshape(out.samples, -1).mean(axis=1)


def _ends_early(path: Path) -> bool:
    """FFmpeg takes the length of WAV and Ogg from what is there, and so never misses the rest."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(4096)
        file.seek(max(0, size - 65536))
        tail = file.read()
    if head.startswith(b"RIFF") and (at := head.find(b"data", 12)) > 0:
        promised = int.from_bytes(head[at + 4 : at + 8], "little")
        return size - at < promised < 0x7FFF0000  # a recorder that streams writes a huge size
    if head.startswith(b"OggS"):
        return _is_cut_page(tail[tail.rfind(b"OggS\0") :])
    return False


def _is_cut_page(page: bytes) -> bool:
    """The last byte of an Ogg page's header counts its segments, and their sizes follow."""
    if len(page) < _OGG_HEADER:
        return True
    segments = page[_OGG_HEADER - 1]
    sizes = page[_OGG_HEADER : _OGG_HEADER + segments]
    return len(page) < _OGG_HEADER + segments + sum(sizes)


def as_wav(source: Any, rate: int | None) -> bytes:
    """From floats between -1 and 1, or integers of the type's full range. The longer axis is time."""
    import numpy as np  # noqa: PLC0415 (slow to import)

    values = np.asarray(source)
    if not rate or rate < 0:
        raise UsageError("An array of sound needs its sampling rate. Write Audio(array, rate=16000).")
    has_shape = values.ndim in (1, 2) and values.size > 0
    has_samples = values.dtype.kind == "f" or values.dtype in ("i2", "i4")
    if not (has_shape and has_samples):
        raise UsageError(f"A {values.dtype} array of shape {values.shape} is no sound. Give float or int16 samples.")
    if values.dtype.kind == "i":
        values = values / np.iinfo(values.dtype).max
    values = values.reshape(len(values), -1)
    if values.shape[1] > values.shape[0]:
        values = values.T
    scaled = np.nan_to_num(values).clip(-1, 1) * 32767
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as out:
        out.setparams((values.shape[1], 2, rate, 0, "NONE", ""))
        out.writeframes(scaled.round().astype("<i2").tobytes())
    return buffer.getvalue()


def convert(path: Path, name: str, suffix: str) -> bytes:
    """The recording in another format, as mono at 44.1 kHz."""
    if suffix not in CODECS:
        raise UsageError(f"Cannot write sound as {suffix!r}. Use {', '.join(CODECS)}.")
    av = require("av", "speech")
    form, codec = CODECS[suffix]
    samples = read(path, name, _CONVERTED_RATE)
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.rate = _CONVERTED_RATE
    frame.pts = 0
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=form) as out:
        stream = out.add_stream(codec, rate=_CONVERTED_RATE, layout="mono")
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()
