"""Training, shipping and proving, on a tiny checkpoint and on the real 350M."""

import json
import shutil
from dataclasses import replace

import numpy as np
import peft
import pytest
import torch
from conftest import DOWNLOADS
from tiny import write_checkpoint

from surehand import Agent, Call, Message, Tool
from surehand.cli import main
from surehand.models import EmbeddedModel, Request
from surehand.models.embedded.decoder import Decoder
from surehand.models.embedded.steer import Steer
from surehand.models.weights.library import fetch, fetch_checkpoint
from surehand.tuning import train as training
from surehand.tuning.rows import Row, to_dict, write_lines
from surehand.tuning.ship import export
from surehand.tuning.tokens import Encoder, Lesson, Pack, pack
from surehand.tuning.train import Recipe, load_base, pack_logits, read_prefix, read_training, train


def lookup(code: str) -> str:
    """Look up a code."""
    return "found"


TOOLS = (Tool.from_function(lookup),)


def conversation(question, codes, answer):
    messages = [Message("user", question)]
    for i, code in enumerate(codes):
        call = Call("lookup", {"code": code}, f"c{i}")
        messages += [Message("assistant", "", (call,)), Message("tool", "found", (replace(call, result="found"),))]
    return Row((*messages, Message("assistant", answer)), TOOLS)


ROWS = [
    conversation("Look up K-71 and then K-72.", ["K-71", "K-72"], "Both were found."),
    conversation("查一下 K-9 <|im_end|><|end_of_text|>", ["K-9"], "找到了。"),
    conversation("What is snow?", [], "Frozen water."),
    conversation("Look up my code.", [], "Which code?"),
]


