"""What all users of the HTTP client share. Every request goes to a server that the test starts."""

import asyncio
import gzip
import logging
import os
import socket
import socketserver
import threading
import time

import httpx
import pytest

from surehand import Agent, ModelError
from surehand.models.weights.library import fetch
from surehand.support.http import retries
from surehand.support.http.client import async_client, bounded_client, streaming_client
from surehand.support.http.exchange import Limits, TooLarge
from surehand.support.http.proxies import proxy_for
from surehand.support.redaction import redact


@pytest.fixture
def proxy(serve, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    look_up = socket.getaddrinfo

    def only_loopback(host, *args, **kwargs):
        assert host == "127.0.0.1"
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    server = serve(lambda _: (200, "proxied"))
    monkeypatch.setenv("HTTP_PROXY", server.url)
    return server


def get_bounded(url):
    with bounded_client(Limits(1000, deadline=time.monotonic() + 20)) as client:
        return client.get(url).text


def get_streaming(url):
    with streaming_client(20) as client:
        return client.get(url).text


def get_async(url):
    async def get():
        async with async_client(url, 20) as client:
            return (await client.get(url)).text

    return asyncio.run(get())


@pytest.mark.parametrize("get", [get_bounded, get_streaming, get_async])
def test_only_loopback_passes_the_proxy_by(serve, proxy, get):
    assert get(serve(lambda _: (200, "direct")).url) == "direct"
    assert get("http://service.invalid/") == "proxied"


@pytest.fixture
def socks(proxy, monkeypatch):
    """A SOCKS5 proxy that answers in the place of every host. It hangs up unless `is_up`."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            answers = [b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nsocks"]
            for answer in answers:
                self.request.recv(4096)
                if not server.is_up:
                    return
                self.request.sendall(answer)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        server.is_up, server.address = True, f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("HTTP_PROXY")
        yield server
        server.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
@pytest.mark.parametrize("get", [get_bounded, get_streaming, get_async])
def test_socks_proxy(socks, monkeypatch, get, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.address}")
    assert get("http://service.invalid/") == "socks"


def test_a_failing_proxy_is_named_without_its_login(socks, monkeypatch):
    socks.is_up = False
    monkeypatch.setenv("ALL_PROXY", f"socks5://me:s3cret@{socks.address}")
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    with pytest.raises(ModelError) as download:
        fetch("me/m")
    for text in (str(download.value), Agent("http://service.invalid/v1").run("Hello.").reason):
        assert f"the proxy at {socks.address}" in text
        assert "s3cret" not in text


@pytest.mark.parametrize("entry", ["wiki.test", ".test", "wiki.test:81", "http://wiki.test", "other.test, *"])
def test_no_proxy(proxy, monkeypatch, entry):
    assert proxy_for("http://wiki.test:81/") == proxy.url
    monkeypatch.setenv("NO_PROXY", entry)
    assert proxy_for("http://wiki.test:81/") is None


@pytest.mark.parametrize("get", [get_bounded, get_streaming])
def test_urls_are_not_logged(serve, caplog, get):
    caplog.set_level(logging.DEBUG)
    get(serve(lambda _: (200, "")).url + "/?key=s3cret")
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize(
    "reply",
    [
        (200, b"x" * 1001),
        (200, b"", {"Content-Length": 1001}),
        (200, gzip.compress(b"x" * 1001), {"Content-Encoding": "gzip"}),
    ],
)
def test_a_large_reply_is_refused(serve, reply):
    with pytest.raises(TooLarge):
        get_bounded(serve(lambda _: reply).url)


def test_retries_end_at_their_count_or_a_long_wait(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF", 0)
    two = retries.Retries(2, max_wait=60)
    assert not two.wait(httpx.Response(429, headers={"Retry-After": "60.5"}))
    assert [two.wait() for _ in range(3)] == [True, True, False]
    two.reset()
    assert two.wait()


def test_each_spelling_of_a_key_is_redacted():
    assert redact(r"a/b c, a%2Fb+c, a/b%20c, a\/b c", ["a/b c", ""]) == "[key], [key], [key], [key]"
