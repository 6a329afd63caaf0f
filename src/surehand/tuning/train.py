"""Train a LoRA adapter. The tool list is read once for a few steps, and takes no gradient."""

import hashlib
import json
import logging
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..core.errors import ModelError, UsageError
from ..core.extras import require
from ..core.files import atomic, explain_disk_errors
from ..models.weights.library import fetch
from .progress import counter
from .rows import Row, write_text
from .tokens import Encoder, Pack, pack

ROUND = 4  # steps between readings of the prefix, and between checkpoints
PACK = 400  # a step takes rows until it has this many tokens, the prefix apart
log = logging.getLogger("surehand")


@dataclass(frozen=True)
class Recipe:
    epochs: int = 1
    steps: int | None = None  # at most
    learning_rate: float = 4e-4
    rank: int = 16
    layers: int | None = None  # counted from the top; the gradient need not go further down
    seed: int = 0


def load_base(checkpoint: Path, dtype: Any) -> Any:
    try:
        return require("transformers", "tune").AutoModelForCausalLM.from_pretrained(checkpoint, dtype=dtype)
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot load {checkpoint} ({error}). Download the checkpoint again.") from error


def _dtype(device: Any) -> Any:
    """Without instructions for it, bfloat16 is many times slower than float32."""
    torch = require("torch", "tune")
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32


def _adapt(base: Any, recipe: Recipe) -> Any:
    torch, peft, count = require("torch", "tune"), require("peft", "tune"), base.config.num_hidden_layers
    layers = min(count, recipe.layers or count)
    upper = tuple(f"model.layers.{i}." for i in range(count - layers, count))
    names = [name for name, part in base.named_modules() if name.startswith(upper) and type(part) is torch.nn.Linear]
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules=names)
    return peft.get_peft_model(base, config)


def read_prefix(model: Any, prefix: Sequence[int]) -> list[tuple[Any, Any]]:
    """The keys and values of each layer."""
    torch, cache = require("torch", "tune"), require("transformers", "tune").DynamicCache()
    if prefix:
        with torch.no_grad():
            model(torch.tensor([prefix], device=model.device), cache=cache, use_cache=True, logits_to_keep=1)
    return [(layer.keys, layer.values) for layer in cache.layers]


def pack_logits(model: Any, batch: Pack, prefix: list[tuple[Any, Any]]) -> Any:
    """The logits at the pack's targets. Each token attends to its ancestors alone."""
    torch, cache = require("torch", "tune"), require("transformers", "tune").DynamicCache()
    for i, (keys, values) in enumerate(prefix):
        cache.update(keys, values, i)
    trunk, weight = len(batch.prefix), next(model.parameters())
    seen = torch.zeros(len(batch.tokens), trunk + len(batch.tokens), dtype=torch.bool)
    for i, parent in enumerate(batch.parents):
        if parent >= trunk:
            seen[i] = seen[parent - trunk]
        else:
            seen[i, : parent + 1] = True
        seen[i, trunk + i] = True
    mask = torch.zeros(seen.shape, dtype=weight.dtype).masked_fill(~seen, torch.finfo(weight.dtype).min)
    return model(
        input_ids=torch.tensor([batch.tokens], device=weight.device),
        position_ids=torch.tensor([batch.positions], device=weight.device),
        attention_mask=mask[None, None].to(weight.device),
        cache=cache,
        use_cache=True,
        logits_to_keep=torch.tensor([index for index, _ in batch.targets], device=weight.device),
    ).logits[0]


def _schedule(checkpoint: Path, rows: Sequence[Row], recipe: Recipe) -> list[Pack]:
    """All packs in order. Those with one prefix come a round at a time."""
    encoder, chance, order = Encoder(fetch(str(checkpoint))), random.Random(recipe.seed), list[Pack]()
    for epoch in range(recipe.epochs):
        groups, skipped = pack(encoder, chance.sample(rows, len(rows)), PACK)
        if not groups:
            raise UsageError("Every row is longer than 8,192 tokens. Shorten them, or list fewer tools.")
        if skipped and not epoch:
            log.warning("%d rows are longer than 8,192 tokens, and are left out.", skipped)
        rounds = [group[i : i + ROUND] for group in groups for i in range(0, len(group), ROUND)]
        chance.shuffle(rounds)
        order += [batch for batches in sorted(rounds, key=lambda r: len(r) < ROUND) for batch in batches]
    return order


