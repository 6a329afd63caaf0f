"""`surehand models`."""

import argparse
import json
import os
import shutil
from pathlib import Path
from typing import Any

from ..models.weights.library import check_name, default_name, fetch, folders, installed
from ..models.weights.presets import DEFAULTS, PRESETS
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


def _list(args: argparse.Namespace) -> int:
    default = os.environ.get("SUREHAND_MODEL") or default_name() or DEFAULTS[0]
    found = {name: installed(name) for name in PRESETS}
    others = (file for file in sorted(home().glob("models/*/*.gguf")) if file not in found.values())
    found |= {file.parent.name.replace("--", "/", 1).replace("--", ":", 1): file for file in others}
    if args.json:
        print(json.dumps([{"name": n, "path": f and str(f), "default": n == default} for n, f in found.items()]))
        return 0
    for name, file in found.items():
        state = "downloaded" if file else "not downloaded"
        about = PRESETS[name].about if name in PRESETS else f"{file.stat().st_size / 1e9:.1f} GB" if file else ""
        print(f"{name:14} {state:15} {about}{' (default)' if name == default else ''}")
    return 0


def _file(args: argparse.Namespace) -> Path:
    if name := args.name or os.environ.get("SUREHAND_MODEL") or None:
        check_name(name)
    return fetch(name)


def _pull(args: argparse.Namespace) -> int:
    print(_file(args))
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
