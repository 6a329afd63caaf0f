"""Whether a tool in the catalogue can work on this computer."""

from ..bridges import registry
from ..bridges.registry import Listing


def lacks(name: str) -> list[str]:
    """The keys and extras that are missing. An alias with keys of its own names another provider, and needs no more."""
    item = registry.catalogue()[name]
    if isinstance(item, Listing):
        return item.lacks()
    return Listing(name, "", item.keys).lacks() if item.keys else lacks(item.tool)
