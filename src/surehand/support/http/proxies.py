"""Which proxy a request goes through."""

import urllib.request
from urllib.parse import SplitResult, urlsplit

from ..hosts import is_loopback


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for `url`. Loopback never has one."""
    parts = urlsplit(url)
    if is_loopback(parts.hostname or ""):
        return None
    settings = urllib.request.getproxies()
    proxy = settings.get(parts.scheme) or settings.get("all")
    if not proxy or _is_exempt(parts, settings.get("no", "")):
        return None
    if proxy.startswith("socks://"):  # as desktops write it; httpx wants the version
        return proxy.replace("socks", "socks5", 1)
    if "://" in proxy:
        return proxy
    return f"http://{proxy}"


def proxy_in_words(url: str) -> str:
    """For an error: the proxy for `url` without its login, or nothing if there is none."""
    proxy = proxy_for(url)
    if not proxy:
        return ""
    address = proxy.partition("://")[2].rpartition("@")[2]
    return f"the proxy at {address.rstrip('/')}"


def _is_exempt(parts: SplitResult, no_proxy: str) -> bool:
    host = parts.hostname or ""
    host_and_port = parts.netloc.rpartition("@")[2]
    entries = {entry.strip() for entry in no_proxy.split(",")}
    for name in (host, host_and_port):
        if urllib.request.proxy_bypass(name):
            return True
        # httpx takes these forms in NO_PROXY too, and the standard library does not.
        if entries & {"*", f"{parts.scheme}://{name}", f"all://{name}"}:
            return True
    return False
