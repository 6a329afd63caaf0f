"""Training, shipping and proving, on a tiny checkpoint and on the real 350M."""

import datetime
import json
import shutil
from dataclasses import replace

import numpy as np
import peft
import pytest
import torch
from conftest import DOWNLOADS
from tiny import write_checkpoint

from surehand import Agent, Call, Message, Tool, UsageError
from surehand.cli import main
from surehand.formats import compact
from surehand.models import EmbeddedModel, Request
from surehand.models.embedded.decoder import Decoder
from surehand.models.weights import adapters
from surehand.models.weights.adapters import training_of
from surehand.models.weights.convert import convert
from surehand.models.weights.library import fetch, fetch_checkpoint
from surehand.policy import guard
from surehand.tuning import attention, lora
from surehand.tuning import train as training
from surehand.tuning.general import course as general_course
from surehand.tuning.network import Network, load_base
from surehand.tuning.packs import Lesson, Pack, batched
from surehand.tuning.rows import Row, to_dict, write_lines
from surehand.tuning.ship import export
from surehand.tuning.specific import course
from surehand.tuning.tokens import Encoder, pack
from surehand.tuning.train import Recipe, read_training, train
from surehand.tuning.whitening import _Shrinker
from surehand.tuning.written import FOLDER, read_worlds, shipped_worlds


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


def exported_logits(gguf, tokens, count, **options):
    engine = EmbeddedModel(gguf, cache_bytes=0, threads=1, **options).runner().engine
    return np.array(engine.evaluate(tokens, list(range(len(tokens) - count + 1, len(tokens) + 1))))


WORLD = """=== ferns
D: 2031-05-04
def height(plant: Annotated[str, "Like P-10"]):
    "How tall a plant is."
@write
def water(plant: str, can: Literal["small", "big"] = "small"):
    "Waters a plant."
---
U: water P-17 if it's under 70
C: height(plant="P-17")
R: {"cm": 62}
T: 62 under 70: yes
X: water(plant="P-17", can="big")
Y: I watered it.
C: water(plant="P-17")
R: []
A: Done.
"""


@pytest.fixture
def world(tmp_path):
    (tmp_path / "world.txt").write_text(WORLD)
    return tmp_path / "world.txt"


def general_adapter(checkpoint, world, out, *flags):
    flags = ["--model", checkpoint, "--worlds", world, "--out", out, "--threads", 1, "--learning-rate", 0.01, *flags]
    assert main(["tune", "--general", *map(str, flags)]) == 0
    return out / "adapter.gguf"


def test_a_training_on_own_mistakes_keeps_its_samples(tiny, world, tmp_path):
    general_adapter(tiny, world, tmp_path / "out", "--own-mistakes")
    samples, training = (tmp_path / "out" / "samples.jsonl").read_bytes(), read_training(tmp_path / "out")
    general_adapter(tiny, world, tmp_path / "out", "--own-mistakes")
    assert samples.count(b'"answer"') >= 3
    assert (samples, training) == ((tmp_path / "out" / "samples.jsonl").read_bytes(), read_training(tmp_path / "out"))


def test_the_shipped_worlds_are_sound_and_their_readme_is_one(tmp_path):
    rows = [row for world in shipped_worlds() for row in world.rows]
    steps = [(row, i, m) for row in rows for i, m in enumerate(row.messages) if m.role == "assistant"]
    calls = [(row, i, call) for row, i, message in steps if row.label(i).taught for call in message.calls]
    stopped = sum(guard.check_call(row.messages[:i], row.tools, call).kind != "pass" for row, i, call in calls)
    assert len(rows) > 3000 and stopped < len(calls) / 500
    (tmp_path / "example.txt").write_text((FOLDER / "README.md").read_text("utf-8").split("```")[1])
    assert [len(world.rows) for world in read_worlds(tmp_path / "example.txt")] == [2]


def test_a_faulty_world_is_named(world):
    world.write_text(WORLD.replace("C: water", "C: pour"))
    with pytest.raises(UsageError, match=r"world\.txt, ferns, conversation 1: it calls 'pour'"):
        list(read_worlds(world))


def test_conversations_that_stop_at_a_call_are_all_taught(tiny, world):
    whole = "".join(f"---\nU: whole {number}\nQ: Which?\n" for number in range(3))
    stopped = "".join(f'---\nU: stopped P-1{number}\nC: height(plant="P-1{number}")\n' for number in range(3))
    world.write_text(WORLD.partition("---")[0] + whole + stopped)
    encoder = Encoder(fetch(str(tiny)))
    [pack] = general_course(encoder, list(read_worlds(world)), 1, 1, 0)
    text = encoder._vocabulary.join(pack.tokens).decode()
    assert text.count("Which?") == 1
    assert all(f'"P-1{number}"' in text for number in range(3))


