"""The shared HTTP layer and the tools that take an address, against servers that the tests start."""

import gzip
import json
import logging
import os
import socket
import threading
import time
import tracemalloc
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from surehand import ToolError, UsageError, load_tool
from surehand.bridges.registry import catalogue
from surehand.support.http import retries
from surehand.toolbox.web import fetch, service


@pytest.fixture
def site(serve, monkeypatch, tmp_path):
    """Start stand-ins, from a function or from replies to give in turn. No other host or real key is in reach."""
    servers, waits, look_up = [], [], socket.getaddrinfo

    def only_stand_ins(host, port, *args, **kwargs):
        assert (host, port) in [server.server_address for server in servers]
        return look_up(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", only_stand_ins)
    keys = {name for item in catalogue().values() for key in item.keys for name in key.split("|")}
    for name in list(os.environ):
        if name in keys or name.upper().endswith("_PROXY") or name.startswith(("AWS_", "NCBI_", "SERPER_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    for module in (retries, service):
        monkeypatch.setattr(
            module, "time", SimpleNamespace(monotonic=time.monotonic, time=time.time, sleep=waits.append)
        )

    def start(*replies):
        def respond(request):
            reply = replies[min(len(server.requests), len(replies)) - 1]
            reply = reply(request) if callable(reply) else reply
            return reply and (reply[0], [reply[1]], *reply[2:])  # one chunk, so that a list stays JSON

        servers.append(server := serve(respond))
        server.waits = waits
        return server

    return start


def silent(request):
    request.rfile.read(1)  # until the client hangs up


def get(server, path="/", **options):
    return load_tool("http_get", base_url=server.url, **options)(path)


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_slow_drip_times_out_and_is_hung_up_on(site, opening):
    hung_up = threading.Event()

    def drip(request):
        request.wfile.write(opening)
        try:
            while not hung_up.wait(0.02):
                request.wfile.write(b"x")
        finally:
            hung_up.set()

    with pytest.raises(ToolError, match="timed out"):
        get(site(drip), timeout=1)
    assert hung_up.wait(10)


def test_an_endless_reply_is_cut_off(site):
    def flood(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            request.wfile.write(b"x" * 65536)

    with pytest.raises(ToolError, match="more than 5 MB"):
        get(site(flood))


def test_decompression_stops_at_the_cap(site, monkeypatch):
    server = site((200, gzip.compress("好".encode()), GZIP), (200, gzip.compress(bytes(20_000_000), 1), GZIP))
    assert get(server) == "好"
    monkeypatch.setattr(fetch, "MAX_BYTES", 200_000)
    tracemalloc.start()
    try:
        with pytest.raises(ToolError, match="more than"):
            get(server)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


GZIP = {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(
    "reply", [(200, gzip.compress(b"x" * 99)[:-9], GZIP), (200, b"x", GZIP), (200, b"x", {"Content-Length": 9})]
)
def test_half_a_reply_is_not_passed_on(site, reply):
    with pytest.raises(ToolError, match="unavailable"):
        get(site(reply))


def test_a_read_backs_off(site):
    server = site((503, ""), None, (200, "fine"))
    assert (get(server), server.waits) == ("fine", [0.5, 1])
    server = site((500, "down"))
    with pytest.raises(ToolError, match="500 Internal Server Error: down"):
        get(server)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("asked", "wait"), [("7", 7), ("soon", 0.5), ("-1", 0.5), ("9" * 400, 0.5), (formatdate(0), 0.5)]
)
def test_retry_after(site, asked, wait):
    server = site((429, "", {"Retry-After": asked}), (200, "fine"))
    assert (get(server), server.waits) == ("fine", [wait])


@pytest.mark.parametrize("asked", ["3600", formatdate(2**32, usegmt=True)])
def test_a_wait_past_the_deadline_is_reported(site, asked):
    server = site((429, "", {"Retry-After": asked}))
    with pytest.raises(ToolError, match=r"try in \d{4,} s"):
        get(server)
    assert (len(server.requests), server.waits) == (1, [])


def test_a_service_gets_the_pause_that_it_asks_for(site, monkeypatch):
    monkeypatch.setattr(service, "_turns", {})
    server = site((200, {}))
    with service.Service("Slow", server.url, pause=15).session(None, None) as api:
        api.get(""), api.get("")
    assert server.waits[0] == 0 < server.waits[1] <= 15


@pytest.mark.parametrize("reply", [None, (503, ""), (504, ""), (200, "x", {"Content-Length": 9}), silent])
def test_a_write_is_sent_once(site, reply):
    server = site(reply)
    with pytest.raises(ToolError, match="may have taken effect"):
        load_tool("http_post", base_url=server.url, timeout=1 if reply is silent else 20)("/orders", {"n": 1})
    assert len(server.requests) == 1


def test_a_write_is_not_redirected(site):
    server = site((307, "", {"Location": "/again"}))
    assert load_tool("http_put", base_url=server.url)("/a", "x") == "307 Temporary Redirect"
    assert len(server.requests) == 1


@pytest.mark.parametrize("method", ["post", "put", "patch"])
@pytest.mark.parametrize("data", [{"城": 1}, '{"城": 1}'])
def test_methods_with_a_body(site, method, data):
    server = site((201, "made"))
    send = load_tool(f"requests_{method}", base_url=f"{server.url}/api")
    assert (send("items?a=1", data), send.approval, send.effects) == ("made", True, "write")
    (request,) = server.requests
    assert (request.command, request.path, json.loads(request.raw)) == (method.upper(), "/api/items?a=1", {"城": 1})
    assert request.headers["Content-Type"] == "application/json"


def test_delete(site):
    server = site((204, ""))
    delete = load_tool("requests_delete", base_url=server.url)
    assert (delete("/items/1"), delete.approval, server.requests[0].command) == ("204 No Content", True, "DELETE")


def test_headers_stay_with_their_site_and_out_of_results_and_logs(site, caplog):
    caplog.set_level(logging.DEBUG)
    other = site((200, "moved"))
    home = site((200, "you sent s3cret"), (302, "", {"Location": other.url}))
    options = {"headers": {"Authorization": "Bearer s3cret"}, "allow_private": True}
    assert (get(home, **options), get(home, **options)) == ("you sent [key]", "moved")
    assert home.requests[0].headers["Authorization"] == "Bearer s3cret"
    assert "Authorization" not in other.requests[0].headers
    assert "s3cret" not in caplog.text
    with pytest.raises(UsageError, match="base_url"):
        load_tool("http_get", **options)


def test_a_key_does_not_follow_a_redirect(site):
    other = site((200, {}))
    with pytest.raises(ToolError, match="another site"):
        load_tool("news", api_key="k", base_url=site((302, "", {"Location": other.url})).url)()
    assert not other.requests


def test_a_redirect_loop_ends(site):
    with pytest.raises(ToolError, match="redirects more than 5"):
        get(site((302, "", {"Location": "/"})))


def test_a_service_is_reached_through_the_proxy(site, monkeypatch):
    proxy = site((200, "42"))
    ask = load_tool("wolfram_alpha", api_key="k", base_url="http://service.invalid")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert (ask("6*7"), proxy.requests[0].headers["Host"]) == ("42", "service.invalid")
    monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("http", "socks4"))
    with pytest.raises(UsageError, match="proxy setting"):
        ask("6*7")


PAGE = """<!DOCTYPE html><html><head>{meta}<title>灯塔</title><script>track()</script></head><body>
<nav><a href="/">Home</a><a href="/shop">Shop</a></nav><article>{body}</article>
<footer>Imprint</footer></body></html>"""
BODY = "".join(f"<p>第{n}座灯塔建在海边的礁石上，守塔人每天傍晚点灯，天亮以后才熄灭，从不间断。</p>" for n in range(12))


@pytest.mark.parametrize(
    ("encoding", "meta", "label"),
    [("utf-8", "", ""), ("utf-8-sig", "", ""), ("utf-16", "", ""), ("gbk", "", ""), ("gbk", "", "; charset=GB2312"),
     ("gbk", '<meta charset="gbk">', "; charset=iso-8859-1"), ("utf-8", "", "; charset=iso-8859-1"),
     ("gbk", "", "; charset=utf-8"), ("gbk", "", "; charset=zlib")],
)  # fmt: skip
def test_read_page(site, encoding, meta, label):
    content = PAGE.format(meta=meta, body=BODY).encode(encoding)
    server = site((301, "", {"Location": "/new"}), (200, content, {"Content-Type": f"text/html{label}"}))
    page = load_tool("web_extractor", base_url=server.url)(f"{server.url}/old")
    assert (page.title, page.url) == ("灯塔", f"{server.url}/new")
    assert page.text == BODY.replace("<p>", "").replace("</p>", "\n").strip()


@pytest.mark.parametrize(
    ("content", "kind", "text"),
    [
        ("<p>Open at nine.</p>", "text/html", "Open at nine."),
        ("Le café est très bon <b>".encode("cp1252"), "text/plain", "Le café est très bon <b>"),
        ("café".encode("cp1252"), "text/plain; charset=iso-8859-1", "café"),
        (
            "北京今天天气很好，我们去公园".encode() + b"\xe4",
            "text/plain; charset=utf-8",
            "北京今天天气很好，我们去公园\ufffd",
        ),
    ],
)
def test_read_page_takes_fragments_and_plain_text(site, content, kind, text):
    assert str(load_tool("read_page", base_url=site((200, content, {"Content-Type": kind})).url)("/")) == text


@pytest.mark.parametrize(
    ("reply", "words"),
    [((404, "<html>"), "404 Not Found"), ((401, ""), "401"), ((429, ""), "limit"), (silent, "timed out"),
     ((200, "<html><script>app()</script></html>"), "no readable text"), ((200, ""), "no readable text"),
     ((200, b"%PDF-1.7", {"Content-Type": "application/pdf"}), "application/pdf"),
     ((200, gzip.compress(b"<html>"), {"Content-Type": "text/html"}), "not text")],
)  # fmt: skip
def test_read_page_errors(site, reply, words):
    with pytest.raises(ToolError, match=words):
        load_tool("read_page", base_url=site(reply).url, timeout=0.2 if reply is silent else 20)("/")
