"""Models that have a short name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    sources: tuple[str, ...]  # tried in order: a ready GGUF, then a checkpoint to convert
    about: str


PRESETS = {
    "qwen3-4b": Preset(
        ("unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M", "Qwen/Qwen3-4B-Instruct-2507"),
        "2.5 GB, English and Chinese",
    ),
    "qwen3.5-4b": Preset(("unsloth/Qwen3.5-4B-GGUF:Q4_K_M",), "2.7 GB, English and Chinese"),
    "qwen3-1.7b": Preset(("unsloth/Qwen3-1.7B-GGUF:Q4_K_M", "Qwen/Qwen3-1.7B"), "1.1 GB, English and Chinese"),
    "smollm3-3b": Preset(("ggml-org/SmolLM3-3B-GGUF:Q4_K_M", "HuggingFaceTB/SmolLM3-3B"), "1.9 GB, best in English"),
    "granite-350m": Preset(
        ("ibm-granite/granite-4.0-350m-GGUF:Q8_0", "ibm-granite/granite-4.0-350m"), "0.4 GB, the fastest"
    ),
}
DEFAULTS = ("qwen3-4b", "granite-350m")
