import json
import logging
from urllib.parse import parse_qsl, urlsplit

import pytest

from surehand import Agent, Call, Image, ToolError, UsageError
from surehand.bridges import openapi_tools
from surehand.models import ScriptedModel

SPEC = """
openapi: 3.0.3
servers: [{url: /v1}]
security: [{token: []}]
components:
  securitySchemes:
    token: {type: apiKey, in: query, name: appid}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Named:
      required: [name, serial]
      properties:
        name: {type: string}
        serial: {type: integer, readOnly: true}
    Part:
      allOf:
        - $ref: "#/components/schemas/Named"
        - properties:
            id: {type: integer, minimum: 0, exclusiveMinimum: true, nullable: true}
            parts: {type: array, items: {$ref: "#/components/schemas/Part"}}
paths:
  /parts/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      operationId: get-part
      summary: 查询零件
      parameters:
        - {name: appid, in: query, required: true, schema: {type: string}}
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
        - {name: sizes, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: country, in: query, schema: {type: string, enum: [no, 12:30, 2031-05-04]}}
        - {name: full, in: query, schema: {type: boolean}}
        - {name: X-Shelf, in: header, schema: {type: string}}
      responses: {200: {description: ok}}
    put:
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Part"}}}
  /photos:
    post:
      operationId: upload
      requestBody:
        content:
          multipart/form-data:
            schema: {properties: {photo: {type: string, format: binary}, title: {type: string}}}
"""
KEY = "s3cret+key"


@pytest.fixture
def api(serve):
    ok = (200, {"ok": True}, {"Content-Type": "application/json"})
    return serve(lambda request: (200, SPEC) if request.route == "/spec" else ok)


@pytest.fixture
def tools(api):
    return openapi_tools(f"{api.url}/spec", key=KEY)


def test_operations_become_tools(tools):
    assert [(t.name, t.description, t.effects, t.approval) for t in tools] == [
        ("get_part", "查询零件", "read", None),
        ("put_parts_id", "PUT /parts/{id}", "idempotent", True),
        ("upload", "POST /photos", "write", True),
    ]
    get, put, _ = (tool.spec["function"]["parameters"] for tool in tools)
    assert list(get["properties"]) == ["id", "tags", "sizes", "filter", "country", "full", "X_Shelf"]
    assert get["properties"]["country"]["enum"] == ["no", "12:30", "2031-05-04"]
    assert (list(put["properties"]), put["required"]) == (["id", "name", "body_id", "parts"], ["id", "name"])


def test_values_stay_in_their_place(api, tools):
    arguments = {"tags": ["a&b=c", "苏州"], "sizes": [1, 2], "filter": {"x": 1}, "full": True, "X_Shelf": "B 2"}
    assert tools[0](id="a/b?c#{id}%", **arguments) == {"ok": True}
    request = api.requests[-1]
    assert (request.route, request.headers["X-Shelf"]) == ("/v1/parts/a%2Fb%3Fc%23%7Bid%7D%25", "B 2")
    expected = [("tags", "a&b=c"), ("tags", "苏州"), ("sizes", "1,2"), ("filter[x]", "1"), ("full", "true")]
    assert parse_qsl(urlsplit(request.path).query) == [*expected, ("appid", KEY)]
    for arguments in ({"id": ".."}, {"id": ""}, {"id": "1", "X_Shelf": "a\r\nb"}, {"id": "1", "appid": "x"}):
        with pytest.raises((ToolError, UsageError)):
            tools[0](**arguments)
    assert api.requests[-1] is request


def test_a_write_waits_and_is_validated_at_every_level(api, tools):
    def put(inner):
        return Call(
            "put_parts_id", {"id": "7", "name": "a", "body_id": None, "parts": [{"name": "b", "parts": [inner]}]}
        )

    agent = Agent(ScriptedModel([put({"name": "c", "id": 0}), put({"name": "c"}), "Done."]), tools=tools)
    run = agent.run("Save it as part 7.")
    assert (run.status, len(api.requests)) == ("paused", 1)
    assert "parts.0.parts.0.id" in run.messages[2].text
    assert agent.resume(run, approve=True).answer == "Done."
    body = {"name": "a", "id": None, "parts": [{"name": "b", "parts": [{"name": "c"}]}]}
    assert (api.requests[-1].command, api.requests[-1].body) == ("PUT", body)


