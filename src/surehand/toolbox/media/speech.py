"""Hear with Whisper and speak with Piper."""

import os
import re
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...core.media import Audio
from ...core.tools import tool
from ...support.errors import ToolError, UsageError
from ...support.extras import require
from .pool import POOL, TIMEOUT
from .runtimes import locate, onnx_device, pipeline

RATE = 16_000
MAX_CHARACTERS = 5000
SILENT = "The recording has no speech."
VOICES = "rhasspy/piper-voices"


def make_speech_to_text(
    model: str = "openai/whisper-base", device: str = "auto", language: str | None = None
) -> Callable[..., str]:
    @tool(effects="read", timeout=TIMEOUT)
    def speech_to_text(audio: Audio) -> str:
        """Listen to an audio recording and write down what it says."""
        samples = audio.to_array(RATE)
        if np.ptp(samples) < 0.002:  # Whisper makes up words for silence
            return SILENT
        with pipeline("automatic-speech-recognition", model, device, "speech") as listen:
            options: dict[str, Any] = {}
            if listen.model.config.model_type == "whisper":
                options["generate_kwargs"] = {"num_beams": 1} | ({"language": language} if language else {})
                options["return_timestamps"] = len(samples) > 30 * RATE  # it needs them to pass one window
            elif language:
                raise UsageError("language is used only by Whisper models. Leave it out, or change model=.")
            return listen({"raw": samples, "sampling_rate": RATE}, **options)["text"].strip() or SILENT

    return speech_to_text


def make_text_to_speech(model: str = "", device: str = "auto") -> Callable[..., Audio]:
    """`model` is a Piper voice's name or ONNX file. Without one, the text's script picks the voice."""

    @tool(effects="idempotent", timeout=TIMEOUT)
    def text_to_speech(text: Annotated[str, Field(min_length=1)]) -> Audio:
        """Speak a text aloud, as an audio recording."""
        if len(text) > MAX_CHARACTERS:
            raise ToolError(f"The text is over {MAX_CHARACTERS:,} characters. Speak it in parts.")
        if not re.search(r"[^\W_]", text):
            raise ToolError("The text has no words. Give the words to speak.")
        chinese = len(re.findall("[\u4e00-\u9fff]", text)) > len(re.findall("[A-Za-z]+", text))
        name = locate(model) or ("zh_CN-huayan-medium" if chinese else "en_US-ljspeech-medium")
        chosen = onnx_device(device, "speech")
        with POOL.use("voice", name, chosen, lambda: _load_voice(name, chosen)) as voice:
            pause = np.zeros(voice.config.sample_rate // 5, np.float32)
            sentences = [chunk.audio_float_array for piece in _pieces(text) for chunk in voice.synthesize(piece)]
            if not sentences:
                raise ToolError(f"The voice {name} cannot say this text. Tell the user.")
            samples = np.concatenate([pause, *(part for sentence in sentences for part in (sentence, pause))])
            return Audio(samples, rate=voice.config.sample_rate, name="speech.wav")

    return text_to_speech


def _pieces(text: str) -> list[str]:
    """A sentence costs the square of its length, so long ones are cut. Piper would read [[...]] as phonemes."""
    text = re.sub(r"[\[\]*#`\x00-\x08]", " ", text)
    return re.findall(r"(?m).{1,400}$|.{1,400}[.!?](?=\s)|.{1,400}[。！？；，]|.{1,400}\s|.{1,400}", text)


def _load_voice(name: str, device: str) -> tuple[Any, int]:
    piper = require("piper", "speech")
    if name.endswith(".onnx"):
        files = [name, f"{name}.json"]
    elif match := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name):
        hub, stem = require("huggingface_hub", "speech"), f"{match[2]}/{match[1]}/{match[3]}/{match[4]}/{name}"
        files = [hub.hf_hub_download(VOICES, stem + suffix) for suffix in (".onnx", ".onnx.json")]
    else:
        raise UsageError(f"{name!r} is no Piper voice. Give a name such as en_GB-cori-high, or an .onnx file.")
    return piper.PiperVoice.load(*files, use_cuda=device != "cpu"), os.path.getsize(files[0])