def test_the_prompt_format_is_frozen(tiny, world):
    """The shipped adapters were trained on it."""
    [ferns], encoder = read_worlds(world), Encoder(fetch(str(tiny)))
    [row], join = ferns.rows, encoder._vocabulary.join
    _, step, answer = encoder.lessons(row)
    assert join(step.reply) == b'// 62 under 70: yes\n<tool_call>water: {"plant": "P-17"}</tool_call><|im_end|>'
    assert (
        join(answer.prompt)
        .decode()
        .startswith(
            "<|im_start|>system\nTools:\n"
            "height(plant: str) How tall a plant is.\n- plant: Like P-10\n"
            'water(plant: str, can?: "small"|"big" = "small") Waters a plant.\n\n'
            "Today is Sun 2031-05-04. Tomorrow is Mon 2031-05-05, then Tue 2031-05-06, Wed 2031-05-07, "
        )
    )
    assert b"62 under" not in join(answer.prompt)
    [pack] = general_course(encoder, [ferns], 1, 7, 0)
    assert join(pack.tokens).count(compact.CALL_CHECK.encode()) >= 2


@pytest.mark.parametrize("template", ["qwen3", "llama3_1"])
def test_training_sees_the_prompts_of_inference(tmp_path, monkeypatch, world, template):
    checkpoint = write_checkpoint(tmp_path / "tiny", chat_template=template)
    gguf, adapter = fetch(str(checkpoint)), general_adapter(checkpoint, world, tmp_path / "out")
    encoder, runner, prompts = (
        Encoder(gguf),
        EmbeddedModel(gguf, cache_bytes=0, threads=1, adapter=adapter).runner(),
        [],
    )
    init = Decoder.__init__
    monkeypatch.setattr(Decoder, "__init__", lambda self, *args: (init(self, *args), prompts.append(self.prompt))[0])
    for row in (replace(row, today=datetime.date(2031, 5, 4)) for row in ROWS):
        prompts.clear()
        for i, message in enumerate(row.messages):
            if message.role == "assistant":
                runner.engine.keep(0)
                list(runner.generate(Request(row.messages[:i], row.tools, max_tokens=1, today=row.today)))
        assert [lesson.prompt for lesson in encoder.lessons(row)] == prompts


def test_a_pack_gives_the_logits_of_separate_rows(tiny):
    long = list(range(150))  # more than one block
    pairs = [([*long, 5], [6, 7]), ([*long, 5, 6, 7, 8], [9]), ([0, 1, 9], [5, 5]), ([7], [8, 9]), (long, [8])]
    model, pack = load_base(tiny, torch.float32), Pack()
    for prompt, reply in pairs:
        pack.add(Lesson(prompt, reply, [1.0] * len(reply)))
    assert len(pack.tokens) == 158
    assert [target.token for target in pack.targets] == [token for _, reply in pairs for token in reply]
    expected = [last_logits(model, (prompt + reply)[:-1], len(reply)) for prompt, reply in pairs]
    packed = Network(tiny, torch.device("cpu"), 4, None, torch.float32).logits(pack)
    np.testing.assert_allclose(packed.detach(), np.concatenate(expected), atol=1e-4)


def pack_of(prompt, reply):
    pack = Pack()
    pack.add(Lesson(prompt, reply, [1.0] * len(reply)))
    return pack


def test_a_batch_gives_the_losses_of_its_packs(tiny):
    packs = [pack_of(list(range(100)), [5, 6]), pack_of(list(range(50, 110)), [7]), pack_of([3] * 300, [8])]
    network = Network(tiny, torch.device("cpu"), 4, None, torch.float32)
    batches = list(batched(packs, 200))
    assert [len(batch.tokens) for batch in batches] == [161, 300]
    apart, together = (torch.cat([network(each) for each in group]).detach() for group in (packs, batches))
    np.testing.assert_allclose(together, apart, atol=1e-4)


def test_the_attention_for_a_gpu_equals_that_for_a_cpu():
    torch.manual_seed(0)
    pack = pack_of([1, 2, 3], [4, 5])
    pack.add(Lesson([1, 2, 9], [8, 7], [1.0, 1.0]))
    [(_, mask)] = attention.blocks_of(pack, torch.float32, torch.device("cpu"))
    inputs = torch.randn(6, len(mask), 8), torch.randn(2, len(mask), 8), torch.randn(2, len(mask), 8), mask
    np.testing.assert_allclose(attention.fused(*inputs), attention.plain(*inputs), atol=1e-5)


