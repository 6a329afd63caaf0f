"""Write a checkpoint's tokenizer and chat template into a GGUF header."""

import json
from pathlib import Path
from typing import Any

import gguf

from ...support.errors import ModelError
from .families import read_json

Kind = gguf.TokenType


def _is_sentencepiece(tokenizer: dict[str, Any]) -> bool:
    """As in Llama 2."""
    return bool(tokenizer["model"].get("byte_fallback"))


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way that text is split before merging."""
    rules = json.dumps(tokenizer["pre_tokenizer"])
    if "{1,3}" in rules:
        return "llama-bpe" if tokenizer["model"].get("ignore_merges") else "dbrx"
    if "Regex" in rules:
        return "qwen2"
    if "Digits" in rules:
        return "smollm"
    return "gpt-2"


def _tokens(tokenizer: dict[str, Any], size: int) -> tuple[list[str], list[int]]:
    """The text and the kind of each token. Rows of the model that the tokenizer does not use are padding."""
    texts = [f"[PAD{i}]" for i in range(size)]
    kinds = [Kind.UNUSED] * size
    has_bytes = _is_sentencepiece(tokenizer)
    for text, token in tokenizer["model"]["vocab"].items():
        is_byte = has_bytes and len(text) == len("<0x00>") and text.startswith("<0x")
        texts[token] = text
        kinds[token] = Kind.BYTE if is_byte else Kind.NORMAL
    for added in tokenizer["added_tokens"]:
        token = added["id"]
        if token >= size:
            continue
        is_control = added["special"] or added["content"].startswith("<|")
        texts[token] = added["content"]
        kinds[token] = Kind.CONTROL if is_control else Kind.USER_DEFINED
    return texts, [int(kind) for kind in kinds]


def _merges(tokenizer: dict[str, Any]) -> list[str]:
    return [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]


def _token_text(settings: dict[str, Any], key: str) -> str | None:
    token = settings.get(key)
    return token["content"] if isinstance(token, dict) else token


def _chat_template(folder: Path, settings: dict[str, Any]) -> Any:
    file = folder / "chat_template.jinja"
    if file.exists():
        return file.read_text("utf-8-sig")
    return settings.get("chat_template")


def write_vocabulary(writer: Any, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    settings = read_json(folder / "tokenizer_config.json")
    algorithm = tokenizer["model"].get("type")
    if algorithm != "BPE":
        raise ModelError(f"Cannot convert the {algorithm} tokenizer in {folder}. Use a GGUF file.")

    texts, kinds = _tokens(tokenizer, config["vocab_size"])
    is_sentencepiece = _is_sentencepiece(tokenizer)
    writer.add_tokenizer_model("llama" if is_sentencepiece else "gpt2")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    if is_sentencepiece:
        writer.add_token_scores([-float(i) for i in range(len(texts))])  # ids follow the order of merges
    else:
        writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
        writer.add_token_merges(_merges(tokenizer))

    if bos := _token_text(settings, "bos_token"):
        writer.add_bos_token_id(texts.index(bos))
    if eos := _token_text(settings, "eos_token"):
        writer.add_eos_token_id(texts.index(eos))
    writer.add_add_bos_token(bool(settings.get("add_bos_token")))
    if template := _chat_template(folder, settings):
        writer.add_chat_template(template)
