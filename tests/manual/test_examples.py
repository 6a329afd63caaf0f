"""Each example runs as it is, with a scripted model and a local stand-in for its service."""

import base64
import io
import json
import re
import runpy
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from PIL import Image as Pillow
from serving import serving
from tiny import write_checkpoint
from toolbox.test_web_http import site  # noqa: F401
from toolbox.test_web_weather import open_meteo
from tuning.test_tuning_data import remote_teacher

import surehand
from surehand import Call
from surehand.cli import main
from surehand.models import ScriptedModel

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(serve, monkeypatch, tmp_path, capsys):
    """Run an example with a script for its model, and `respond` for every service. Gives what it printed."""
    load_tool = surehand.load_tool

    def run(name, script, respond=None, arguments=(), serve=serve):
        run.model, run.server = ScriptedModel(script), serve(respond)

        def local(method):
            return lambda url, **options: httpx.request(method, run.server.url + urlsplit(url).path, **options)

        where = {"base_url": run.server.url} if respond else {}
        monkeypatch.setattr(surehand, "load_tool", lambda name, **options: load_tool(name, **options, **where))
        monkeypatch.setattr(httpx, "get", local("GET"))
        monkeypatch.setattr(httpx, "post", local("POST"))
        monkeypatch.setattr("surehand.agent.agent.resolve_model", lambda _: run.model)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        monkeypatch.chdir(tmp_path)
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def results(model):
    return [message.text for message in model.requests[-1].messages if message.role == "tool"]


def test_each_is_short_listed_and_tested():
    files = sorted(EXAMPLES.glob("*.py"))
    listed = re.findall(r"\]\((\w+\.py)\)", (EXAMPLES / "README.md").read_text("utf-8"))
    assert sorted(listed) == [file.name for file in files]
    for file in files:
        assert len(file.read_text("utf-8").splitlines()) < 40, file.name
        assert f"test_{file.stem}" in globals()


def test_phone_weather(example, monkeypatch):
    def respond(request):
        place = {"name": "Lianyungang", "latitude": 34, "longitude": 119}
        return (200, {"results": [place]}) if query(request).get("name") == place["name"] else open_meteo(request)

    apps = []
    monkeypatch.setattr("uvicorn.run", lambda app, **options: apps.append(app))
    calls = [Call("phone_location", {"number": "13812345678"}), Call("weather", {"city": "Lianyungang, Jiangsu"})]
    question = example("phone_weather", [*calls, "It rains on 13812345678."], respond).partition("ask: ")[2]
    with serving(*apps) as client:
        assert "<title>" in client.get("/").text
        refused = client.ask("1381234567那里天气怎么样？")
        assert refused["status"] == "failed" and "11 digits" in refused["reason"] and not example.model.requests
        run = client.ask(question)
    place, weather = (call["result"] for call in run["calls"])
    assert (place["location"], weather["sky"]) == ("Lianyungang, Jiangsu", "light rain")
    assert run["answer"] == "It rains on 138xxxx5678."


def test_two_towers(example):
    articles = {"Taipei 101": "It stands 508 m tall.", "Eiffel Tower": "It is 330 m tall."}

    def wikipedia(request):
        title = query(request).get("srsearch") or query(request)["titles"]
        page = {"title": title, "extract": articles[title], "fullurl": "https://wiki.test"}
        return 200, {"query": {"search": [page], "pages": [page]}}

    steps = [*(("wikipedia", title) for title in articles), ("calculator", "508 - 330")]
    script = [f"Thought: I need {given}.\nAction: {name}\nAction Input: {given}" for name, given in steps]
    printed = example("two_towers", [*script, "Thought: Done.\nFinal Answer: By 178 m."], wikipedia)
    assert all(text in printed for text in [*articles.values(), "Thought: I need Taipei 101."])
    assert printed.endswith('> calculator(expression="508 - 330")\n< 178\nBy 178 m.\n')


def test_weather_toolkit(example):
    script = [Call("temperature", {"city": "Pariss"}), Call("temperature", {"city": "Paris"}), "Hot."]
    printed = example("weather_toolkit", [*script, Call("wind", {"city": "Paris"}), "Calm."], open_meteo)
    unknown, *found = results(example.model)
    assert "no city called Pariss" in unknown and found == ["48 °C", "9 km/h"] and printed == "Hot.\nCalm.\n"
    assert [query(request).get("name") for request in example.server.requests] == ["Pariss", "Paris", None, None]


