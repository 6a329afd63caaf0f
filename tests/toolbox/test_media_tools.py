"""The media tools without downloads: the pool, services against stand-ins, and diffusion on random weights."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image as Pillow

from surehand import Agent, Audio, Call, Context, Image, ModelError, ToolError, UsageError, load_tool
from surehand.bridges.registry import Alias
from surehand.models import ScriptedModel
from surehand.toolbox.media import speech
from surehand.toolbox.media.boxes import Detections, read_boxes
from surehand.toolbox.media.catalogue import CATALOGUE
from surehand.toolbox.media.pool import Pool

RATIOS = ["16:9", "4:3", "3:2", "1:1", "2:3", "3:4", "9:16"]


def png(width=64, height=64):
    return Image(Pillow.new("RGB", (width, height), "teal")).path.read_bytes()


def test_every_name_loads_with_no_model_library():
    names = [item.name for item in CATALOGUE]
    code = f"import sys, surehand; [surehand.load_tool(n, device='cpu') for n in {names}]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "onnxruntime", "PIL", "av", "cv2"} & set(loaded)
    assert all(load_tool(item.name).name == item.tool for item in CATALOGUE if isinstance(item, Alias))


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("ObjectDetection", "torch", "vision"), ("TextToSpeech", "piper", "speech"), ("TextToImage", "torch", "imagegen")],
)
def test_a_missing_extra_is_named(name, module, extra, monkeypatch):
    argument = png() if extra == "vision" else "Hello."
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UsageError, match=rf"surehand\[{extra}\]"):
        load_tool(name, model="some/model")(argument)


def test_bad_input_is_refused_before_a_model_loads(capsys):
    with pytest.raises(UsageError, match="cut short"):
        load_tool("ObjectDetection")(png()[:60])
    with pytest.raises(ToolError, match="too small or narrow"):
        load_tool("ObjectDetection")(png(2000, 10))
    with pytest.raises(UsageError, match="not a readable recording"):
        load_tool("SpeechToText")(png())
    with pytest.raises(UsageError, match="no device 'cuda:7'"):
        load_tool("OCR", device="cuda:7")(png())
    for text, cause in [("...", "no words"), ("la " * 2000, "in parts")]:
        with pytest.raises(ToolError, match=cause):
            load_tool("TextToSpeech")(text)
    with pytest.raises(ToolError, match="only English"):
        load_tool("TextToImage")("一只猫")
    assert load_tool("SpeechToText")(Audio(np.zeros(8000), rate=8000)) == "The recording has no speech."
    assert "Loading" not in capsys.readouterr().err


def test_a_torchvision_that_fails_to_import_is_set_aside(tmp_path):
    for name in ("torch", "torchvision"):
        (tmp_path / f"{name}.py").write_text("raise RuntimeError('no operator nms')" * (name == "torchvision"))
    (tmp_path / "user.py").write_text("from importlib.util import find_spec\nif find_spec('torchvision'): 1 / 0")
    code = "from surehand.toolbox.media.runtimes import library; print(library('user', 'vision').__name__)"
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip() == "user"


def test_the_pool_shares_models_and_drops_the_least_recently_used(monkeypatch):
    monkeypatch.setenv("SUREHAND_MEDIA_MB", "250")
    pool, loads = Pool(), []

    def use(name):
        return pool.use("task", name, "cpu", lambda: (loads.append(name) or name, 100_000_000))

    def touch(name):
        with use(name) as model:
            assert model == name

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(touch, "aaaa"))
    list(map(touch, "bacab"))
    assert "".join(loads) == "abcb"
    with use("b"):
        list(map(touch, "de"))
    touch("b")
    assert "".join(loads) == "abcbde"


def test_a_failed_load_names_the_model_and_can_be_tried_again():
    pool = Pool()
    with pytest.raises(ModelError, match="Cannot load x/y"), pool.use("task", "x/y", "cpu", lambda: open("/no/such")):
        pass
    with pool.use("task", "x/y", "cpu", lambda: ("model", 1)) as model:
        assert model == "model"


def test_boxes_are_clipped_sorted_and_given_once():
    found = [
        {"label": label, "score": score, "box": dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))}
        for label, score, box in [
            ("dog", 0.8, (-5, 0, 50, 300)),
            ("car", 0.971, (12, 40, 180, 133)),
            ("car", 0.9, (14, 40, 180, 130)),
        ]
    ]
    lines = "car (12, 40, 180, 133), score 97\ndog (0, 0, 50, 200), score 80"
    assert str(Detections(read_boxes(found, (200, 200)), None)) == lines


@pytest.mark.parametrize("text", ["One. Two words. " * 90, "word " * 300, "你好，世界。" * 200, "x" * 900 + "\n\ny"])
def test_long_speech_is_cut_without_loss(text):
    pieces = speech._pieces(text)
    assert max(map(len, pieces)) <= 401 and "".join(pieces) == text.replace("\n", "")


def test_the_documented_tool_feeds_its_picture_to_the_next():
    page = (Path(__file__).parents[2] / "docs" / "media.md").read_text("utf-8")
    code, scope = re.search(r"## Your own tool.*?```python\n(.*?)```", page, re.DOTALL)[1], {}
    exec(code, scope)
    assert len(code.splitlines()) < 15
    handle = scope["swatch"]("white").handle
    script = [Call("swatch", {"colour": "white"}), Call("image_to_canny", {"image": handle}), "Done."]
    run = Agent(ScriptedModel(script), tools=[scope["swatch"], "ImageToCanny"]).run("Edges of a white swatch, please.")
    assert [file.name for file in run.files] == ["swatch.png", "swatch-edges.png"]
    edges = np.asarray(run.files[1].to_pil())[..., 0]
    assert edges[128, 26:38].any() and not edges[128, 48:208].any()


def test_a_vision_server_gets_the_picture(serve, monkeypatch):
    reply = {"choices": [{"message": {"content": "<think>hm</think> Teal."}}], "data": [{"id": "eyes"}]}
    server = serve(lambda request: (200, reply))
    monkeypatch.setenv("SUREHAND_API_KEY", "for-the-chat-model")
    monkeypatch.setenv("SUREHAND_VISION_MODEL", f"{server.url}/v1")
    assert load_tool("VQA")(png(3072, 96), "什么颜色？") == "Teal."
    request = server.requests[-1]
    picture, question = request.body["messages"][0]["content"]
    assert (request.path, request.body["model"], question["text"]) == ("/v1/chat/completions", "eyes", "什么颜色？")
    assert Pillow.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1]))).size == (1536, 48)
    assert "Authorization" not in request.headers
    assert load_tool("ImageDescription", model=f"{server.url}/v1#other", api_key="k")(png()) == "Teal."
    assert (server.requests[-1].body["model"], server.requests[-1].headers["Authorization"]) == ("other", "Bearer k")


@pytest.mark.parametrize(
    ("status", "reply", "said"),
    [
        (401, {}, "SUREHAND_VISION_KEY"),
        (500, {"error": {"message": "no image input for sk-1"}}, r"no image input for \[key\]"),
        (200, {"error": "Unexpected endpoint"}, "Unexpected endpoint"),
        (502, b"<html>", "HTTP 502"),
        (200, [b"[]"], "no result"),
    ],
)
def test_a_server_error_is_passed_on_without_the_key(serve, status, reply, said):
    with pytest.raises(ToolError, match=said):
        load_tool("VQA", model=serve(lambda _: (status, reply)).url + "#eyes", api_key="sk-1")(png(), "What?")


@pytest.mark.parametrize("ratio", RATIOS)
def test_an_images_api_gives_each_ratio(serve, ratio):
    def respond(request):
        assert request.body["size"] in ("1024x1024", "1536x1024", "1024x1536")
        width, height = map(int, request.body["size"].split("x"))
        return 200, {"data": [{"b64_json": base64.b64encode(png(width // 4, height // 4)).decode()}]}

    server = serve(respond)
    picture = load_tool("TextToImage", model=f"{server.url}/v1#painter")("a fox", "youhua", ratio).to_pil()
    across, down = map(int, ratio.split(":"))
    assert picture.width * down == picture.height * across and min(picture.size) > 200
    assert re.fullmatch("oil painting.*a fox", server.requests[0].body["prompt"])
    assert server.requests[0].path == "/v1/images/generations"


def test_a_hosted_images_api_needs_approval():
    assert load_tool("TextToImage", model="https://images.invalid/v1").approval
    assert not load_tool("TextToImage", model="http://localhost:1/v1").approval


def test_magicmaker(serve):
    pictures = serve(lambda _: (200, png(80, 60)))
    server = serve(lambda _: (200, {"data": {"imgUrl": f"{pictures.url}/a.png"}}))
    draw = load_tool("MagicMaker", magicmaker_url=server.url)
    assert draw("山水,飞鸟", "Chinese traditional").to_pil().size == (80, 60)
    sent = {"official": True, "prompt": "山水,飞鸟", "style": "guofeng", "poseT": False, "aspectRatio": "4:3"}
    assert server.requests[0].body == sent
    assert draw.bind({"prompt": "猫", "style": "manghe"}, Context())[1]["style"] == "blind_box"
    for options, advice in [({"style": "anmie"}, "Did you mean 'anime'"), ({"ratio": "5:1"}, "16:9")]:
        with pytest.raises(UsageError, match=advice):
            draw("猫", **options)
    for reply, cause in [
        ({"data": {"imgUrl": str(Image(png()).path)}}, "no usable picture"),
        ({"msg": "busy"}, "busy"),
    ]:
        server.respond = lambda _, reply=reply: (200, reply)
        with pytest.raises(ToolError, match=cause):
            draw("猫")


@pytest.fixture(scope="module")
def tiny_painter(tmp_path_factory):
    """The default model's architecture, safety filter included, with random weights."""
    import diffusers
    import torch
    import transformers
    from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker

    torch.manual_seed(0)
    folder, letters = tmp_path_factory.mktemp("painter"), [chr(code) for code in range(33, 127)]
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters, *(letter + "</w>" for letter in letters)]
    small = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    text = small | {"vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 1}
    vision = small | {"image_size": 224, "patch_size": 32}
    diffusers.LatentConsistencyModelPipeline(
        vae=diffusers.AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=[4] * 4,
            norm_num_groups=2,
        ),
        text_encoder=transformers.CLIPTextModel(transformers.CLIPTextConfig(**text)),
        tokenizer=transformers.CLIPTokenizer({token: i for i, token in enumerate(tokens)}, [], model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
            up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
            block_out_channels=(8, 8),
            layers_per_block=1,
            norm_num_groups=2,
            cross_attention_dim=8,
            time_cond_proj_dim=8,
        ),
        scheduler=diffusers.LCMScheduler(),
        safety_checker=StableDiffusionSafetyChecker(transformers.CLIPConfig(text_config=text, vision_config=vision)),
        feature_extractor=transformers.CLIPImageProcessor(),
    ).save_pretrained(folder)
    assert json.loads((folder / "model_index.json").read_text())["_class_name"] == "LatentConsistencyModelPipeline"
    return folder


def test_local_diffusion_follows_the_ratio_style_and_seed(tiny_painter):
    draw = load_tool("TextToImage", model=tiny_painter, device="cpu", size=64, steps=2, seed=1)
    sizes = [draw("a fox", ratio=ratio).to_pil().size for ratio in RATIOS]
    assert sizes == [(128, 72), (64, 48), (72, 48), (64, 64), (48, 72), (48, 64), (72, 128)]
    assert draw("a fox", "anime") == draw("a fox", "dongman") != draw("a fox", "realistic")
    stop = threading.Event()
    stop.set()
    with pytest.raises(ToolError, match="cancelled"):
        draw("a fox", context=Context(cancelled=stop))
