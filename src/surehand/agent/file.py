"""An agent in a TOML file."""

import os
from typing import Any


def read_agent_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    raise NotImplementedError