def test_eight_bit_products_give_nearly_the_same_gradient(tiny):
    pack, gradients = pack_of(list(range(40)), list(range(50, 70))), []
    for quantised in (False, True):
        torch.manual_seed(0)
        network = Network(tiny, torch.device("cpu"), 4, None, torch.float32)
        for part in network.modules():
            part.quantise_next = quantised
        network(pack).mean().backward()
        gradients.append(torch.cat([weight.grad.flatten() for weight in network.weights.values()]))
    assert 0.98 < torch.cosine_similarity(*gradients, dim=0) < 1


def test_a_large_pack_is_recomputed_to_the_same_gradient(tiny, monkeypatch):
    pack, gradients = pack_of(list(range(40)), list(range(50, 70))), []
    for kept in (1e9, 0):
        monkeypatch.setattr("surehand.tuning.network._KEPT", kept)
        torch.manual_seed(0)
        network = Network(tiny, torch.device("cpu"), 4, 1, torch.float32)
        network(pack).mean().backward()
        gradients.append(torch.cat([weight.grad.flatten() for weight in network.weights.values()]))
    assert gradients[0].any() and torch.equal(*gradients)


def test_a_whitened_step_shrinks_the_direction_that_all_inputs_share():
    torch.manual_seed(0)
    inputs = torch.randn(200, 32)
    inputs[:, 0] += 30
    shared, other = _Shrinker(inputs, 8)(torch.eye(32))[:2].norm(dim=1)
    assert shared < 0.06 and other > 0.9


def test_a_general_adapter_is_trained_further_in_whitened_steps(tiny, tmp_path, world, monkeypatch):
    first = general_adapter(tiny, world, tmp_path / "first", "--epochs", 3)
    flags, forward, passes = ("--start", first, "--epochs", 6), Network.forward, []
    whole = general_adapter(tiny, world, tmp_path / "whole", *flags)
    losses = read_training(tmp_path / "whole")["losses"]
    assert losses[-1] < losses[0]

    def failing(*args):
        passes.append(None)
        if len(passes) == 4 + 3:  # four sample the inputs
            raise OverflowError
        return forward(*args)

    monkeypatch.setattr(Network, "forward", failing)
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    with pytest.raises(OverflowError):
        general_adapter(tiny, world, tmp_path / "cut", *flags)
    assert general_adapter(tiny, world, tmp_path / "cut", *flags).read_bytes() == whole.read_bytes()
    assert len(passes) == 4 + 3 + 4 + 4


def test_training_that_is_cut_off_goes_on_to_the_same_adapter(tiny, tmp_path, monkeypatch):
    recipe, steps, forward = Recipe(steps=7, learning_rate=0.01), [], Network.forward
    packs = course(Encoder(fetch(str(tiny))), ROWS, 7, 0, review=False)
    train(tiny, packs, tmp_path / "whole", recipe, 1)

    def failing(*args):
        steps.append(None)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return forward(*args)

    monkeypatch.setattr(Network, "forward", failing)
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tiny, packs, tmp_path / "cut", recipe, 1)
    for _ in range(2):
        train(tiny, packs, tmp_path / "cut", recipe, 1)
    assert len(steps) == 8
    whole, cut = (tmp_path / name / "adapter" / "adapter_model.safetensors" for name in ("whole", "cut"))
    assert whole.read_bytes() == cut.read_bytes()
    losses = read_training(tmp_path / "cut")["losses"]
    assert len(losses) == 7 and losses[-1] < losses[0]


@pytest.mark.parametrize("kind", ["qwen3", "llama"])  # llama.cpp reorders the rows of a Llama
def test_a_general_adapter_is_applied_as_it_was_trained(tmp_path, world, kind):
    checkpoint, out = write_checkpoint(tmp_path / "tiny", kind), tmp_path / "out"
    adapter, tokens = general_adapter(checkpoint, world, out, "--epochs", 3), list(range(40, 70))
    convert(checkpoint, gguf := tmp_path / "exact.gguf", "F16")
    tuned = last_logits(peft_model(checkpoint, out), tokens, 5)
    assert np.abs(exported_logits(gguf, tokens, 5, adapter=adapter) - tuned).max() < 0.1
    assert np.abs(exported_logits(gguf, tokens, 5) - tuned).max() > 1
    for name, values in lora.read_gguf(adapter, checkpoint).items():
        trained = lora.read_peft(out / "adapter")[name]
        np.testing.assert_allclose(values, trained, atol=np.abs(trained).max() / 200)  # half a step of 8 bits


