"""The private-address guard, with a mock resolver and transport. Nothing here can open a socket."""

import socket
from types import SimpleNamespace

import httpx
import pytest

from surehand import ToolError, UsageError, load_tool
from surehand.support.http import exchange
from surehand.toolbox.web import guard

PUBLIC, PUBLIC6 = "93.184.216.34", "2606:2800:220:1::1"


@pytest.fixture(autouse=True)
def net(monkeypatch):
    net = SimpleNamespace(hosts={"site.test": [PUBLIC]}, asked=[], sent=[], proxies=[], replies=[])

    def resolve(host):
        net.asked.append(host)
        return net.hosts.get(host, [] if host.endswith(".test") else [host])

    def handle(request):
        net.sent.append(request)
        reply = net.replies.pop(0) if net.replies else httpx.Response(200, text="fine")
        if isinstance(reply, Exception):
            raise reply
        return reply

    def open_transport(proxy):
        net.proxies.append(proxy)
        return httpx.MockTransport(handle)

    monkeypatch.setattr(guard, "resolve", resolve)
    monkeypatch.setattr(exchange, "open_transport", open_transport)
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *args, **kwargs: pytest.fail("the network was used"))
    return net


def redirect(to):
    return httpx.Response(302, headers={"Location": to})


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1",
     "192.0.0.192", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1",
     "ff0e::1",
     "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"],
)  # fmt: skip
def test_private_addresses_are_refused_however_they_are_reached(net, address):
    get, literal = load_tool("http_get"), f"http://{f'[{address}]' if ':' in address else address}/"
    net.hosts |= {"inner.test": [address], "mixed.test": [PUBLIC, address]}
    net.replies = [redirect(literal), redirect("//inner.test/")]
    for url in (literal, "http://inner.test", "http://mixed.test", "http://site.test@inner.test", *["site.test"] * 2):
        with pytest.raises(ToolError, match="allow_private"):
            get(url)
    assert [request.url.host for request in net.sent] == [PUBLIC, PUBLIC]


@pytest.mark.parametrize("name", ["read_page", "http_get", "http_delete", "http_post", "http_put", "http_patch"])
@pytest.mark.parametrize("options", [{}, {"base_url": "http://inner.test:8000"}])
def test_every_tool_that_takes_an_address_is_guarded(net, name, options):
    net.hosts["inner.test"] = ["10.0.0.1"]
    tool = load_tool(name, **options)
    with pytest.raises(ToolError, match="private"):
        tool(*["http://inner.test/", "data"][: len(tool.parameters["properties"])])
    assert not net.sent


@pytest.mark.parametrize("address", [PUBLIC, PUBLIC6, "64:ff9b::5db8:d822"])
def test_the_connection_goes_to_the_address_that_was_checked(net, monkeypatch, address):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test")
    net.hosts["site.test"] = [address]
    assert load_tool("http_get")("https://site.test:8443/a?b=1") == "fine"
    (request,) = net.sent
    assert (request.url.host, request.url.port, request.url.raw_path) == (address, 8443, b"/a?b=1")
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("site.test:8443", "site.test")
    assert (net.asked, net.proxies) == (["site.test"], [None])


def test_a_name_that_changes_its_answer_is_checked_again(net, monkeypatch):
    answers = iter([[PUBLIC], ["10.0.0.1"]])
    monkeypatch.setattr(guard, "resolve", lambda host: next(answers))
    net.replies = [redirect("/next")]
    with pytest.raises(ToolError, match="private"):
        load_tool("http_get")("http://site.test")
    assert len(net.sent) == 1


def test_a_write_tries_the_next_address_only_if_nothing_was_sent(net):
    post = load_tool("http_post")
    net.hosts["site.test"] = [PUBLIC6, PUBLIC]
    net.replies = [httpx.ConnectError("")]
    assert post("http://site.test", "x") == "fine"
    net.replies = [httpx.ReadError("")]
    with pytest.raises(ToolError, match="may have taken effect"):
        post("http://site.test", "x")
    assert [request.url.host for request in net.sent] == [PUBLIC6, PUBLIC, PUBLIC6]
    net.replies = [httpx.ConnectError("")] * 2
    with pytest.raises(ToolError, match="Nothing was sent"):
        post("http://site.test", "x")


@pytest.mark.parametrize("allowed", ["Wiki.test", ["10.0.0.0/24"], ["10.0.0.5"]])
def test_the_user_can_allow_some(net, allowed):
    net.hosts |= {"wiki.test": ["10.0.0.5"], "other.test": ["10.0.1.5"]}
    get = load_tool("http_get", allow_private=allowed)
    assert get("http://wiki.test") == "fine"
    with pytest.raises(ToolError, match="private"):
        get("http://other.test")


def test_bad_addresses(net):
    get = load_tool("http_get")
    net.replies = [redirect("file:///notes.txt")]
    for url in (
        "file:///notes.txt",
        "ftp://site.test",
        "the news",
        "http://",
        "http://a:99999",
        "http://xn--/",
        "site.test",
    ):
        with pytest.raises(ToolError, match="not a web address"):
            get(url)
    with pytest.raises(ToolError, match="was not found"):
        get("http://missing.test")
    with pytest.raises(UsageError, match="hosts and networks"):
        load_tool("http_get", allow_private=["http://wiki.test"])
