"""LoRA weights in PEFT's format, which other trainers read, and in GGUF, which llama.cpp applies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ..formats import compact
from ..models.weights import adapters
from ..models.weights.families import family_of, head_size, read_json
from ..models.weights.library import fetch
from ..models.weights.safetensors import list_tensors
from ..support.extras import require
from ..support.files import atomic, explain_disk_errors

SCALE = 2  # LoRA's alpha over its rank
_BLOCK = 32  # llama.cpp multiplies shorter rows one number at a time, so a rank is filled up with zeros
_STORED = gguf.GGMLQuantizationType.Q8_0
_UNEVEN = gguf.GGMLQuantizationType.BF16  # for rows that are no whole blocks; float16 would overflow on activations
_PEFT = "base_model.model."
_ATTENTION = {f"self_attn.{a}_proj": (f"attn_{b}",) for a, b in zip("qkvo", ("q", "k", "v", "output"), strict=True)}
_SPLIT = {f"mlp.{part}_proj": (f"ffn_{part}",) for part in ("gate", "up", "down")}
_FUSED = {"shared_mlp.input_linear": ("ffn_gate", "ffn_up"), "shared_mlp.output_linear": ("ffn_down",)}

Weights = dict[str, NDArray[Any]]  # named as in `model.layers.0.mlp.up_proj.lora_A`


def covering(earlier: Weights, rank: int, layers: int | None) -> tuple[int, int | None]:
    """The rank and the number of layers, raised so that they hold all of an earlier adapter."""
    ranks = [len(values) for name, values in earlier.items() if name.endswith("lora_A")]
    adapted = {name.split(".")[2] for name in earlier}
    return max([rank, *ranks]), layers and max(layers, len(adapted))


def write_peft(weights: Mapping[str, Any], checkpoint: Path, folder: Path) -> None:
    modules = [name.removesuffix(".lora_A") for name in weights if name.endswith(".lora_A")]
    rank = len(weights[f"{modules[0]}.lora_A"])
    settings = {"task_type": "CAUSAL_LM", "base_model_name_or_path": str(checkpoint), "target_modules": modules}
    require("peft", "tune").LoraConfig(r=rank, lora_alpha=SCALE * rank, **settings).save_pretrained(folder)
    tensors = {f"{_PEFT}{name}.weight": weight.detach().cpu().contiguous() for name, weight in weights.items()}
    require("safetensors.torch", "tune").save_file(tensors, folder / "adapter_model.safetensors")


def read_peft(folder: Path) -> Weights:
    tensors = list_tensors(folder / "adapter_model.safetensors")
    return {name.removeprefix(_PEFT).removesuffix(".weight"): tensor.read() for name, tensor in tensors.items()}


class _Layout:
    """How a checkpoint's linear layers lie in its GGUF file."""

    def __init__(self, checkpoint: Path) -> None:
        self._config = read_json(checkpoint / "config.json")
        self.family = family_of(self._config)
        parts = _ATTENTION | (_FUSED if "shared_intermediate_size" in self._config else _SPLIT)
        self.names = {
            f"model.layers.{layer}.{module}": [f"blk.{layer}.{name}.weight" for name in names]
            for layer in range(self._config["num_hidden_layers"])
            for module, names in parts.items()
        }

    def row_order(self, module: str, rows: int) -> NDArray[Any]:
        """For each row in the GGUF file, its number in the checkpoint."""
        if not (self.family.permute and module.endswith(("q_proj", "k_proj"))):
            return np.arange(rows)
        return np.arange(rows).reshape(-1, 2, head_size(self._config) // 2).swapaxes(1, 2).ravel()


def _add_matrix(writer: gguf.GGUFWriter, name: str, matrix: NDArray[Any]) -> None:
    kind = _UNEVEN if matrix.shape[1] % _BLOCK else _STORED
    writer.add_tensor(name, gguf.quantize(matrix, kind), raw_dtype=kind)


def write_gguf(weights: Weights, checkpoint: Path, target: Path) -> None:
    """A general adapter. It names the weights that it is for, and the prompt format that it knows."""
    layout = _Layout(checkpoint)
    writer = gguf.GGUFWriter(None, layout.family.architecture)
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    rank = min(next(iter(weights.values())).shape)
    filling = -rank % _BLOCK
    writer.add_float32("adapter.lora.alpha", SCALE * (rank + filling))
    writer.add_string(adapters.BASE, adapters.fingerprint(fetch(str(checkpoint))))
    writer.add_string(adapters.FORMAT, str(compact.VERSION))
    writer.add_string(adapters.CHECKED, "yes")
    for module, names in layout.names.items():
        if f"{module}.lora_A" not in weights:
            continue
        a = np.pad(weights[f"{module}.lora_A"], ((0, filling), (0, 0)))
        b = np.pad(weights[f"{module}.lora_B"], ((0, 0), (0, filling)))
        for name, rows in zip(names, np.split(b[layout.row_order(module, len(b))], len(names)), strict=True):
            _add_matrix(writer, f"{name}.lora_a", a)
            _add_matrix(writer, f"{name}.lora_b", rows)
    with explain_disk_errors(target.parent), atomic(target) as scratch:
        try:
            writer.write_header_to_file(scratch)
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
        finally:
            writer.close()


def read_gguf(path: Path, checkpoint: Path) -> Weights:
    layout = _Layout(checkpoint)
    tensors = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in gguf.GGUFReader(path).tensors}
    weights = {}
    for module, names in layout.names.items():
        if f"{names[0]}.lora_a" in tensors:
            b = np.concatenate([tensors[f"{name}.lora_b"] for name in names])
            a = tensors[f"{names[0]}.lora_a"]
            is_used = a.any(axis=1)
            weights[f"{module}.lora_A"] = a[is_used]
            weights[f"{module}.lora_B"] = b[np.argsort(layout.row_order(module, len(b)))][:, is_used]
    return weights
