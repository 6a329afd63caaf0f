"""`surehand doctor`."""

import argparse
import platform
from typing import Any

from .. import __version__
from ..support.errors import SurehandError


def register(commands: Any) -> None:
    parser = commands.add_parser("doctor", help="check this machine, the engine and the model")
    parser.add_argument("--model", "-m", help="check this model or server")
    parser.add_argument(
        "--build", action="store_true", help="compile llama.cpp for this machine, and use it from now on"
    )
    parser.set_defaults(command=_doctor)


def _doctor(args: argparse.Namespace) -> int:
    from . import diagnostics  # noqa: PLC0415 (loads psutil and the engine's bindings)

    if args.build:
        diagnostics.build_engine()
    print(f"surehand  {__version__} on Python {platform.python_version()}")
    failed = False
    for label, check in diagnostics.checks(args.model).items():
        try:
            finding = check().replace("\n", "\n" + " " * 10)
            print(f"{label:9} {finding}", flush=True)
        except SurehandError as error:
            print(f"{label:9} PROBLEM: {error}")
            failed = True
    return int(failed)
