"""A Transformers model with LoRA weights, arranged to train quickly. Importing this imports torch."""

import ctypes
import functools
import math
import platform
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..support.errors import ModelError
from ..support.extras import require
from . import attention
from .lora import SCALE
from .packs import Pack

torch: Any = require("torch", "tune")
transformers: Any = require("transformers", "tune")

# Activations that may wait for the backward pass: bytes, or a share of a GPU's free memory. The layers beyond that are
# computed twice.
_KEPT, _KEPT_ON_GPU = 5e9, 0.75
_KEYS = 700  # that a token attends to, on average
_ZERO = 128  # the byte that stands for 0 in a quantised input
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # of glibc's mallopt


# Torch has no public name for what these three functions use.


def _cpu_has_bfloat16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001


def _cpu_has_vnni() -> bool:
    return torch.cpu._is_vnni_supported()  # noqa: SLF001


def _allow_compilations(count: int) -> None:
    torch._dynamo.config.recompile_limit = count  # noqa: SLF001


def load_base(checkpoint: Path, dtype: Any, **options: Any) -> Any:
    try:
        return transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype=dtype, **options)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load {checkpoint} ({error}). Download the checkpoint again.") from error


def _dtype(device: Any) -> Any:
    """Without instructions for it, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == "cpu" and _cpu_has_bfloat16() else torch.float32


class _Fused:
    """A function that is compiled once `enabled` is set. That takes a minute, so only long trainings do it."""

    enabled = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._plain = function
        self._compiled: Any = None

    def __call__(self, *tensors: Any) -> Any:
        if not _Fused.enabled:
            return self._plain(*tensors)
        self._compiled = self._compiled or torch.compile(self._plain, dynamic=True)
        return self._compiled(*tensors)


@_Fused
def _to_bytes(x: Any, factors: Any) -> tuple[Any, Any]:
    x = x.float() * factors
    step = x.abs().amax(-1, keepdim=True).clamp_min(1e-30) / 127
    return ((x / step).round() + _ZERO).to(torch.uint8), step


@_Fused
def _rescaled(product: Any, step: Any, factors: Any, dtype: Any) -> Any:
    return (product * step * factors).to(dtype)


@_Fused
def _rms_norm(x: Any, weight: Any, epsilon: Any) -> Any:
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + epsilon) * weight).to(x.dtype)


@_Fused
def _losses(logits: Any, targets: Any) -> Any:
    return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")


class _Int8Matrix:
    """Multiplies by `outward[:, None] * integers * inward`, with the input rounded to 8 bits."""

    def __init__(self, integers: Any, inward: Any, outward: Any) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(integers.contiguous(), None)
        self._inward, self._outward = inward, outward
        self._scales, self._zeros = torch.ones(len(integers)), torch.zeros(len(integers), dtype=torch.long)

    def __call__(self, x: Any) -> Any:
        small, step = _to_bytes(x.contiguous().data, self._inward)
        product = torch.ops.onednn.qlinear_pointwise(
            small, 1.0, _ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return _rescaled(product, step, self._outward, x.dtype)


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """`x @ (W + SCALE * B @ A).T`, with no gradient for W."""

    @staticmethod
    def forward(context: Any, x: Any, layer: "Linear", a: Any, b: Any) -> Any:
        a, b = a.to(x.dtype), (SCALE * b).to(x.dtype)
        low = x @ a.T
        context.layer = layer
        context.save_for_backward(x, a, b, low)
        return layer.frozen(x).addmm_(low, b.T)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        x, a, b, low = context.saved_tensors
        if context.layer.on_backward:
            context.layer.on_backward(context.layer, x, gradient)
        back = gradient @ b
        to_x = context.layer.transposed(gradient).addmm_(back, a) if context.needs_input_grad[0] else None
        return to_x, None, (back.T @ x).float(), SCALE * (low.T @ gradient).T.float()


class Linear(torch.nn.Module):  # type: ignore[misc]
    """A frozen linear layer. One of rank 0 does not learn, and must lie below all that do."""

    def __init__(self, base: Any, rank: int) -> None:
        super().__init__()
        self.matrix, self.bias = base.weight.data, base.bias
        self.rank = rank
        self.quantise_next = False
        self.on_backward: Callable[[Linear, Any, Any], None] | None = None  # gets the input and the output's gradient
        self._forth: _Int8Matrix | None = None
        self._back: _Int8Matrix | None = None
        if rank:
            outputs, inputs = self.matrix.shape
            start = torch.randn(rank, inputs) / math.sqrt(3 * inputs)
            self.lora_A = torch.nn.Parameter(start.to(self.matrix.device))
            self.lora_B = torch.nn.Parameter(torch.zeros(outputs, rank, device=self.matrix.device))

    def _quantise(self, x: Any) -> None:
        """A few input channels are huge. Half of their size moves into the weights, as in SmoothQuant."""
        weight = self.matrix.float()
        sizes = x[1:].float().abs().amax(0)  # the first token is far larger than any other
        sizes = sizes.clamp_min(sizes.median())
        inward = (weight.abs().amax(0).clamp_min(1e-5) / sizes).sqrt()
        weight /= inward
        largest = 127 if _cpu_has_vnni() else 63  # AVX2 adds two products in 16 bits
        outward = weight.abs().amax(1).clamp_min(1e-30) / largest
        integers = (weight / outward[:, None]).round_().to(torch.int8)
        self._forth = _Int8Matrix(integers, inward, outward)
        self._back = _Int8Matrix(integers.T, outward, inward) if self.rank else None
        self.matrix, self.quantise_next = None, False

    def frozen(self, x: Any) -> Any:
        if self.quantise_next:
            self._quantise(x)
        return self._forth(x) if self._forth else x @ self.matrix.T

    def transposed(self, gradient: Any) -> Any:
        return self._back(gradient) if self._back else gradient @ self.matrix

    def forward(self, x: Any) -> Any:
        flat = x.flatten(0, -2)
        result = _Product.apply(flat, self, self.lora_A, self.lora_B) if self.rank else self.frozen(flat)
        result = result.view(*x.shape[:-1], -1)
        return result if self.bias is None else result + self.bias


class _Norm(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, base: Any) -> None:
        super().__init__()
        self._weight, self._epsilon = base.weight.data, torch.tensor(base.variance_epsilon)

    def forward(self, x: Any) -> Any:
        return _rms_norm(x.flatten(0, -2), self._weight, self._epsilon).view(x.shape)


def _activations(config: Any) -> int:
    """Roughly how many numbers a layer keeps of each token."""
    return 10 * config.hidden_size + 4 * config.intermediate_size + _KEYS * config.num_attention_heads


def _room(device: Any) -> float:
    return _KEPT_ON_GPU * torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else _KEPT


def _sparing_memory(forward: Any, most_tokens: float, hidden: Any, *arguments: Any, **options: Any) -> Any:
    """Of `most_tokens`, the activations of this layer and those above it fit."""
    if hidden.shape[1] <= most_tokens:
        return forward(hidden, *arguments, **options)
    return torch.utils.checkpoint.checkpoint(forward, hidden, *arguments, use_reentrant=False, **options)


def mean_loss(network: Any, pack: Pack) -> Any:
    losses = network(pack)
    shares = torch.tensor([target.weight for target in pack.targets], device=losses.device)
    return losses @ shares / shares.sum()


transformers.AttentionInterface.register("surehand-tree", attention.attend)


class Network(torch.nn.Module):  # type: ignore[misc]
    """Called on a pack, it gives the loss at each target. The top `layers` learn."""

    def __init__(self, checkpoint: Path, device: Any, rank: int, layers: int | None, dtype: Any = None) -> None:
        super().__init__()
        self._device, self._dtype = device, dtype or _dtype(device)
        self.model = load_base(checkpoint, self._dtype, attn_implementation="surehand-tree").to(device)
        self.model.requires_grad_(False)
        stack, room = self.model.model.layers, _room(device)
        for number, layer in enumerate(stack):
            learns = layers is None or number >= len(stack) - layers
            if learns:
                token_bytes = (len(stack) - number) * _activations(self.model.config) * self._dtype.itemsize
                layer.forward = functools.partial(_sparing_memory, layer.forward, room / token_bytes)
            for name, part in list(layer.named_modules()):
                if type(part) is torch.nn.Linear:
                    layer.set_submodule(name, Linear(part, rank if learns else 0))
                elif type(part).__name__.endswith("RMSNorm"):
                    layer.set_submodule(name, _Norm(part))

    @property
    def weights(self) -> dict[str, Any]:
        """Those that learn, as in `model.layers.0.mlp.up_proj.lora_A`."""
        return {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}

    def speed_up(self, sample: Pack) -> None:
        """For a long training on a CPU. Products of 8-bit integers are twice as fast as those of floats."""
        if self._device.type != "cpu":
            return
        if platform.libc_ver()[0] == "glibc":  # or page faults take a third of the time
            ctypes.CDLL(None).mallopt(_M_MMAP_MAX, 0)
            ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, -1)
        _Fused.enabled = bool(shutil.which("g++"))
        _allow_compilations(64)  # each layout of a tensor takes one
        if _Fused.enabled and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
            for part in self.modules():
                if isinstance(part, Linear):
                    part.quantise_next = True
            with torch.no_grad():
                self.logits(sample)

    def return_memory(self) -> None:
        """What `speed_up` has the allocator keep would otherwise stay at the size of the largest pack."""
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)

    def logits(self, pack: Pack) -> Any:
        def tensor(values: Any) -> Any:
            return torch.tensor(values, device=self._device)

        hidden = self.model.model(
            input_ids=tensor([pack.tokens]),
            position_ids=tensor([pack.positions]),
            use_cache=False,
            blocks=attention.blocks_of(pack, self._dtype, self._device),
        ).last_hidden_state[0, tensor([target.node for target in pack.targets])]
        return self.model.lm_head(hidden / getattr(self.model.config, "logits_scaling", 1))

    def forward(self, pack: Pack) -> Any:
        return _losses(self.logits(pack), torch.tensor([t.token for t in pack.targets], device=self._device))
