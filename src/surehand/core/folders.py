"""Where the user's data is kept. Models and caches, which can be made again, are in `files.home()`."""

import os
from pathlib import Path


def data_folder() -> Path:
    """The folder of runs, tokens, uploads and media."""
    if chosen := os.environ.get("SUREHAND_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("surehand", appauthor=False)
