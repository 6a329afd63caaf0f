"""Attention in a tree of tokens, where each sees only its ancestors. Importing this imports torch."""

import math
from typing import Any

from ..support.extras import require
from .packs import Pack

torch: Any = require("torch", "tune")
kernels: Any = require("torch.nn.attention", "tune")

_BLOCK, _BLOCK_ON_GPU = 128, 1024  # tokens that attend together
_KERNELS = [kernels.SDPBackend.EFFICIENT_ATTENTION, kernels.SDPBackend.MATH]  # cuDNN's would be built for each length


def blocks_of(pack: Pack, dtype: Any, device: Any) -> list[tuple[Any, Any]]:
    """For each block of tokens: the ancestors of any of them, and a mask that leaves each token its own."""
    starts, ends = torch.tensor(pack.spans(), device=device)
    blocks = []
    for rows in starts[:, None].split(_BLOCK_ON_GPU if device.type == "cuda" else _BLOCK):
        seen = (starts <= rows) & (rows < ends)
        keys = seen.any(0).nonzero()[:, 0]
        mask = torch.zeros(len(rows), len(keys), dtype=dtype, device=device)
        blocks.append((keys, mask.masked_fill(~seen[:, keys], -math.inf)))
    return blocks


def plain(query: Any, key: Any, value: Any, mask: Any) -> Any:
    """For a CPU, where the fused kernel's backward pass is three times slower."""
    groups, length, size = key.shape
    scores = query.reshape(groups, -1, size) @ key.transpose(1, 2)
    weights = (scores.view(-1, *mask.shape) + mask).softmax(-1)
    return (weights.view(groups, -1, length) @ value).view(query.shape)


def fused(query: Any, key: Any, value: Any, mask: Any) -> Any:
    grouped = query.unflatten(0, (len(key), -1))
    key, value = (each[:, None].expand(-1, grouped.shape[1], -1, -1) for each in (key, value))
    with kernels.sdpa_kernel(_KERNELS):
        return torch.nn.functional.scaled_dot_product_attention(grouped, key, value, mask, scale=1.0).flatten(0, 1)


def attend(_: Any, query: Any, key: Any, value: Any, __: Any, scaling: float, blocks: Any, **___: Any) -> Any:
    """An attention function as Transformers calls it."""
    mix = fused if query.is_cuda else plain
    key, value, parts = key[0].contiguous(), value[0].contiguous(), []
    queries = (query[0] * scaling).split([len(mask) for _, mask in blocks], 1)
    for rows, (keys, mask) in zip(queries, blocks, strict=True):
        mixed = mix(rows, key.index_select(1, keys), value.index_select(1, keys), mask)
        parts.append(mixed.transpose(0, 1))
    return torch.cat(parts)[None], None
