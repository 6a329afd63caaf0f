"""Files as handles: in the loop, in the grammar, and on their way to a server."""

import json
from dataclasses import replace

import PIL.Image
import pytest
from tiny import write_checkpoint

from surehand import Agent, Audio, Call, Image, Tool, tool
from surehand.models import EmbeddedModel, RemoteModel, ScriptedModel
from surehand.models.weights.convert import convert
from surehand.strategies import Finish, Generate


def picture(colour):
    return Image(PIL.Image.new("RGB", (4, 2), colour))


def turn(image: Image) -> Image:
    return Image(image.to_pil().rotate(90, expand=True))


def size(image: Image):
    return image.to_pil().size


def listen(audio: Audio): ...


def test_one_tools_picture_feeds_the_next():
    def script(request):
        last = request.messages[-1]
        return (
            Call("turn" if last.role == "user" else "size", {"image": last.files[0].handle}) if last.files else "Done."
        )

    model = ScriptedModel(script)
    run = Agent(model, tools=[turn, size, listen]).run("Turn it.", files=[picture("red").path])
    assert run.calls[1].result == (2, 4) and run.files == [run.calls[0].result]
    assert [tool.name for tool in model.requests[0].callable] == ["turn", "size"]


def test_a_model_cannot_name_a_path_but_a_program_can():
    other = picture("blue")
    model = ScriptedModel([Call("size", {"image": str(other.path)}), "No."])
    run = Agent(model, tools=[size]).run("Size?", files=[picture("red")])
    assert not run.calls and picture("red").handle in run.messages[-2].text
    assert Tool.from_function(size)(str(other.path)) == (4, 2)


def test_the_grammar_admits_only_handles_of_the_right_kind(tmp_path):
    def once(request):
        return Generate(replace(request, must_call=True)) if len(request.messages) == 1 else Finish("Done.")

    convert(write_checkpoint(tmp_path / "m"), tmp_path / "m.gguf")
    (tmp_path / "notes.txt").write_text("notes")
    agent = Agent(
        EmbeddedModel(tmp_path / "m.gguf", threads=1, temperature=2, seed=0),
        tools=[tool(size, approval=False)],
        strategy=once,
    )
    files = [tmp_path / "notes.txt", picture("red"), picture("blue")]
    chosen = {call.arguments["image"] for _ in range(4) for call in agent.run("Size?", files=files).calls}
    assert chosen and chosen <= {file.handle for file in files[1:]}


def test_a_vision_server_gets_the_picture(serve):
    def respond(request):
        if request.body:
            return 200, {"choices": [{"message": {"content": "Red."}, "finish_reason": "stop"}]}
        return 200, {"data": [{"id": "m"}], "modalities": {"vision": True}}

    server = serve(respond)
    for vision in (None, False):
        Agent(RemoteModel(server.url + "/v1", vision=vision)).run("Colour?", files=[picture("red")])
        assert ("data:image/" in json.dumps(server.requests[-1].body)) == (vision is None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_an_attached_table_shows_its_columns(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes(("城市,销量\r\n" + "苏州,12\r\n" * 999).encode(encoding))
    run = Agent(ScriptedModel(["Yes."])).run("Sum?", files=[tmp_path / "a.csv"])
    assert run.messages[0].text.endswith('a.csv, columns ["城市", "销量"]]')


def test_a_title_row_is_not_taken_for_the_columns(tmp_path):
    (tmp_path / "a.csv").write_text("Sales report,\ncity,units\nOslo,3\n")
    run = Agent(ScriptedModel(["Yes."])).run("Sum?", files=[tmp_path / "a.csv"])
    assert run.messages[0].text.endswith("a.csv]")
