"""Keeps an address that a model chose away from this machine and its private network."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress

import httpx

from ...support.errors import ToolError, UsageError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_CARRY_IPV4 = [ipaddress.IPv6Network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96")]  # mapped, NAT64
# Some supported Python releases call these global. The last is Azure's host agent.
_SPECIAL = [ipaddress.ip_network(prefix) for prefix in ("192.0.0.0/24", "2002::/16", "fec0::/10", "168.63.129.16/32")]


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _public(address: Address) -> bool:
    if any(address in network for network in _CARRY_IPV4):
        address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
    special = address.is_multicast or address.is_reserved or any(address in network for network in _SPECIAL)
    return address.is_global and not special


class Guard:
    """`allowed` holds the host names, addresses and networks that may be private."""

    def __init__(self, allowed: Iterable[str] = ()) -> None:
        self._hosts: set[str] = set()
        self._networks: list[ipaddress.IPv4Network | ipaddress.IPv6Network] = []
        for entry in allowed:
            with suppress(ValueError):
                self._networks.append(ipaddress.ip_network(entry, strict=False))
                continue
            if set(entry) & set("/:*"):
                raise UsageError(
                    f"allow_private takes hosts and networks such as 'wiki.lan' or '10.0.0.0/8': {entry!r}."
                )
            self._hosts.add(entry.lower().rstrip("."))

    def addresses(self, url: httpx.URL) -> list[str]:
        """Connect to these and never to the name: a second look-up may give another answer."""
        try:
            found = list(dict.fromkeys(resolve(url.raw_host.decode())))
        except (OSError, UnicodeError):
            found = []
        if not found:
            raise ToolError(f"The host {url.host} was not found. Check the address.")
        if url.host.rstrip(".") not in self._hosts and not all(map(self._permits, map(ipaddress.ip_address, found))):
            raise ToolError(
                f"{url.host} is a private or local address, so it was not contacted. "
                "Tell the user, who can allow it with the tool's option allow_private."
            )
        return found

    def _permits(self, address: Address) -> bool:
        return _public(address) or any(address in network for network in self._networks)
