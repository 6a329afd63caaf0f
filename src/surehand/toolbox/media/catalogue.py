"""The names of this area."""

from ...core.registry import Alias, Listing

CATALOGUE: list[Listing | Alias] = []
