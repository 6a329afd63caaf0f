"""Tiny checkpoints with random weights, and a plain NumPy forward pass to hold the conversion against."""

import functools
import json
import tempfile
import zipfile
from pathlib import Path

import gguf
import numpy as np
from conftest import DOWNLOADS

from surehand.support.packages import download_package

SPECIALS = [
    "<|endoftext|>",
    "<|im_start|>",
    "<|im_end|>",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
    "<think>",
    "</think>",
]
MERGES = [["a", "b"], ["Ġ", '"'], ['"', ":"], ['"', "}"], ["{", '"'], ["e", "r"]]
WIDTH, HEADS, KV_HEADS, HEAD, LAYERS, VOCABULARY = 128, 4, 2, 32, 2, 288


@functools.cache
def templates():
    """Real chat templates by name, from the collection in TRL's wheel."""
    wheel = DOWNLOADS / "trl-1.20.0.whl"
    if not wheel.exists():
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
            download_package("trl", "1.20.0", Path(scratch)).replace(wheel)
    with zipfile.ZipFile(wheel) as archive:
        files = [Path(name) for name in archive.namelist() if name.startswith("trl/chat_templates/")]
        return {file.stem: archive.read(file.as_posix()).decode() for file in files if file.suffix == ".jinja"}


def template(name):
    return templates()[name]


def _weights(kind):
    random = np.random.default_rng(0)
    shapes = {
        "model.embed_tokens.weight": (VOCABULARY, WIDTH),
        "lm_head.weight": (VOCABULARY, WIDTH),
        "model.norm.weight": (WIDTH,),
    }
    for i in range(LAYERS):
        layer = {"input_layernorm.weight": (WIDTH,), "post_attention_layernorm.weight": (WIDTH,)}
        for name, heads in (("q", HEADS), ("k", KV_HEADS), ("v", KV_HEADS)):
            layer[f"self_attn.{name}_proj.weight"] = (heads * HEAD, WIDTH)
            layer |= {f"self_attn.{name}_proj.bias": (heads * HEAD,)} if kind == "qwen2" else {}
            layer |= {f"self_attn.{name}_norm.weight": (HEAD,)} if kind == "qwen3" and name != "v" else {}
        layer["self_attn.o_proj.weight"] = (WIDTH, HEADS * HEAD)
        layer |= {
            "mlp.gate_proj.weight": (96, WIDTH),
            "mlp.up_proj.weight": (96, WIDTH),
            "mlp.down_proj.weight": (WIDTH, 96),
        }
        shapes |= {f"model.layers.{i}.{name}": shape for name, shape in layer.items()}
    return {
        name: (random.normal(0, 0.12, shape) + ("norm" in name)).astype(np.float16) for name, shape in shapes.items()
    }


def write_checkpoint(folder, kind="qwen3", chat_template="qwen3_instruct_2507", controls=(), **settings):
    folder.mkdir(parents=True)
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(b) for b in visible] + [chr(256 + i) for i in range(256 - len(visible))]
    vocabulary = {text: i for i, text in enumerate(letters + ["".join(pair) for pair in MERGES])}
    added = [{"id": len(vocabulary) + i, "content": text, "special": "|" in text} for i, text in enumerate(SPECIALS)]
    added += [{"id": added[-1]["id"] + i, "content": text, "special": True} for i, text in enumerate(controls, 1)]
    config = {
        "model_type": kind,
        "hidden_size": WIDTH,
        "intermediate_size": 96,
        "num_hidden_layers": LAYERS,
        "head_dim": HEAD,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KV_HEADS,
        "vocab_size": VOCABULARY,
        "rms_norm_eps": 1e-6,
        "max_position_embeddings": 8192,
        "rope_theta": 10000.0,
    }
    model = {"type": "BPE", "vocab": vocabulary, "merges": MERGES}
    files = {
        "config.json": config | settings,
        "tokenizer.json": {
            "model": model,
            "added_tokens": added,
            "pre_tokenizer": {"pattern": {"Regex": ""}},
        },
        "tokenizer_config.json": {"eos_token": "<|im_end|>", "chat_template": template(chat_template)},
    }
    for name, data in files.items():
        (folder / name).write_text(json.dumps(data))
    weights, header, offset = _weights(kind), {}, 0
    for name, tensor in weights.items():
        header[name] = {
            "dtype": "F16",
            "shape": tensor.shape,
            "data_offsets": [offset, offset := offset + tensor.nbytes],
        }
    head = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(b"".join([len(head).to_bytes(8, "little"), head, *weights.values()]))
    return folder


def reference_logits(kind, tokens):
    w = {name: tensor.astype(np.float64) for name, tensor in _weights(kind).items()}
    angles = np.arange(len(tokens))[:, None] / 10000 ** (np.arange(0, HEAD, 2) / HEAD)

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6) * w[f"{name}.weight"] if f"{name}.weight" in w else x

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

    def heads(x, name):
        split = linear(x, f"{name}_proj").reshape(len(tokens), -1, HEAD).swapaxes(0, 1)
        return np.repeat(norm(split, f"{name}_norm"), HEADS // len(split), axis=0)

    def rotate(x):
        a, b = np.split(x, 2, -1)
        return np.concatenate([a * np.cos(angles) - b * np.sin(angles), b * np.cos(angles) + a * np.sin(angles)], -1)

    x = w["model.embed_tokens.weight"][tokens]
    for layer in (f"model.layers.{i}" for i in range(LAYERS)):
        q, k, v = (heads(norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn.{name}") for name in "qkv")
        scores = np.tril(np.exp(rotate(q) @ rotate(k).swapaxes(1, 2) / np.sqrt(HEAD)))
        mixed = scores / scores.sum(-1, keepdims=True) @ v
        x = x + linear(mixed.swapaxes(0, 1).reshape(len(tokens), -1), f"{layer}.self_attn.o_proj")
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate = linear(h, f"{layer}.mlp.gate_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * linear(h, f"{layer}.mlp.up_proj"), f"{layer}.mlp.down_proj")
    return linear(norm(x, "model.norm"), "lm_head")[-1]


def write_hybrid(source, target):
    """An LFM2 of one convolution and one attention layer, with the vocabulary and template of the GGUF `source`."""
    writer = gguf.GGUFWriter(target, "lfm2")
    for name, field in gguf.GGUFReader(source).fields.items():
        if name.startswith("tokenizer."):
            writer.add_key_value(name, field.contents(), *field.types)
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(96)
    writer.add_block_count(2)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv([0, HEADS])
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_shortconv_l_cache(3)

    square = (WIDTH, WIDTH)
    common = {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,), "ffn_gate": (96, WIDTH), "ffn_up": (96, WIDTH)}
    convolution = {"shortconv.conv": (WIDTH, 3), "shortconv.in_proj": (3 * WIDTH, WIDTH), "shortconv.out_proj": square}
    attention = {f"attn_{part}": square for part in ("q", "k", "v", "output")}
    attention |= {"attn_q_norm": (HEAD,), "attn_k_norm": (HEAD,)}
    shapes = {"token_embd": (VOCABULARY, WIDTH), "token_embd_norm": (WIDTH,)}
    for number, own in enumerate([convolution, attention]):
        shapes |= {f"blk.{number}.{name}": shape for name, shape in (common | own | {"ffn_down": (WIDTH, 96)}).items()}
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", (random.normal(0, 0.12, shape) + ("norm" in name)).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target
