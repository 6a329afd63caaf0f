"""What GGUF needs to know about each family of checkpoints, from their `config.json`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError


@dataclass(frozen=True)
class Family:
    architecture: str
    permute: bool  # llama.cpp rotates neighbouring pairs here, where Transformers rotates halves


_FAMILIES = {
    "llama": Family("llama", True),
    "smollm3": Family("smollm3", True),
    "granite": Family("granite", True),
    "granitemoehybrid": Family("granite", True),
    "qwen2": Family("qwen2", False),
    "qwen3": Family("qwen3", False),
}


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot read {path} ({error}). Download the checkpoint again.") from error


def family_of(config: dict[str, Any]) -> Family:
    kind = config.get("model_type")
    has_experts = config.get("num_local_experts")
    has_mamba = "mamba" in (config.get("layer_types") or ())
    if kind not in _FAMILIES or has_experts or has_mamba:
        raise ModelError(
            f"Cannot convert this {kind!r} checkpoint: only dense Llama, SmolLM3, Granite, Qwen2 and Qwen3 "
            "convert. Use a GGUF file of the model."
        )
    return _FAMILIES[kind]


def head_size(config: dict[str, Any]) -> int:
    return config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    """The settings of the rotary positions, under whichever names the checkpoint has them."""
    rope = {"rope_theta": config.get("rope_theta", 10000.0)}
    rope |= config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_type": rope.get("type", "default")} | rope


def write_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config.get("shared_intermediate_size") or config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(head_size(config))
    writer.add_value_length(head_size(config))
    writer.add_rope_dimension_count(head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    rope = _rope(config)
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] in ("linear", "yarn"):
        writer.add_rope_scaling_type(gguf.RopeScalingType(rope["rope_type"]))
        writer.add_rope_scaling_factor(rope["factor"])
        if original := rope.get("original_max_position_embeddings"):
            writer.add_rope_scaling_orig_ctx_len(original)
    elif rope["rope_type"] not in ("default", "llama3"):
        raise ModelError(f"Cannot convert {rope['rope_type']!r} position scaling. Use a GGUF file of the model.")
    if "logits_scaling" in config:
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def rope_factors(config: dict[str, Any]) -> NDArray[np.float32] | None:
    """Llama 3 slows each rotation by its own factor, which GGUF stores as a tensor."""
    rope = _rope(config)
    if rope["rope_type"] != "llama3":
        return None
    size = head_size(config)
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return (1 / ((1 - kept) / rope["factor"] + kept)).astype(np.float32)
