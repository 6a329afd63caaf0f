"""Decode and encode sound, with the FFmpeg that PyAV carries."""

import io
import itertools
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .content import sniff
from .errors import UsageError
from .extras import require

MAX_SECONDS = 1800
FORMATS = "wav,mp3,mov,aac,flac,ogg,matroska,amr,aiff,asf,caf"  # no playlists, which would open other files
CODECS = {".wav": ("wav", "pcm_s16le"), ".mp3": ("mp3", "mp3"), ".m4a": ("ipod", "aac"), ".flac": ("flac", "flac")}


def read(path: Path, name: str, rate: int) -> Any:
    """Mono float32 samples."""
    av = require("av", "speech")
    damaged = UsageError(f"{name} is cut short or damaged. Copy or export it again.")
    too_long = UsageError(f"{name} is longer than the limit of {MAX_SECONDS // 60} minutes. Split it.")
    if _ends_early(path):
        raise damaged
    pieces, count = [], 0
    try:
        with (
            path.open("rb") as file,
            av.open(file, metadata_errors="ignore", options={"format_whitelist": FORMATS}) as f,
        ):
            if not f.streams.audio:
                raise UsageError(f"{name} has no sound track. Give a recording.")
            stream = f.streams.audio[0]
            # A bare stream's length is a guess from its bit rate. An MP3 with a header starts after a delay.
            guessed = f.format.name in ("aac", "amr") or (f.format.name == "mp3" and not stream.start_time)
            promised = 0 if guessed else float((stream.duration or 0) * stream.time_base)
            if promised > MAX_SECONDS:
                raise too_long
            for piece in _mono(av, f.decode(stream), rate):
                pieces.append(piece)
                if (count := count + len(piece)) > MAX_SECONDS * rate:
                    raise too_long
    except UsageError:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        mime = sniff(path)[1]
        if mime.startswith(("audio/", "video/")):
            raise damaged from error
        what = f"{mime}, not" if mime else "not" if path.stat().st_size else "empty, not"
        raise UsageError(f"{name} is {what} a readable recording. Use WAV, MP3, M4A, FLAC or Ogg.") from error
    if count / rate < promised - 0.3:
        raise damaged
    if not count:
        raise UsageError(f"{name} holds no sound. Record it again.")
    return np.concatenate(pieces)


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
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return False


def as_wav(source: Any, rate: int | None) -> bytes:
    """From floats between -1 and 1, or integers of the type's full range. The longer axis is time."""
    values = np.asarray(source)
    if not rate or rate < 0:
        raise UsageError("An array of sound needs its sampling rate. Write Audio(array, rate=16000).")
    if values.ndim not in (1, 2) or not values.size or not (values.dtype.kind == "f" or values.dtype in ("i2", "i4")):
        raise UsageError(f"A {values.dtype} array of shape {values.shape} is no sound. Give float or int16 samples.")
    if values.dtype.kind == "i":
        values = values / np.iinfo(values.dtype).max
    values = values.reshape(len(values), -1)
    values = values.T if values.shape[1] > values.shape[0] else values
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as out:
        out.setparams((values.shape[1], 2, rate, 0, "NONE", ""))
        out.writeframes((np.nan_to_num(values).clip(-1, 1) * 32767).round().astype("<i2").tobytes())
    return buffer.getvalue()


def convert(path: Path, name: str, suffix: str) -> bytes:
    """The recording in another format, as mono at 44.1 kHz."""
    if suffix not in CODECS:
        raise UsageError(f"Cannot write sound as {suffix!r}. Use {', '.join(CODECS)}.")
    av, buffer, (form, codec) = require("av", "speech"), io.BytesIO(), CODECS[suffix]
    frame = av.AudioFrame.from_ndarray(read(path, name, 44100)[None], format="flt", layout="mono")
    frame.rate, frame.pts = 44100, 0
    with av.open(buffer, "w", format=form) as out:
        stream = out.add_stream(codec, rate=44100, layout="mono")
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()
