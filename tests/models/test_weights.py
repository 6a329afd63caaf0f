import errno
import hashlib
import re
import shutil

import numpy as np
import pytest
from tiny import reference_logits, write_checkpoint

from surehand import Agent, ModelError, UsageError
from surehand.cli import main
from surehand.models import EmbeddedModel
from surehand.models.weights import convert as converting
from surehand.models.weights.library import fetch
from surehand.support.http import retries


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


@pytest.fixture
def fake_hub(serve, monkeypatch):
    """`repos` maps names to files. `cuts` lists after how many bytes each next download breaks off."""

    def listing(request, files):
        entries = [
            {"type": "file", "path": name, "size": len(data), "lfs": {"oid": hashlib.sha256(data).hexdigest()}}
            for name, data in files.items()
        ]
        if "recursive" not in request.query:
            folders = [{"type": "directory", "path": name.partition("/")[0]} for name in files if "/" in name]
            return 200, [folders + [entry for entry in entries if "/" not in entry["path"]]]
        if "cursor" in request.query:
            return 200, [entries[1:]]
        return 200, [entries[:1]], {"Link": '<https://hub.invalid/?recursive=true&cursor=1>; rel="next"'}

    def respond(request):
        if "hf_expired" in request.headers.get("Authorization", ""):
            return 401, b""
        listed = re.fullmatch("/api/models/(.*)/tree/main", request.route)
        repo, name = (listed[1], None) if listed else request.path[1:].split("/resolve/main/")
        if repo not in server.repos:
            return server.refusal, b""
        files = server.repos[repo]
        if listed:
            return listing(request, files)
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        data = server.damage(files[name][start:])
        return (
            206 if start else 200,
            data[: server.cuts.pop(0) if server.cuts else None],
            {"Content-Length": len(data)},
        )

    server = serve(respond)
    server.repos, server.cuts, server.damage, server.refusal = {}, [], lambda data: data, 403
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
    fake_hub.repos["ibm-granite/granite-4.0-350m"] = files_of(checkpoint)
    path = fetch(None)
    fake_hub.requests.clear()
    assert (fetch(None), fake_hub.requests) == (path, [])
    assert caplog.messages == ["The hub refused qwen3-4b, so the default model is granite-350m."]


def test_cut_download_resumes_now_or_in_the_next_run(fake_hub, own_home):
    data = bytes(range(256)) * 40
    fake_hub.repos["me/m"], fake_hub.cuts = {"m.gguf": data}, [1000, 1000, 0, 0, 0, 0]
    with pytest.raises(ModelError, match=r"broke off at 20%.*resume"):
        fetch("me/m")
    assert not list(own_home.rglob("*.gguf"))
    assert fetch("me/m").read_bytes() == data
    assert (fake_hub.requests[-1].headers["Range"], stored(own_home)) == ("bytes=2000-", ["m.gguf"])


@pytest.mark.parametrize(
    ("quant", "names"),
    [
        ("", ["m-MXFP4.gguf", "eagle3-m-Q8_0.gguf", "dflash-m-Q4_0.gguf", "mmproj-F16.gguf", "imatrix.gguf"]),
        ("", ["owl-mtp-Q8_0.gguf", "mtp-owl-Q4_K_M.gguf", "MTP/owl-Q4_0.gguf"]),
        ("", ["m-draft-Q8_0.gguf"]),
        (":Q8_0", ["a-long-name-Q8_0.gguf", "mtp-a-Q8_0.gguf"]),
        (":mtp-m-Q8_0.gguf", ["mtp-m-Q8_0.gguf", "m-Q8_0.gguf"]),
    ],
)
def test_the_model_is_chosen_and_not_its_companions(fake_hub, quant, names):
    fake_hub.repos["me/m"] = {name: name.encode() for name in names}
    assert fetch(f"me/m{quant}").read_text() == names[0]


@pytest.mark.parametrize("folder", ["", "Q4_K_M/"])
def test_a_split_model_counts_only_when_whole(fake_hub, own_home, capsys, folder):
    shards = [f"m-Q4_K_M-0000{number}-of-00002.gguf" for number in (1, 2)]
    fake_hub.repos["me/m"] = {"m-Q2_K.gguf": b"small"} | {folder + name: b"data" for name in shards}
    fake_hub.cuts = [4, 0, 0, 0, 0]
    with pytest.raises(ModelError, match="broke off"):
        fetch("me/m")
    assert (fetch("me/m").name, stored(own_home)) == (shards[0], shards)
    assert main(["models", "--json"]) == 0
    assert shards[1] not in capsys.readouterr().out


def test_a_missing_shard_is_noticed_first(fake_hub, own_home):
    fake_hub.repos["me/m"] = {"m-00001-of-00003.gguf": b"a", "m-00002-of-00003.gguf": b"b"}
    with pytest.raises(ModelError, match="lacks m-00003-of-00003"):
        fetch("me/m")
    assert stored(own_home) == []


def test_a_stale_token_blocks_only_gated_models(fake_hub, monkeypatch, caplog):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    fake_hub.repos["me/m"], fake_hub.refusal, fake_hub.cuts = {"m.gguf": b"data"}, 401, [2]
    assert fetch("me/m").read_bytes() == b"data"
    assert caplog.messages == ["The hub does not accept HF_TOKEN, so me/m is fetched without it."]
    with pytest.raises(ModelError, match="HF_TOKEN is wrong or has expired"):
        fetch("me/gated")


def test_modelscope_gets_only_its_own_token(serve, monkeypatch):
    def respond(request):
        if request.route == "/api/v1/models/me/m/repo/files":
            file = {"Type": "blob", "Path": "q/m.gguf", "Size": 4, "Sha256": hashlib.sha256(b"data").hexdigest()}
            return 200, {"Code": 200, "Data": {"Files": [{"Type": "tree", "Path": "q"}, file]}}
        assert (request.route, request.query["FilePath"]) == ("/api/v1/models/me/m/repo", "q/m.gguf")
        return 302, b"", {"Location": storage.url}

    storage, hub = serve(lambda _: (200, b"data")), serve(respond)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    variables = {"MODELSCOPE_ENDPOINT": hub.url, "MODELSCOPE_API_TOKEN": "ms-1", "HF_TOKEN": "hf_1"}
    for name, value in (variables | {"SUREHAND_HUB": "modelscope"}).items():
        monkeypatch.setenv(name, value)
    assert fetch("me/m").read_bytes() == b"data"
    assert {request.headers["Authorization"] for request in hub.requests} == {"Bearer ms-1"}
    assert "ms-1" not in str(storage.requests[0].headers)
    monkeypatch.setenv("SUREHAND_HUB", "modelscop")
    with pytest.raises(UsageError, match="Did you mean 'modelscope'"):
        fetch("me/other")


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
