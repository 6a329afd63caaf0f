"""With the real packages. Only the clients of services that their other tools use are faked."""

import hashlib
import importlib
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated
from unittest.mock import MagicMock

import PIL.Image
import pytest
from conftest import DOWNLOADS

from surehand import Agent, Call, Image
from surehand.models import ScriptedModel

REQUIREMENTS = Path(__file__).with_name("foreign-requirements.txt")
UNUSED = """bs4 cachetools dashscope dotenv duckduckgo_search jwt openai openapi_pydantic soundfile thefuzz
timeout_decorator"""


@pytest.fixture(scope="module", autouse=True)
def frameworks():
    folder = (
        DOWNLOADS
        / f"foreign-{sys.implementation.cache_tag}-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:8]}"
    )
    if not folder.exists():
        shutil.rmtree(scratch := folder.with_suffix(".tmp"), ignore_errors=True)
        uv = not importlib.util.find_spec("pip")  # uv's environments have none
        pip = ["uv", "pip", "install", "-p", sys.executable] if uv else [sys.executable, "-m", "pip", "install"]
        subprocess.run([*pip, "-q", "--no-deps", "--target", scratch, "-r", REQUIREMENTS], check=True, timeout=300)
        scratch.rename(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(folder)])
        patch.setenv("LANGSMITH_TRACING", "false")
        with pytest.MonkeyPatch.context() as importing:
            for name in UNUSED.split():
                importing.setitem(sys.modules, name, MagicMock(__version__="1"))
            for name in ("lagent", "agentlego.tools", "qwen_agent.tools"):
                importlib.import_module(name)
        yield


def run(tools, *calls, **options):
    done = Agent(ScriptedModel([*calls, "Done."]), tools=tools).run("Go.", **options)
    assert done.answer == "Done."
    return done


def outcomes(tools, *calls):
    return [call.result if call.error is None else f"error: {call.error}" for call in run(tools, *calls).calls]


def types(source):
    return {
        tool.name: {name: node.get("type") for name, node in tool.spec["function"]["parameters"]["properties"].items()}
        for tool in Agent(ScriptedModel([]), tools=source).tools
    }


@pytest.fixture
def photo(tmp_path):
    PIL.Image.new("RGB", (4, 2)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def test_langchain():
    from langchain_core.tools import BaseTool, BaseToolkit, InjectedToolCallId, Tool, ToolException, tool

    @tool
    def multiply(a: int, b: int = 2) -> int:
        """Multiply."""
        return a * b

    @tool
    async def later(text: str, call_id: Annotated[str, InjectedToolCallId]) -> str:
        """Echo."""
        return text

    class Closed(BaseTool):
        name: str = "closed"
        description: str = "Never works."
        handle_tool_error: bool = True

        def _run(self, day: str):
            raise ToolException(f"Closed on {day}.")

    class Kit(BaseToolkit):
        def get_tools(self):
            return [later, Closed()]

    tools = [multiply, Tool("upper", str.upper, "Shout."), Kit()]
    assert types(multiply) == {"multiply": {"a": "integer", "b": "integer"}}
    assert types(Kit()) == {"later": {"text": "string"}, "closed": {"day": "string"}}
    calls = [Call("multiply", {"a": "21"}), Call("upper", {"input": "hi"}), Call("later", {"text": "鱼"})]
    assert outcomes(tools, *calls, Call("closed", {"day": "Monday"})) == [42, "HI", "鱼", "error: Closed on Monday."]


def test_lagent(photo):
    from lagent.actions import BaseAction, TupleParser, tool_api
    from lagent.schema import ActionReturn, ActionStatusCode

    class Bold(BaseAction):
        """Make text bold."""

        def run(self, text):
            """
            Args:
                text (str): The text.
            """
            return f"**{text}**"

    class Shop(BaseAction):
        """A shop."""

        @tool_api
        def total(self, prices: list[float], count: int = 1):
            """Add prices up."""
            return sum(prices) * count

        @tool_api
        def show(self, item: str):
            """Show an item."""
            if item != "hat":
                return ActionReturn(errmsg="Sold out." * bool(item), state=ActionStatusCode.API_ERROR)
            return ActionReturn(
                result=[{"type": "text", "content": "A hat."}, {"type": "image", "content": str(photo)}]
            )

    tools = [Bold(parser=TupleParser), Shop(), Bold(enable=False)]
    assert types(tools) == {
        "Bold": {"text": "string"},
        "Shop.total": {"prices": "array", "count": "integer"},
        "Shop.show": {"item": "string"},
    }
    calls = [Call("Bold", {"text": "鱼🐟"}), "Shop.total(prices=[1.5, 2], count=2)"]
    assert outcomes(tools, *calls, *(Call("Shop.show", {"item": item}) for item in ("hat", "cap", ""))) == [
        "**鱼🐟**",
        7,
        ["A hat.", Image(photo)],
        "error: Sold out.",
        "error: It failed with API_ERROR.",
    ]


def test_agentlego(photo, tmp_path, monkeypatch):
    from agentlego.tools import BaseTool, Calculator, make_tool
    from agentlego.types import ImageIO

    monkeypatch.setenv("AGENTLEGO_TMPDIR", str(tmp_path))

    class Turn(BaseTool):
        default_desc = "Turn a picture."

        def setup(self):
            self.step = 90

        def apply(self, image: ImageIO, times: int = 1) -> ImageIO:
            return ImageIO(image.to_pil().rotate(self.step * times, expand=True))

    @make_tool
    def double(a: int) -> int:
        """Double a number."""
        return 2 * a

    assert outcomes([Calculator(), double], Call("Calculator", {"expression": "6*7"}), Call("double", {"a": 4})) == [
        "42",
        8,
    ]
    done = run(
        [Turn()], Call("Turn", {"image": str(photo)}), Call("Turn", {"image": Image(photo).handle}), files=[photo]
    )
    assert "there is no image" in done.messages[2].text  # a model cannot name a path
    with PIL.Image.open(done.files[0].path) as turned:
        assert turned.size == (2, 4)


def test_qwen_agent(photo):
    import json5
    from qwen_agent.llm.schema import ContentItem
    from qwen_agent.tools.base import BaseTool, BaseToolWithFileAccess

    class Draw(BaseTool):
        name, description = "draw", "画图"
        parameters = [{"name": "prompt", "type": "string", "description": "内容", "required": True}]  # noqa: RUF012

        def call(self, params, **kwargs):
            return [ContentItem(text=json5.loads(params)["prompt"]), ContentItem(image=str(photo))]

    class Count(BaseToolWithFileAccess):
        name = "count"
        parameters = {"type": "object", "properties": {"plus": {"type": "integer"}}, "required": []}  # noqa: RUF012

        def call(self, params, files=None, **kwargs):
            return {"files": len(files) + self._verify_json_format_args(params)["plus"]}

    calls = [Call("draw"), Call("draw", {"prompt": "猫"}), Call("count", {"plus": 10})]
    assert outcomes([Draw(), Count()], *calls) == [["猫", Image(photo)], {"files": 11}]


def test_a_toolkit_in_a_tools_file_is_asked_for_its_tools_once(tmp_path, capsys):
    (path := tmp_path / "kit.py").write_text(
        "from langchain_core.tools import BaseToolkit, Tool\n"
        "class Kit(BaseToolkit):\n"
        "    def get_tools(self):\n"
        "        print('asked')\n"
        "        return [Tool('shout', str.upper, 'Shout.')]\n"
        "kit = Kit()\n"
    )
    assert outcomes([path], Call("shout", {"input": "a"})) == ["A"]
    assert capsys.readouterr().out == "asked\n"
