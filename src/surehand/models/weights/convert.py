"""Convert a safetensors checkpoint to a quantised GGUF file, a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ...support.errors import ModelError
from ...support.files import atomic, explain_disk_errors, require_space
from ...support.threads import checkpoint
from ..embedded.llama import ggml
from .families import family_of, head_size, read_json, rope_factors, write_shape, write_vocabulary
from .progress import progress
from .safetensors import Tensor, list_tensors

Kind = gguf.GGMLQuantizationType
_FILE_TYPES = {"Q4_0": "MOSTLY_Q4_0", "Q4_K": "MOSTLY_Q4_K_S", "Q8_0": "MOSTLY_Q8_0", "F16": "MOSTLY_F16"}
_CHUNK = 4_000_000  # weights in memory at once
_SMALL = 1_000_000_000  # below this many weights, 4 bits cost too much accuracy


def _tensors(folder: Path, architecture: str, config: dict[str, Any]) -> dict[str, Tensor]:
    """The checkpoint's tensors under their GGUF names."""
    found = {name: t for file in sorted(folder.glob("*.safetensors")) for name, t in list_tensors(file).items()}
    for name in [name for name in found if name.endswith("shared_mlp.input_linear.weight")]:
        fused, layer = found.pop(name), name.removesuffix("shared_mlp.input_linear.weight")
        half = fused.shape[0] // 2
        found[layer + "mlp.gate_proj.weight"] = fused.rows(0, half)
        found[layer + "mlp.up_proj.weight"] = fused.rows(half, 2 * half)
        found[layer + "mlp.down_proj.weight"] = found.pop(layer + "shared_mlp.output_linear.weight")
    if config.get("tie_word_embeddings"):
        found.pop("lm_head.weight", None)
    key = next(key for key, name in gguf.MODEL_ARCH_NAMES.items() if name == architecture)
    names = gguf.get_tensor_name_map(key, config["num_hidden_layers"])
    renamed = {}
    for name, tensor in found.items():
        if name.endswith("inv_freq"):
            continue
        if not (new := names.get_name(name, try_suffixes=(".weight", ".bias"))):
            raise ModelError(f"Cannot convert {folder}: the tensor {name} is unknown. Use a GGUF file of the model.")
        renamed[new] = tensor
    needed = ["token_embd.weight", *(f"blk.{i}.ffn_down.weight" for i in range(config["num_hidden_layers"]))]
    if missing := [name for name in needed if name not in renamed]:
        raise ModelError(f"{folder} lacks {missing[0]}: a safetensors file is missing. Download it again.")
    return renamed


def _kind(name: str, tensor: Tensor, quant: str) -> Any:
    if len(tensor.shape) == 1:
        return Kind.F32
    wanted = Kind[quant]
    if quant.startswith("Q4") and name in ("token_embd.weight", "output.weight"):
        wanted = Kind.Q6_K
    return next(k for k in (wanted, Kind.Q8_0, Kind.F16) if tensor.shape[1] % gguf.GGML_QUANT_SIZES[k][0] == 0)


def _size(shape: tuple[int, ...], kind: Any) -> int:
    block, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    return int(np.prod(shape)) // block * block_bytes


def _encode(tensor: Tensor, kind: Any, head: int, permute: bool) -> Iterator[NDArray[Any]]:
    step = max(1, _CHUNK // tensor.shape[-1] // head) * head
    for start in range(0, tensor.shape[0], step):
        checkpoint()
        rows = tensor.rows(start, start + step).read()
        if permute:
            rows = np.ascontiguousarray(
                rows.reshape(-1, 2, head // 2, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)
            )
        if kind == Kind.F32:
            yield rows
            continue
        packed = np.empty(_size(rows.shape, kind), np.uint8)
        ggml().ggml_quantize_chunk(int(kind), rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
        yield packed


def convert(folder: Path, target: Path, quant: str | None = None, metadata: dict[str, str] | None = None) -> None:
    config = read_json(folder / "config.json")
    family = family_of(config)
    try:
        tensors = _tensors(folder, family.architecture, config)
        quant = quant or ("Q8_0" if sum(np.prod(t.shape) for t in tensors.values()) < _SMALL else "Q4_0")
        if quant not in _FILE_TYPES:
            raise ModelError(f"Cannot convert to {quant}. Choose from: {', '.join(_FILE_TYPES)}.")
        writer = gguf.GGUFWriter(None, family.architecture)
        writer.add_name(folder.name)
        writer.add_file_type(gguf.LlamaFileType[_FILE_TYPES[quant]])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        for key, value in (metadata or {}).items():
            writer.add_string(key, value)
        write_shape(writer, config)
        write_vocabulary(writer, folder, config)
    except (KeyError, IndexError, ValueError) as error:
        raise ModelError(f"The checkpoint in {folder} is incomplete ({error!r}). Download it again.") from error

    kinds = {name: _kind(name, tensor, quant) for name, tensor in tensors.items()}
    sizes = {name: _size(tensor.shape, kinds[name]) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), sizes[name], kinds[name])
    if (factors := rope_factors(config)) is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)

    with explain_disk_errors(target.parent), atomic(target) as scratch:
        require_space(target.parent, sum(sizes.values()))
        try:
            writer.write_header_to_file(scratch)
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
        finally:
            writer.close()
        with scratch.open("ab") as file, progress(f"Converting to {quant}", sum(sizes.values())) as bar:
            writer.write_padding(file, file.tell())
            for name, tensor in tensors.items():
                permute = family.permute and name.split(".")[-2] in ("attn_q", "attn_k")
                for chunk in _encode(tensor, kinds[name], head_size(config), permute):
                    bar.update(file.write(chunk.data))
                writer.write_padding(file, file.tell())
            if factors is not None:
                file.write(factors.data)
                writer.write_padding(file, file.tell())
