import errno
import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny import reference_logits, write_checkpoint

from surehand import Agent, ModelError, UsageError
from surehand.models import EmbeddedModel
from surehand.models.embedded.machine import cpu_quota
from surehand.models.weights import convert as converting
from surehand.models.weights.library import fetch
from surehand.support.http import retries


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


@pytest.fixture
def fake_hub(serve, monkeypatch):
    """`repos` maps names to files. `cuts` lists after how many bytes each next download breaks off."""

    def respond(request):
        listing = re.fullmatch("/api/models/(.*)/tree/main", request.path)
        repo, name = (listing[1], None) if listing else request.path[1:].split("/resolve/main/")
        if repo not in server.repos:
            return 403, b""
        files = server.repos[repo]
        if listing:
            return 200, [
                [
                    {"type": "file", "path": n, "size": len(d), "lfs": {"oid": hashlib.sha256(d).hexdigest()}}
                    for n, d in files.items()
                ]
            ]
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        data = server.damage(files[name][start:])
        return (
            206 if start else 200,
            data[: server.cuts.pop(0) if server.cuts else None],
            {"Content-Length": len(data)},
        )

    server = serve(respond)
    server.repos, server.cuts, server.damage = {}, [], lambda data: data
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(retries, "BACKOFF", 0)
    return server


def stored(home):
    return sorted(path.name for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", ["llama", "smollm3", "qwen2", "qwen3"])
@pytest.mark.parametrize(("quant", "tolerance"), [("F16", 0.05), ("Q8_0", 0.4)])
def test_conversion_keeps_the_logits(tmp_path, kind, quant, tolerance):
    converting.convert(write_checkpoint(tmp_path / "m", kind), tmp_path / "m.gguf", quant)
    tokens = list(range(5, 200, 9))
    [logits] = EmbeddedModel(tmp_path / "m.gguf", context=256).runner().engine.evaluate(tokens, [len(tokens)])
    assert np.abs(logits - reference_logits(kind, tokens)).max() < tolerance


def test_llama3_rope_scaling_loads(tmp_path):
    rope = {
        "rope_type": "llama3",
        "factor": 8,
        "low_freq_factor": 1,
        "high_freq_factor": 4,
        "original_max_position_embeddings": 64,
    }
    path = fetch(str(write_checkpoint(tmp_path / "m", "llama", rope_scaling=rope)))
    tokens = list(range(5, 200, 3))
    [logits] = EmbeddedModel(path, context=256).runner().engine.evaluate(tokens, [len(tokens)])
    assert np.abs(logits - reference_logits("llama", tokens)).max() > 0.5


def test_checkpoint_is_converted_once_then_works_offline(fake_hub, checkpoint, own_home):
    fake_hub.repos["me/tiny"] = files_of(checkpoint)
    path = fetch("me/tiny")
    fake_hub.requests.clear()
    assert (fetch("me/tiny"), fake_hub.requests, stored(own_home)) == (path, [], ["model.gguf"])


def test_default_is_qwen_where_the_hub_has_it(fake_hub, checkpoint):
    data = fetch(str(checkpoint)).read_bytes()
    fake_hub.repos["unsloth/Qwen3-4B-Instruct-2507-GGUF"] = {
        "Qwen3-4B-Instruct-2507-Q4_K_M.gguf": data,
        "Qwen3-4B-Instruct-2507-Q8_0.gguf": b"",
    }
    run = Agent(tools=["calculator"], max_tokens=20).run("What is 2 + 2?")
    assert (run.error, run.usage.prompt > 400, run.usage.generated > 0) == (None, True, True)
    assert fetch(None).name.endswith("Q4_K_M.gguf")


def test_refused_default_falls_back_once(fake_hub, checkpoint, caplog):
    fake_hub.repos["HuggingFaceTB/SmolLM3-3B"] = files_of(checkpoint)
    path = fetch(None)
    fake_hub.requests.clear()
    assert (fetch(None), fake_hub.requests) == (path, [])
    assert caplog.messages == ["The hub refused qwen3-4b, so the default model is smollm3-3b."]


def test_cut_download_resumes_now_or_in_the_next_run(fake_hub, own_home):
    data = bytes(range(256)) * 40
    fake_hub.repos["me/m"], fake_hub.cuts = {"m.gguf": data}, [1000, 1000, 0, 0, 0, 0]
    with pytest.raises(ModelError, match=r"broke off at 20%.*resume"):
        fetch("me/m")
    assert not list(own_home.rglob("*.gguf"))
    assert fetch("me/m").read_bytes() == data
    assert (fake_hub.requests[-1].headers["Range"], stored(own_home)) == ("bytes=2000-", ["m.gguf"])


def test_damaged_download_is_deleted(fake_hub, own_home):
    fake_hub.repos["me/m"], fake_hub.damage = {"m.gguf": b"right"}, bytes.upper
    with pytest.raises(ModelError, match="arrived damaged"):
        fetch("me/m")
    assert stored(own_home) == []


def test_disk_without_room_is_noticed_first(fake_hub, own_home, monkeypatch):
    fake_hub.repos["me/m"] = {"m.gguf": b"data"}
    monkeypatch.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(1, 1, 0))
    with pytest.raises(ModelError, match="SUREHAND_HOME"):
        fetch("me/m")
    assert stored(own_home) == []


def test_disk_that_fills_during_conversion(checkpoint, own_home, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(converting, "_encode", full)
    with pytest.raises(ModelError, match="disk is full"):
        fetch(str(checkpoint))
    assert stored(own_home) == []


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_damaged_checkpoint(checkpoint, own_home, name):
    (checkpoint / name).write_bytes((checkpoint / name).read_bytes()[:-20])
    with pytest.raises(ModelError, match=name):
        fetch(str(checkpoint))
    assert stored(own_home) == []


@pytest.mark.parametrize("keep", [0, 100, -100])
def test_damaged_gguf(checkpoint, keep):
    path = fetch(str(checkpoint))
    path.write_bytes(path.read_bytes()[:keep])
    assert "damaged" in Agent(EmbeddedModel(path)).run("hi").reason


def test_unsupported_family_is_refused_before_its_weights(fake_hub):
    fake_hub.repos["me/m"] = {"config.json": b'{"model_type": "t5"}', "model.safetensors": b"x" * 99}
    with pytest.raises(ModelError, match="'t5'"):
        fetch("me/m")
    assert not any("safetensors" in request.path for request in fake_hub.requests)


@pytest.mark.parametrize(
    ("name", "words"),
    [("smollm3", "smollm3-3b"), ("models/no.gguf", "no model at"), ("localhost:8080", "http://")],
)
def test_bad_model_names(name, words):
    with pytest.raises(UsageError, match=words):
        Agent(name)


def test_container_quota(tmp_path: Path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert cpu_quota(tmp_path) == float("inf")
    (tmp_path / "cpu.max").write_text("250000 100000\n")
    assert cpu_quota(tmp_path) == 2.5