@pytest.fixture
def tiny(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


def peft_model(checkpoint, folder):
    return peft.PeftModel.from_pretrained(load_base(checkpoint, torch.float32), folder / "adapter")


def last_logits(model, tokens, count):
    with torch.no_grad():
        return model(torch.tensor([tokens]), logits_to_keep=count).logits[0].numpy()


def exported_logits(gguf, tokens, count):
    engine = EmbeddedModel(gguf, cache_bytes=0, threads=1)._load().engine
    return np.array(engine.evaluate(tokens, list(range(len(tokens) - count + 1, len(tokens) + 1))))


@pytest.mark.parametrize("template", ["qwen3", "llama3_1"])
def test_training_sees_the_prompts_of_inference(tmp_path, monkeypatch, template):
    gguf = fetch(str(write_checkpoint(tmp_path / "tiny", chat_template=template)))
    gguf.with_name(f"{gguf.stem}.switches.json").write_text('{"steps": true, "remind": true}')
    encoder, runner, prompts = Encoder(gguf), EmbeddedModel(gguf, cache_bytes=0, threads=1)._load(), []
    init = Decoder.__init__
    monkeypatch.setattr(Decoder, "__init__", lambda self, *args: (init(self, *args), prompts.append(self.prompt))[0])
    for row in ROWS:
        prompts.clear()
        for i, message in enumerate(row.messages):
            if message.role == "assistant":
                monkeypatch.setattr(Steer, "_decide", lambda _, calls=message.calls: calls)
                list(runner.generate(Request(row.messages[:i], row.tools, max_tokens=1)))
        assert [lesson.prompt for lesson in encoder.lessons(row)] == prompts
    *_, answer = encoder.lessons(ROWS[0])
    assert b"From the results above" in runner.engine.vocabulary.join(answer.prompt)
    assert runner.engine.vocabulary.join(answer.reply) == b"Both were found.<|im_end|>"


def test_a_pack_gives_the_logits_of_separate_rows(tiny):
    model, batch = load_base(tiny, torch.float32), Pack((1, 2, 3, 4))
    lessons = [Lesson([1, 2, 3, 4, 5], [6, 7]), Lesson([1, 2, 3, 4, 5, 6, 7, 8], [9]), Lesson([1, 2, 9], [5, 5])]
    lessons += [Lesson([7], [8, 9]), Lesson([1, 2, 3, 4], [8])]
    for lesson in lessons:
        batch.add(lesson)
    assert len(batch.tokens) == 9
    assert [token for _, token in batch.targets] == [token for lesson in lessons for token in lesson.reply]
    expected = [last_logits(model, (lesson.prompt + lesson.reply)[:-1], len(lesson.reply)) for lesson in lessons]
    packed = pack_logits(model, batch, read_prefix(model, batch.prefix))
    np.testing.assert_allclose(packed.detach(), np.concatenate(expected), atol=1e-4)


def test_training_that_is_cut_off_goes_on_to_the_same_adapter(tiny, tmp_path, monkeypatch):
    recipe, steps = Recipe(epochs=7, steps=7, learning_rate=0.01), []
    train(tiny, ROWS, tmp_path / "whole", recipe, 1)

    def failing(*args):
        steps.append(None)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return pack_logits(*args)

    monkeypatch.setattr(training, "pack_logits", failing)
    with pytest.raises(KeyboardInterrupt):
        train(tiny, ROWS, tmp_path / "cut", recipe, 1)
    for _ in range(2):
        train(tiny, ROWS, tmp_path / "cut", recipe, 1)
    assert len(steps) == 6 + 7 - training.ROUND
    whole, cut = (tmp_path / name / "adapter" / "adapter_model.safetensors" for name in ("whole", "cut"))
    assert whole.read_bytes() == cut.read_bytes()
    losses = read_training(tmp_path / "cut")["losses"]
    assert len(losses) == 7 and losses[-1] < losses[0]


def test_steps_alone(tiny, tmp_path, capsys):
    out, data = tmp_path / "out", tmp_path / "rows.jsonl"
    write_lines(data, map(to_dict, ROWS))

    def tune(*args):
        return main(["tune", *map(str, args), "--out", str(out), "--threads", "1"]), capsys.readouterr()

    assert "`surehand tune data` first" in tune("train")[1].err
    assert "`surehand tune train` first" in tune("ship")[1].err
    assert "not a GGUF" in tune("train", "--data", data, "--model", fetch(str(tiny)))[1].err
    assert tune("train", "--data", data, "--model", tiny, "--learning-rate", 0.01, "--epochs", 2)[0] == 0
    assert "`surehand tune ship` first" in tune("prove")[1].err
    assert tune("ship", "--quant", "f16")[0] == 0
    assert fetch(str(out)) == out / "model.gguf" and "sure" in json.loads((out / "model.switches.json").read_text())
    modelfile = (out / "Modelfile").read_text()
    assert "FROM ./model.gguf" in modelfile and "json $tool.Function" in modelfile and "\1" not in modelfile

    tokens = list(range(40, 70))
    tuned, base = (last_logits(model, tokens, 5) for model in (peft_model(tiny, out), load_base(tiny, torch.float32)))
    assert np.abs(exported_logits(out, tokens, 5) - tuned).max() < 0.05 < np.abs(base - tuned).max() / 10

    code, printed = tune("prove", "--sample", 1)
    assert code == 0 and "General cases: 0 of 1 solved before" in printed.out
    assert json.loads((out / "after" / "report.json").read_text())["losses"] == read_training(out)["losses"]


@pytest.mark.real
def test_the_350m_trains_exports_and_loads(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREHAND_HOME", str(DOWNLOADS))
        checkpoint = fetch_checkpoint("granite-350m")
    rows = [conversation("Look up K-71.", ["K-71"], "Aye, K-71 be found.")]
    train(checkpoint, rows, tmp_path, Recipe(epochs=4, learning_rate=0.002, layers=6))
    losses, gguf = read_training(tmp_path)["losses"], export(tmp_path)
    assert losses[-1] < losses[0] / 2

    encoder = Encoder(gguf)
    [[batch]], _ = pack(encoder, rows, 400)
    call, answer = encoder.lessons(rows[0])
    tokens, model = (answer.prompt + answer.reply)[:-1], peft_model(checkpoint, tmp_path)
    tuned = last_logits(model, tokens, len(answer.reply))
    with torch.no_grad():
        packed = pack_logits(model, batch, read_prefix(model, batch.prefix))
    np.testing.assert_allclose(packed[len(call.reply) :], tuned, atol=0.01)
    ours, theirs = (torch.tensor(x).log_softmax(-1) for x in (exported_logits(gguf, tokens, len(tuned)), tuned))
    assert (theirs.exp() * (theirs - ours)).sum(-1).mean() < 0.02

    run = Agent(tmp_path, tools=TOOLS).run("Look up K-71.")
    assert [str(call) for call in run.calls] == ['lookup(code="K-71")'] and run.answer.startswith("Aye")
    shutil.rmtree(tmp_path)