@pytest.mark.real
def test_detection(example, tmp_path):
    photo = Path(find_spec("skimage").origin).parent / "data" / "coffee.png"
    script = [Call("object_detection", {"image": surehand.Image(photo).handle}), "A cup."]
    printed = example("detection", script, arguments=[photo])
    [seen] = results(example.model)
    assert "cup (" in printed and "cup (" in seen and printed.endswith("A cup.\n")
    with Pillow.open(tmp_path / "boxes.jpg") as boxes:
        assert boxes.size == (600, 400)


def test_image_generator(example):
    def draw(request):
        Pillow.new("RGB", (request.body["width"], request.body["height"])).save(picture := io.BytesIO(), "PNG")
        return 200, {"images": [base64.b64encode(picture.getvalue()).decode()]}

    script = [Call("draw", {"subject": "a lighthouse", "style": "watercolour", "shape": "wide"}), "Done."]
    path = example("image_generator", script, draw).partition("The picture is at ")[2].strip()
    [request] = example.server.requests
    assert (request.path, request.body["prompt"]) == ("/sdapi/v1/txt2img", "a lighthouse, watercolour")
    with Pillow.open(path) as picture:
        assert picture.size == (768, 512)
    assert "with --api" in example("image_generator", script, lambda request: (404, {}))


def test_two_pass_search(example, site):  # noqa: F811
    page = '<html><div class="result__body"><h2>Tides</h2><a href="https://sea.test/">The moon pulls.</a></div></html>'
    script = [Call("web_search", {"query": "tides"}), "The moon."]
    printed = example("two_pass_search", script, lambda request: (200, page), ["Why", "tides?"], serve=site)
    first, second = example.model.requests
    assert first.messages[-1].text == "Why tides?" and first.must_call and not second.callable
    assert "The moon pulls." in results(example.model)[0] and printed == "The moon.\nSource: https://sea.test/\n"


def test_tuning(serve, tmp_path, monkeypatch, capsys):
    """The two commands of its docstring, cut short, on a tiny checkpoint with random weights."""
    source = (EXAMPLES / "tuning.py").read_text("utf-8")
    tune, ask = map(shlex.split, re.findall(r"^    surehand (.*)", source, re.MULTILINE))
    monkeypatch.chdir(tmp_path)
    Path("examples").mkdir()
    Path("examples/tuning.py").write_text(source, "utf-8")
    models = ["--teacher", f"{serve(remote_teacher).url}/v1", "--model", str(write_checkpoint(tmp_path / "tiny"))]
    assert main([*tune, *models, "--rows", "30", "--steps", "1", "--sample", "1", "--threads", "1"]) == 0
    assert "solved before" in capsys.readouterr().out
    rows = Path("tuned/data/train.jsonl").read_text("utf-8").splitlines()
    calls = [
        [c["function"]["name"] for m in json.loads(row)["messages"] for c in m.get("tool_calls", ())] for row in rows
    ]
    assert ["get_plant", "get_gardener"] in calls
    main([*ask, "--max-tokens", "1", "--json"])
    assert json.loads(capsys.readouterr().out)["usage"]["generated"]


def test_shop_app(example, monkeypatch, capsys):
    apps = []
    monkeypatch.setattr("uvicorn.run", lambda app, **options: apps.append(app))
    orders = Call("list_orders", {})
    example("shop_app", [Call("refund", {"order": "A-1002", "amount": 310}), orders, "One order."])

    def sign_in(name):
        main(["tokens", "create", name])
        return {"Authorization": f"Bearer {capsys.readouterr().out.strip()}"}

    with serving(*apps) as client:
        client.headers.update(sign_in("customer-1"))
        assert client.ask("Refund the 310 euros of A-1002.")["status"] == "paused"
        assert client.get("/summary", headers=sign_in("customer-2")).json() == "One order."
    assert example.model.requests[0].messages[0].text == "You help customer-1 with their orders."
    assert [json.loads(text) for text in results(example.model)] == [[{"order": "B-2001", "price": 80}]]
