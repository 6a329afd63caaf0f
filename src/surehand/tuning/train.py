"""Train a LoRA adapter on packs, one a step. It serves the general adapter and a user's own tools alike."""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..formats import compact
from ..models.weights.library import fetch
from ..support.errors import UsageError
from ..support.extras import require
from ..support.files import atomic, explain_disk_errors
from . import lora
from .packs import Pack
from .progress import counter
from .rows import write_text

SAVE_SECONDS = 30  # between checkpoints
LONG = 50  # steps from which it pays to compile and quantise
log = logging.getLogger("surehand")


@dataclass(frozen=True)
class Recipe:
    epochs: int = 1
    steps: int | None = None  # at most
    learning_rate: float = 4e-4
    rank: int = 16
    layers: int | None = None  # counted from the top; the gradient need not go further down
    seed: int = 0

    def rate(self, step: int, steps: int) -> float:
        """It rises over the first steps, holds, and falls to nothing over the last two thirds."""
        warm_up = max(1, min(10, steps // 10))
        return self.learning_rate * min(1, (step + 1) / warm_up, 1.5 * (1 - step / steps))


def read_training(folder: Path) -> dict[str, Any]:
    """What a finished training recorded: `model`, `recipe`, `fingerprint`, `losses`, and perhaps `format`."""
    try:
        return json.loads((folder / "adapter" / "training.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"{folder} holds no finished training. Run `surehand tune train` first.") from error


def _network(checkpoint: Path, recipe: Recipe, start: Path | None, device: Any) -> Any:
    from .network import Network, torch  # noqa: PLC0415 - optional and slow: torch

    torch.manual_seed(recipe.seed)
    earlier = lora.read_gguf(start, checkpoint) if start else {}
    rank, layers = lora.covering(earlier, recipe.rank, recipe.layers)
    network = Network(checkpoint, device, rank, layers)
    for name, values in earlier.items():
        network.weights[name].data[: values.shape[0], : values.shape[1]] = torch.tensor(values)
    return network


def train(
    checkpoint: Path,
    packs: Sequence[Pack],
    folder: Path,
    recipe: Recipe,
    threads: int | None = None,
    start: Path | None = None,
    checked: bool = False,
    whitened: bool = False,
) -> None:
    """Writes `adapter/`. Goes on from `checkpoint.pt` if that is of the same model, packs and recipe.

    `start` is an adapter to begin with. `checked` says that it, or the packs, teach the checks. `whitened` suits
    a start that has learnt the format.
    """
    from .network import mean_loss  # noqa: PLC0415 - optional and slow: torch
    from .whitening import Whitening  # noqa: PLC0415

    torch, accelerator = require("torch", "tune"), require("accelerate", "tune").Accelerator()
    processes = accelerator.num_processes
    steps = min(-(-len(packs) // processes), recipe.steps or len(packs))
    identity = repr((fetch(str(checkpoint)), start and start.stat().st_size, recipe, processes, packs))
    fingerprint, saved = hashlib.sha256(identity.encode()).hexdigest()[:16], folder / "checkpoint.pt"
    if (record := folder / "adapter" / "training.json").exists():
        if read_training(folder)["fingerprint"] == fingerprint:
            return
        accelerator.wait_for_everyone()
        record.unlink(missing_ok=True)

    torch.set_num_threads(threads or torch.get_num_threads())
    network = _network(checkpoint, recipe, start, accelerator.device)
    if steps >= LONG:
        network.speed_up(packs[0])
    whitening = Whitening(network, packs) if whitened else None
    weights, losses = network.weights, []
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.0, betas=(0.9, 0.98), fused=True)
    if saved.exists() and (state := torch.load(saved, map_location="cpu"))["fingerprint"] == fingerprint:
        network.model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        losses = state["losses"]
        log.warning("Training goes on from step %d of %d.", len(losses), steps)

    shared, last_save = accelerator.prepare(network), time.monotonic()
    bar = counter("Training", steps, "step", len(losses), accelerator.is_main_process)
    for step in range(len(losses), steps):
        pack = packs[(step * processes + accelerator.process_index) % len(packs)]
        loss = mean_loss(shared, pack)
        losses.append(round(accelerator.reduce(loss.detach(), "mean").item(), 4))
        if not losses[-1] < 1e4:
            raise UsageError(f"The loss ran away at step {step + 1}. Lower --learning-rate.")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(weights.values(), 1.0)
        optimizer.param_groups[0]["lr"] = recipe.rate(step, steps)
        if whitening:
            whitening.step(optimizer)
        else:
            optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - last_save >= SAVE_SECONDS and accelerator.is_main_process:
            state = {"weights": weights, "optimizer": optimizer.state_dict(), "losses": losses}
            with explain_disk_errors(folder), atomic(saved) as scratch:
                torch.save(state | {"fingerprint": fingerprint}, scratch)
            last_save = time.monotonic()
        network.return_memory()
        bar.set_postfix(loss=losses[-1], refresh=False)
        bar.update()
    bar.close()
    if accelerator.is_main_process:
        with explain_disk_errors(folder):
            lora.write_peft(weights, checkpoint, record.parent)
        done = {"model": str(checkpoint), "recipe": asdict(recipe), "fingerprint": fingerprint, "losses": losses}
        write_text(record, json.dumps(done | {"format": compact.VERSION, "checked": checked}))
        for file in folder.glob("checkpoint.pt*"):
            file.unlink()
    accelerator.end_training()