def read_training(folder: Path) -> dict[str, Any]:
    """What a finished training recorded: `model`, `recipe`, `fingerprint` and `losses`."""
    try:
        return json.loads((folder / "adapter" / "training.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"{folder} holds no finished training. Run `surehand tune train` first.") from error


def train(checkpoint: Path, rows: Sequence[Row], folder: Path, recipe: Recipe, threads: int | None = None) -> None:
    """Writes `adapter/`. Goes on from `checkpoint.pt` if that is of the same model, rows and recipe."""
    torch, accelerator = require("torch", "tune"), require("accelerate", "tune").Accelerator()
    order, world = _schedule(checkpoint, rows, recipe), accelerator.num_processes
    steps = min(-(-len(order) // world), recipe.steps or len(order))
    identity = repr((fetch(str(checkpoint)), recipe, world, order))
    fingerprint, saved = hashlib.sha256(identity.encode()).hexdigest()[:16], folder / "checkpoint.pt"
    if (record := folder / "adapter" / "training.json").exists():
        if read_training(folder)["fingerprint"] == fingerprint:
            return
        accelerator.wait_for_everyone()
        record.unlink(missing_ok=True)

    torch.set_num_threads(threads or torch.get_num_threads())
    torch.manual_seed(recipe.seed)
    model = _adapt(load_base(checkpoint, _dtype(accelerator.device)), recipe)
    weights = {name: weight for name, weight in model.to(accelerator.device).named_parameters() if weight.requires_grad}
    optimizer, losses = torch.optim.AdamW(weights.values(), weight_decay=0.0, betas=(0.9, 0.98)), []
    if saved.exists() and (state := torch.load(saved, map_location="cpu"))["fingerprint"] == fingerprint:
        model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        losses = state["losses"]
        log.warning("Training goes on from step %d of %d.", len(losses), steps)

    shared, held, prefix = accelerator.prepare(model), None, []
    bar = counter("Training", steps, "step", len(losses), accelerator.is_main_process)
    for step in range(len(losses), steps):
        batch = order[(step * world + accelerator.process_index) % len(order)]
        if batch.prefix != held or step % ROUND == 0:
            held, prefix = batch.prefix, read_prefix(model, batch.prefix)
        logits = pack_logits(shared, batch, prefix).float()
        loss = torch.nn.functional.cross_entropy(logits, logits.new_tensor([t for _, t in batch.targets]).long())
        losses.append(round(accelerator.reduce(loss.detach(), "mean").item(), 4))
        if not losses[-1] < 1e4:
            raise UsageError(f"The loss ran away at step {step + 1}. Lower --learning-rate.")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(weights.values(), 1.0)
        warm = min(1, (step + 1) / max(1, steps // 20))
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * warm * (1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()
        if (step + 1) % ROUND == 0 and accelerator.is_main_process:
            state = {"weights": weights, "optimizer": optimizer.state_dict(), "losses": losses}
            with explain_disk_errors(folder), atomic(saved) as scratch:
                torch.save(state | {"fingerprint": fingerprint}, scratch)
        bar.set_postfix(loss=losses[-1], refresh=False)
        bar.update()
    bar.close()
    if accelerator.is_main_process:
        with explain_disk_errors(folder):
            model.save_pretrained(record.parent)
        done = {"model": str(checkpoint), "recipe": asdict(recipe), "fingerprint": fingerprint, "losses": losses}
        write_text(record, json.dumps(done))
        for file in folder.glob("checkpoint.pt*"):
            file.unlink()
    accelerator.end_training()
