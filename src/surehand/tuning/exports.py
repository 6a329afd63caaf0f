"""Write rows for other trainers."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from .rows import Row, to_dict, write_lines, write_text

_XTUNER_CONFIG = '''"""LoRA on InternLM2. In this folder: xtuner train xtuner_config.py"""

from mmengine.dataset import DefaultSampler
from mmengine.hooks import CheckpointHook, DistSamplerSeedHook, IterTimerHook, LoggerHook, ParamSchedulerHook
from mmengine.optim import AmpOptimWrapper, CosineAnnealingLR
from datasets import load_dataset
from peft import LoraConfig
from torch.optim import AdamW
from transformers import AutoModelForCausalLM, AutoTokenizer
from xtuner.dataset import process_hf_dataset
from xtuner.dataset.collate_fns import default_collate_fn
from xtuner.dataset.map_fns import template_map_fn_factory
from xtuner.engine.runner import TrainLoop
from xtuner.model import SupervisedFinetune

base = dict(pretrained_model_name_or_path="internlm/internlm2-chat-7b", trust_remote_code=True)
# Each turn's input already holds InternLM2's role tags, so the template only closes the replies.
template = dict(SYSTEM="{system}", INSTRUCTION="{input}", SUFFIX="<|im_end|>", SUFFIX_AS_EOS=True, SEP="\\n")

tokenizer = dict(type=AutoTokenizer.from_pretrained, padding_side="right", **base)
model = dict(
    type=SupervisedFinetune,
    llm=dict(type=AutoModelForCausalLM.from_pretrained, **base),
    lora=dict(type=LoraConfig, r=16, lora_alpha=32, task_type="CAUSAL_LM"),
)
train_dataloader = dict(
    batch_size=1,
    dataset=dict(
        type=process_hf_dataset,
        dataset=dict(type=load_dataset, path="json", data_files=dict(train="xtuner.jsonl")),
        tokenizer=tokenizer,
        max_length=4096,
        template_map_fn=dict(type=template_map_fn_factory, template=template),
        remove_unused_columns=True,
        pack_to_max_length=False,
    ),
    sampler=dict(type=DefaultSampler, shuffle=True),
    collate_fn=dict(type=default_collate_fn),
)
optim_wrapper = dict(
    type=AmpOptimWrapper, optimizer=dict(type=AdamW, lr=2e-4), accumulative_counts=8, clip_grad=dict(max_norm=1)
)
param_scheduler = [dict(type=CosineAnnealingLR, by_epoch=True, end=2, convert_to_iter_based=True)]
train_cfg = dict(type=TrainLoop, max_epochs=2)
default_hooks = dict(
    timer=dict(type=IterTimerHook),
    logger=dict(type=LoggerHook, interval=10, log_metric_by_epoch=False),
    param_scheduler=dict(type=ParamSchedulerHook),
    checkpoint=dict(type=CheckpointHook, by_epoch=False, interval=500),
    sampler_seed=dict(type=DistSamplerSeedHook),
)
'''


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _openai(rows: Sequence[Row], folder: Path) -> None:
    write_lines(folder / "openai.jsonl", map(to_dict, rows))


def _internlm2(row: Row) -> dict[str, Any]:
    """InternLM2 makes one call a turn, so parallel calls follow one another, each with its result."""

    def turn(role: str, text: str) -> str:
        return f"<|im_start|>{role}\n{text}<|im_end|>\n"

    instructions = [message.text for message in row.messages if message.role == "system"]
    system = "".join(turn("system", text) for text in instructions)
    if row.tools:
        system += turn("system name=<|plugin|>", _json([tool.spec["function"] for tool in row.tools]))
    results = {message.calls[0].id: message.text for message in row.messages if message.role == "tool"}
    turns, waiting = list[dict[str, str]](), ""
    for message in row.messages:
        if message.role in ("user", "note"):
            waiting += turn("user", message.text)
        elif message.role == "assistant":
            for i, call in enumerate(message.calls or [None]):
                output = "" if i else message.text
                if call:
                    action = _json({"name": call.name, "parameters": call.arguments})
                    output += f"<|action_start|><|plugin|>\n{action}<|action_end|>"
                if waiting:  # a call whose result the row lacks ends what can be said
                    opening = waiting + "<|im_start|>assistant\n"
                    turns.append({"system": "" if turns else system, "input": opening, "output": output})
                waiting = turn("environment name=<|plugin|>", results[call.id]) if call and call.id in results else ""
    return {"conversation": turns}


def _xtuner(rows: Sequence[Row], folder: Path) -> None:
    write_lines(folder / "xtuner.jsonl", map(_internlm2, rows))
    write_text(folder / "xtuner_config.py", _XTUNER_CONFIG)


def _sharegpt(row: Row) -> dict[str, Any]:
    """Prompts and replies must alternate, and a reply must come last."""
    turns = []
    spoken = [message for message in row.messages if message.role != "system"]
    for replying, group in groupby(spoken, lambda message: message.role == "assistant"):
        messages = list(group)
        text = "\n".join(message.text for message in messages)
        if not replying:
            turns.append({"from": "observation" if messages[0].role == "tool" else "human", "value": text})
        elif calls := [{"name": call.name, "arguments": call.arguments} for m in messages for call in m.calls]:
            turns.append({"from": "function_call", "value": _json(calls if calls[1:] else calls[0])})
        else:
            turns.append({"from": "gpt", "value": text})
    return {
        "conversations": turns[: len(turns) // 2 * 2],
        "system": "\n".join(message.text for message in row.messages if message.role == "system"),
        "tools": _json([tool.spec["function"] for tool in row.tools]) if row.tools else "",
    }


def _llama_factory(rows: Sequence[Row], folder: Path) -> None:
    write_lines(folder / "sharegpt.jsonl", map(_sharegpt, rows))
    columns = {"messages": "conversations", "system": "system", "tools": "tools"}
    info = {"surehand": {"file_name": "sharegpt.jsonl", "formatting": "sharegpt", "columns": columns}}
    write_text(folder / "dataset_info.json", json.dumps(info, indent=2) + "\n")


WRITERS: dict[str, Callable[[Sequence[Row], Path], None]] = {
    "openai": _openai,
    "xtuner": _xtuner,
    "llama-factory": _llama_factory,
}
