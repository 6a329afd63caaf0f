"""Merge the adapter into its model, and export a GGUF file that `--model FOLDER` loads."""

import shutil
from pathlib import Path

from ..models import EmbeddedModel
from ..models.weights import adapters
from ..models.weights.convert import convert
from ..support.extras import require
from ..support.files import explain_disk_errors, require_space
from .ollama import modelfile
from .rows import write_text
from .tokens import CONTEXT
from .train import read_training

GGUF = "model.gguf"
_COPIED = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def export(folder: Path, quant: str | None = None) -> Path:
    from .network import load_base, torch  # noqa: PLC0415 - optional and slow: torch

    peft, training = require("peft", "tune"), read_training(folder)
    checkpoint, merged = Path(training["model"]), folder / adapters.TUNED
    metadata = {adapters.FORMAT: str(training["format"])} if "format" in training else {}
    metadata |= {adapters.CHECKED: "yes"} if training.get("checked") else {}
    require_space(folder, 2 * sum(file.stat().st_size for file in checkpoint.glob("*.safetensors")))
    model = peft.PeftModel.from_pretrained(load_base(checkpoint, torch.float32), folder / "adapter", torch_device="cpu")
    try:
        with explain_disk_errors(folder):
            model.merge_and_unload().half().save_pretrained(merged)  # bfloat16 would round much of the change away
            for name in _COPIED:
                if (checkpoint / name).exists():
                    shutil.copyfile(checkpoint / name, merged / name)
        convert(merged, folder / GGUF, quant, metadata)
    finally:
        shutil.rmtree(merged, ignore_errors=True)
    return folder / GGUF


def _stamp(folder: Path) -> str:
    return f"# Surehand training {read_training(folder)['fingerprint']}, quantisation "


def is_shipped(folder: Path, quant: str = "") -> bool:
    """The Modelfile is written last, and its first line names what was shipped."""
    last = folder / "Modelfile"
    whole = last.exists() and (folder / GGUF).exists()
    return whole and last.read_bytes().startswith((_stamp(folder) + quant).encode())


def ship(folder: Path, quant: str | None = None) -> Path:
    stamp = f"{_stamp(folder)}{quant or 'by size'}\n"
    gguf, last = folder / GGUF, folder / "Modelfile"
    if is_shipped(folder, quant or "by size"):
        return gguf
    last.unlink(missing_ok=True)
    export(folder, quant)
    runner = EmbeddedModel(gguf, context=256, threads=1, gpu_layers=0, cache_bytes=0).runner()
    vocabulary = runner.engine.vocabulary
    stops = [vocabulary.text(token) for token in sorted(vocabulary.ends)]
    write_text(last, stamp + modelfile(runner.renderer.with_own_calls(), GGUF, stops, CONTEXT))
    return gguf
