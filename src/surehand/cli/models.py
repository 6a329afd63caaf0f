"""`surehand models`."""

import argparse
import json
import os
import shutil
from pathlib import Path
from typing import Any

from ..models.weights.library import check_name, default_name, fetch, folders, installed
from ..models.weights.presets import DEFAULTS, PRESETS
from ..models.weights.storage import gguf_in
from ..support.errors import UsageError
from ..support.files import explain_disk_errors, home


def register(commands: Any) -> None:
    parser = commands.add_parser("models", help="list, download or remove models")
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    parser.set_defaults(command=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    pull = actions.add_parser("pull", help="download and convert a model, and print its file")
    pull.add_argument("name", nargs="?", help="default: the default model")
    pull.set_defaults(command=_pull)
    remove = actions.add_parser("remove", help="delete a downloaded model")
    remove.add_argument("name")
    remove.set_defaults(command=_remove)


def _files() -> dict[str, Path | None]:
    """The presets, downloaded or not, and then the other downloaded models."""
    found = {name: installed(name) for name in PRESETS}
    models = filter(None, map(gguf_in, sorted(home().glob("models/*/"))))
    others = [file for file in models if file not in found.values()]
    for file in others:
        name = file.parent.name.replace("--", "/", 1).replace("--", ":", 1)  # from OWNER--NAME--QUANT
        found[name] = file
    return found


def _line(name: str, file: Path | None, is_default: bool) -> str:
    state = "downloaded" if file else "not downloaded"
    about = ""
    if name in PRESETS:
        about = PRESETS[name].about
    elif file:
        size = sum(shard.stat().st_size for shard in file.parent.glob("*.gguf"))
        about = f"{size / 1e9:.1f} GB"
    if is_default:
        about += " (default)"
    return f"{name:14} {state:15} {about}"


def _list(args: argparse.Namespace) -> int:
    default = os.environ.get("SUREHAND_MODEL") or default_name() or DEFAULTS[0]
    files = _files()
    if args.json:
        rows = [{"name": name, "path": file, "default": name == default} for name, file in files.items()]
        print(json.dumps(rows, default=str))
        return 0
    for name, file in files.items():
        print(_line(name, file, name == default))
    return 0


def _pull(args: argparse.Namespace) -> int:
    name = args.name or os.environ.get("SUREHAND_MODEL")
    if name:
        check_name(name)
    print(fetch(name or None))
    return 0


def _remove(args: argparse.Namespace) -> int:
    present = [folder for folder in folders(args.name) if folder in home().glob("models/*/")]
    if not present:
        raise UsageError(f"{args.name} is not downloaded. `surehand models` lists what is.")
    for folder in present:
        with explain_disk_errors(folder):
            shutil.rmtree(folder)
    if default_name() == args.name:
        (home() / "default-model").unlink()
    print(f"Removed {args.name}.")
    return 0
