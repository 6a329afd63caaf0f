"""Write a ModernBERT checkpoint as an 8-bit ONNX graph from one text's token ids to its vector.

A few tokens have huge activations. The usual 8-bit export gives all tokens one scale, which drowns the others, so
this graph scales each token alone where that matters. Transformers' own ModernBERT would need torch, and takes five
to seven times as long on one core.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.extras import require
from ..weights.safetensors import list_tensors

_FUSED = ("DynamicQuantizeMatMul", "MultiHeadAttention", "RotaryEmbedding", "QuickGelu")  # ONNX Runtime's own


def _quantised(rows: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / limit
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, folder: Path) -> None:
        self.onnx = require("onnx", "documents")
        self.config = json.loads((folder / "config.json").read_text("utf-8"))
        self.weights = list_tensors(folder / "model.safetensors")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self.constants.append(self.onnx.numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        names = [self.name(value) for value in inputs]
        self.nodes.append(self.onnx.helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, self.weights[f"{name}.weight"].read(), epsilon=self.config["norm_eps"])

    def linear(self, x: str, name: str, part: int = 0, parts: int = 1) -> str:
        # Seven bits, since full ones overflow on processors without VNNI.
        rows, scales = _quantised(np.split(self.weights[f"{name}.weight"].read(), parts)[part], 63)
        return self.op("DynamicQuantizeMatMul", x, rows.T.copy(), scales)

    def embeddings(self) -> str:
        table = self.weights["embeddings.tok_embeddings.weight"]
        rows = [_quantised(table.rows(i, i + 8192).read(), 127) for i in range(0, table.shape[0], 8192)]
        values, scales = (self.op("Gather", np.concatenate(part), "input_ids") for part in zip(*rows, strict=True))
        x = self.op("Mul", self.op("Cast", values, to=self.onnx.TensorProto.FLOAT), self.op("Unsqueeze", scales, [2]))
        return self.norm(x, "embeddings.norm")

    def encoder(self, max_tokens: int) -> str:
        config = self.config
        op = self.op
        positions = np.arange(max_tokens)
        heads = config["num_attention_heads"]
        layers = config["num_hidden_layers"]
        width = config["hidden_size"] // heads
        rotation = {}
        for reach in ("global", "local"):
            angles = np.outer(positions, config[f"{reach}_rope_theta"] ** (-np.arange(0, width, 2) / width))
            rotation[reach] = [self.name(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
        far = np.abs(positions[:, None] - positions) > config["local_attention"] // 2
        length = op("Shape", "input_ids", start=1)
        window = (far[None, None] * -1e4).astype(np.float32)
        window_of_text = op("Slice", window, [0, 0], op("Concat", length, length, axis=0), [2, 3])
        x = self.embeddings()
        for i in range(layers):
            layer = f"layers.{i}"
            reach = "local" if i % config["global_attn_every_n_layers"] else "global"
            normed = self.norm(x, f"{layer}.attn_norm") if i else x
            q, k, v = (self.linear(normed, f"{layer}.attn.Wqkv", part, 3) for part in range(3))
            q, k = (op("RotaryEmbedding", each, [0], *rotation[reach]) for each in (q, k))
            mixed = op("MultiHeadAttention", q, k, v, "", "", window_of_text * (reach == "local"), num_heads=heads)
            if i == layers - 1:  # only the first token's state is the text's vector
                x, mixed = (op("Slice", each, [0], [1], [1]) for each in (x, mixed))
            x = op("Add", x, self.linear(mixed, f"{layer}.attn.Wo"))
            normed = self.norm(x, f"{layer}.mlp_norm")
            value, gate = (self.linear(normed, f"{layer}.mlp.Wi", part, 2) for part in range(2))
            hidden = op("Mul", op("QuickGelu", value, alpha=1.0), gate)  # with this alpha, it is SiLU
            peaks = op("ReduceMax", op("Abs", hidden), axes=[2])
            x = op("Add", x, op("Mul", self.linear(op("Div", hidden, peaks), f"{layer}.mlp.Wo"), peaks))
        return self.norm(x, "final_norm")


def convert(folder: Path, target: Path, max_tokens: int) -> None:
    graph = _Graph(folder)
    helper = graph.onnx.helper
    types = graph.onnx.TensorProto
    output = helper.make_tensor_value_info(graph.encoder(max_tokens), types.FLOAT, [1, 1, graph.config["hidden_size"]])
    ids = helper.make_tensor_value_info("input_ids", types.INT64, [1, "tokens"])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [ids], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    target.write_bytes(model.SerializeToString())