def test_an_adapter_follows_its_weights_and_serves_only_requests_with_tools(tiny, tmp_path, world, monkeypatch):
    adapter = general_adapter(tiny, world, tmp_path / "out")
    monkeypatch.setattr(adapters, "SHIPPED", adapter.parent)
    convert(tiny, renamed := tmp_path / "renamed.gguf", "Q4_0")
    renamed.with_suffix(".switches.json").write_text('{"steps": true, "bold": 0.04}')  # all switches are retired
    other = fetch(str(write_checkpoint(tmp_path / "other", "llama")))
    assert [training_of(gguf, "auto").adapter for gguf in (renamed, other)] == [adapter, None]
    with pytest.raises(UsageError, match="trained on other weights"):
        training_of(other, adapter)

    def replies(**options):
        runner = EmbeddedModel(renamed, threads=1, **options).runner()
        requests = (Request((Message("user", "Go on."),), tools, max_tokens=12) for tools in (TOOLS, (), TOOLS))
        return [list(runner.generate(request))[-1] for request in requests]

    adapted, plain = replies(), replies(adapter=None)
    assert adapted[1].text == plain[1].text
    assert adapted[0].text == adapted[2].text and adapted[0].usage.prompt < plain[0].usage.prompt / 2


def test_tuning_on_tools_starts_from_the_general_adapter(tiny, tmp_path, world, monkeypatch):
    adapter, out = general_adapter(tiny, world, tmp_path / "general", "--epochs", 3), tmp_path / "own"
    monkeypatch.setattr(adapters, "SHIPPED", adapter.parent)
    write_lines(tmp_path / "rows.jsonl", map(to_dict, ROWS))
    flags = ["--data", tmp_path / "rows.jsonl", "--model", tiny, "--out", out, "--learning-rate", 1e-9, "--rank", 4]
    assert main(["tune", "train", *map(str, flags)]) == 0
    for name, values in lora.read_gguf(adapter, tiny).items():
        np.testing.assert_allclose(lora.read_peft(out / "adapter")[name], values, atol=1e-6)
    assert training_of(export(out), "auto") == adapters.Training(adapter=None, compact=True, checked=True)


def test_a_folder_of_the_last_release_ships_in_the_templates_own_format(tiny, tmp_path):
    train(tiny, course(Encoder(fetch(str(tiny))), ROWS, 1, 0, review=False), tmp_path, Recipe(), 1)
    record = {key: read_training(tmp_path)[key] for key in ("model", "recipe", "fingerprint", "losses")}
    (tmp_path / "adapter" / "training.json").write_text(json.dumps(record))
    assert training_of(export(tmp_path), "auto") == adapters.Training()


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
    assert fetch(str(out)) == out / "model.gguf"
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
    encoder = Encoder(plain := fetch(str(checkpoint)))
    packs, start = course(encoder, rows, 5, 0, review=False), training_of(plain, "auto").adapter
    train(checkpoint, packs, tmp_path, Recipe(learning_rate=0.001), start=start, checked=True)
    losses, gguf = read_training(tmp_path)["losses"], export(tmp_path)
    assert losses[-1] < losses[0] / 2

    call, answer = encoder.lessons(rows[0])
    [undated], _ = pack(encoder, rows, 600)
    assert len(packs[0].tokens) > len(undated.tokens)
    tokens, model = (answer.prompt + answer.reply)[:-1], peft_model(checkpoint, tmp_path)
    tuned = last_logits(model, tokens, len(answer.reply))
    network = Network(checkpoint, torch.device("cpu"), 16, None, torch.float32)
    network.model.load_state_dict({k: torch.tensor(v) for k, v in lora.read_peft(tmp_path / "adapter").items()}, False)
    with torch.no_grad():
        np.testing.assert_allclose(network.logits(undated)[len(call.reply) :], tuned, atol=0.01)
    ours, theirs = (torch.tensor(x).log_softmax(-1) for x in (exported_logits(gguf, tokens, len(tuned)), tuned))
    assert (theirs.exp() * (theirs - ours)).sum(-1).mean() < 0.02

    run = Agent(tmp_path, tools=TOOLS).run("Look up K-71.")
    assert [str(call) for call in run.calls] == ['lookup(code="K-71")'] and run.answer.startswith("Aye"), run
    shutil.rmtree(tmp_path)