def test_files_go_up_and_come_down(api, tmp_path):
    tools = openapi_tools(f"{api.url}/spec", approval=False)
    api.respond = lambda _: (200, b"GIF89a", {"Content-Type": "image/gif"})
    (tmp_path / "a.txt").write_text("pixels")
    model = ScriptedModel([Call("upload", {"photo": "a.txt", "title": "鱼"}), "Done."])
    run = Agent(model, tools=tools).run("Go.", files=[tmp_path / "a.txt"])
    assert b"pixels" in api.requests[-1].raw and "鱼".encode() in api.requests[-1].raw
    assert isinstance(run.files[0], Image)


def test_the_key_reaches_only_its_server(api, tools, serve, caplog):
    caplog.set_level(logging.INFO)
    api.respond = lambda request: (401, f"bad key {KEY} in {request.path}".encode(), {})
    with pytest.raises(ToolError, match="HTTP 401") as refused:
        tools[0](id="1")
    assert "s3cret" not in f"{refused.value} {caplog.text} {tools} {[tool.spec for tool in tools]}"
    other = serve(lambda _: (200, SPEC.replace("/v1", api.url).encode()))
    api.respond = lambda _: (302, b"", {"Location": other.url})
    with pytest.raises(ToolError, match="not followed"):
        tools[0](id="1")
    assert not other.requests
    with pytest.raises(UsageError, match="give it as base_url"):
        openapi_tools(other.url, key=KEY)
    api.respond = lambda request: (307, b"", {"Location": "/moved"}) if "v1" in request.path else (200, b"here", {})
    assert tools[0](id="1") == "here"


@pytest.mark.parametrize(
    ("scheme", "header", "value"),
    [
        ({"type": "http", "scheme": "bearer"}, "Authorization", "Bearer a:b"),
        ({"type": "http", "scheme": "basic"}, "Authorization", "Basic YTpi"),
        ({"type": "apiKey", "in": "header", "name": "X-Key"}, "X-Key", "a:b"),
        ({"type": "apiKey", "in": "cookie", "name": "sid"}, "Cookie", "sid=a:b"),
    ],
)
def test_security_schemes(api, scheme, header, value):
    spec = {"openapi": "3.1.0", "components": {"securitySchemes": {"s": scheme}}, "paths": {"/": {"get": {}}}}
    openapi_tools(spec, base_url=api.url, key="a:b")[0]()
    assert api.requests[-1].headers[header] == value


def test_swagger_2(api, tmp_path):
    ids = {"name": "ids", "in": "query", "type": "array", "items": {"type": "integer"}}
    body = {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    form = {"name": "note", "in": "formData", "type": "string", "required": True}
    spec = {"swagger": "2.0", "host": api.url[7:], "schemes": ["http"], "basePath": "/v2"}
    spec["definitions"] = {"Pet": {"properties": {"name": {"type": "string"}}}}
    spec["paths"] = {"/pets": {"put": {"parameters": [ids, body]}, "post": {"parameters": [form]}}}
    (tmp_path / "spec.json").write_text(json.dumps(spec), "utf-8-sig")
    put, post = openapi_tools(tmp_path / "spec.json")
    put(ids=[1, 2], name="Rex")
    post(note="a&b")
    sent = [(request.route, request.query, request.raw) for request in api.requests]
    assert sent == [("/v2/pets", {"ids": "1,2"}, b'{"name": "Rex"}'), ("/v2/pets", {}, b"note=a%26b")]


def test_one_bad_operation_leaves_the_rest(api, caplog):
    bad = {"get": {"parameters": [{"$ref": "common.yaml#/Id"}]}}
    spec = {"openapi": "3.0.0", "paths": {"/a": bad, "/b": {"get": {}}}}
    assert [tool.name for tool in openapi_tools(spec, base_url=api.url)] == ["get_b"]
    assert "GET /a: 'common.yaml#/Id' is in another document" in caplog.text
    with pytest.raises(UsageError, match="Did you mean 'get_b'"):
        openapi_tools(spec, base_url=api.url, only=["get_bb"])


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SPEC, "Give base_url"),
        ("<html></html>", "no OpenAPI document"),
        ('{"openapi": ', "not valid JSON"),
        ("a: [", "not valid YAML"),
        ("openapi: 3.0.0\npaths: [1]", "malformed"),
        ("openapi: 3.0.0", "no operations"),
        ("a: " + "[" * 200, "levels deep"),
        (ALIASES, "counting its aliases"),
    ],
    ids=range(8),
)
def test_bad_specs(tmp_path, text, message):
    (tmp_path / "spec.yaml").write_text(text, "utf-8")
    with pytest.raises(UsageError, match=message):
        openapi_tools(tmp_path / "spec.yaml")
