"""The built-in tools. Each area lists its own, and none is imported until it is loaded."""

from ..bridges.registry import Alias, Listing
from .data.catalogue import CATALOGUE as DATA
from .documents.catalogue import CATALOGUE as DOCUMENTS
from .local.catalogue import CATALOGUE as LOCAL
from .media.catalogue import CATALOGUE as MEDIA
from .web.catalogue import CATALOGUE as WEB

CATALOGUE: list[Listing | Alias] = [
    Listing("calculator", "surehand.toolbox.calculator:calculator", checked="real"),
    Alias("Calculator", "calculator"),
    Listing("current_time", "surehand.toolbox.clock:current_time", checked="real"),
    Listing("phone_location", "surehand.toolbox.phone:make_phone_location", checked="real"),
    Listing("memory", "surehand.toolbox.memory:make_memory", checked="real", exposure="private"),
    *WEB,
    *LOCAL,
    *DATA,
    *DOCUMENTS,
    *MEDIA,
]
