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
from .families import Family, family_of, head_size, read_json, rope_factors, write_shape
from .progress import progress
from .safetensors import Tensor, list_tensors
from .tokenizer import write_vocabulary

Kind = gguf.GGMLQuantizationType
_FILE_TYPES = {"Q4_0": "MOSTLY_Q4_0", "Q4_K": "MOSTLY_Q4_K_S", "Q8_0": "MOSTLY_Q8_0", "F16": "MOSTLY_F16"}
_CHUNK = 4_000_000  # weights in memory at once
_SMALL = 1_000_000_000  # below this many weights, 4 bits cost too much accuracy


def _split_fused(tensors: dict[str, Tensor]) -> None:
    """Granite keeps a layer's gate and up projections in one tensor. GGUF has one for each."""
    for name in list(tensors):
        if not name.endswith("shared_mlp.input_linear.weight"):
            continue
        layer = name.removesuffix("shared_mlp.input_linear.weight")
        fused = tensors.pop(name)
        half = fused.shape[0] // 2
        tensors[layer + "mlp.gate_proj.weight"] = fused.rows(0, half)
        tensors[layer + "mlp.up_proj.weight"] = fused.rows(half, 2 * half)
        tensors[layer + "mlp.down_proj.weight"] = tensors.pop(layer + "shared_mlp.output_linear.weight")


def _tensors(folder: Path, architecture: str, config: dict[str, Any]) -> dict[str, Tensor]:
    """The checkpoint's tensors under their GGUF names."""
    found: dict[str, Tensor] = {}
    for file in sorted(folder.glob("*.safetensors")):
        found |= list_tensors(file)
    _split_fused(found)
    if config.get("tie_word_embeddings"):
        found.pop("lm_head.weight", None)

    layers = config["num_hidden_layers"]
    architectures = {name: key for key, name in gguf.MODEL_ARCH_NAMES.items()}
    names = gguf.get_tensor_name_map(architectures[architecture], layers)
    renamed: dict[str, Tensor] = {}
    for name, tensor in found.items():
        if name.endswith("inv_freq"):  # llama.cpp computes these itself
            continue
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if not new_name:
            raise ModelError(f"Cannot convert {folder}: the tensor {name} is unknown. Use a GGUF file of the model.")
        renamed[new_name] = tensor

    needed = ["token_embd.weight", *(f"blk.{i}.ffn_down.weight" for i in range(layers))]
    for name in needed:
        if name not in renamed:
            raise ModelError(f"{folder} lacks {name}: a safetensors file is missing. Download it again.")
    return renamed


def _default_quant(tensors: dict[str, Tensor]) -> str:
    weights = sum(np.prod(tensor.shape) for tensor in tensors.values())
    return "Q8_0" if weights < _SMALL else "Q4_0"


def _kind(name: str, tensor: Tensor, quant: str) -> Any:
    """How a tensor is stored. A row must be a whole number of blocks, or else it gets a type with smaller ones."""
    if len(tensor.shape) == 1:
        return Kind.F32
    wanted = Kind[quant]
    if quant.startswith("Q4") and name in ("token_embd.weight", "output.weight"):
        wanted = Kind.Q6_K
    for kind in (wanted, Kind.Q8_0):
        block, _ = gguf.GGML_QUANT_SIZES[kind]
        if tensor.shape[1] % block == 0:
            return kind
    return Kind.F16


def _size(shape: tuple[int, ...], kind: Any) -> int:
    block, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    return int(np.prod(shape)) // block * block_bytes


def _interleave_halves(rows: NDArray[np.float32], head: int) -> NDArray[np.float32]:
    halves = rows.reshape(-1, 2, head // 2, *rows.shape[1:])
    return np.ascontiguousarray(halves.swapaxes(1, 2).reshape(rows.shape))


def _encode(tensor: Tensor, kind: Any, head: int, permute: bool) -> Iterator[NDArray[Any]]:
    """The stored form, in chunks of whole heads."""
    step = max(1, _CHUNK // tensor.shape[-1] // head) * head
    for start in range(0, tensor.shape[0], step):
        checkpoint()
        rows = tensor.rows(start, start + step).read()
        if permute:
            rows = _interleave_halves(rows, head)
        if kind == Kind.F32:
            yield rows
            continue
        packed = np.empty(_size(rows.shape, kind), np.uint8)
        ggml().ggml_quantize_chunk(int(kind), rows.ctypes.data, packed.ctypes.data, 0, *rows.shape, None)
        yield packed


def _describe(folder: Path, config: dict[str, Any], family: Family, quant: str, metadata: dict[str, str]) -> Any:
    """A writer that holds all of the header but the list of tensors."""
    writer = gguf.GGUFWriter(None, family.architecture)
    writer.add_name(folder.name)
    writer.add_file_type(gguf.LlamaFileType[_FILE_TYPES[quant]])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    for key, value in metadata.items():
        writer.add_string(key, value)
    write_shape(writer, config)
    write_vocabulary(writer, folder, config)
    return writer


def _write_header(writer: Any, path: Path) -> None:
    try:
        writer.write_header_to_file(path)
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    finally:
        writer.close()


def convert(folder: Path, target: Path, quant: str | None = None, metadata: dict[str, str] | None = None) -> None:
    config = read_json(folder / "config.json")
    family = family_of(config)
    try:
        tensors = _tensors(folder, family.architecture, config)
        quant = quant or _default_quant(tensors)
        if quant not in _FILE_TYPES:
            raise ModelError(f"Cannot convert to {quant}. Choose from: {', '.join(_FILE_TYPES)}.")
        writer = _describe(folder, config, family, quant, metadata or {})
    except (KeyError, IndexError, ValueError) as error:
        raise ModelError(f"The checkpoint in {folder} is incomplete ({error!r}). Download it again.") from error

    kinds = {name: _kind(name, tensor, quant) for name, tensor in tensors.items()}
    sizes = {name: _size(tensor.shape, kinds[name]) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), sizes[name], kinds[name])
    factors = rope_factors(config)
    if factors is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)

    total = sum(sizes.values())
    with explain_disk_errors(target.parent), atomic(target) as scratch:
        require_space(target.parent, total)
        _write_header(writer, scratch)
        with scratch.open("ab") as file, progress(f"Converting to {quant}", total) as bar:
            writer.write_padding(file, file.tell())
            for name, tensor in tensors.items():
                permute = family.permute and name.split(".")[-2] in ("attn_q", "attn_k")
                for chunk in _encode(tensor, kinds[name], head_size(config), permute):
                    bar.update(file.write(chunk.data))
                writer.write_padding(file, file.tell())
            if factors is not None:
                file.write(factors.data)
                writer.write_padding(file, file.tell())
