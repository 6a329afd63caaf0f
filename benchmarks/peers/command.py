"""The options and the way out that each comparison with peers has."""

import argparse
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from surehand.models.embedded.llama import native_folder
from surehand.models.embedded.machine import default_threads
from surehand.support.errors import SurehandError


def make_parser(description: str, names: Sequence[str], timeout: float) -> argparse.ArgumentParser:
    def chosen(text: str) -> list[str]:
        wanted = [name for name in text.split(",") if name]
        if unknown := [name for name in wanted if name not in names]:
            raise argparse.ArgumentTypeError(f"there is no peer {unknown[0]!r}. Choose from {', '.join(names)}.")
        return wanted

    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--model", required=True, metavar="NAME_OR_GGUF")
    add("--out", required=True, type=Path, metavar="DIR", help="folder for results; a run resumes from it")
    add("--peers", type=chosen, default=",".join(names), help="default: %(default)s; '' only prints stored results")
    add("--sample", type=int, metavar="N", help="run only N cases, spread evenly")
    add("--server", type=Path, default=native_folder() / "llama-server", metavar="PATH")
    add("--template", type=Path, metavar="FILE", help="a chat template for the server, in place of the GGUF's")
    add("--timeout", type=float, default=timeout, metavar="SECONDS", help="for each case (default: %(default)s)")
    add("--threads", type=int, default=default_threads(), metavar="N")
    parser.set_defaults(gateway=False)
    return parser


def run_command(parser: argparse.ArgumentParser, compare: Callable[[argparse.Namespace], None]) -> None:
    args = parser.parse_args()
    if any(number is not None and not number > 0 for number in (args.sample, args.timeout, args.threads)):
        parser.error("--sample, --timeout and --threads take numbers above 0.")
    needs_server = set(args.peers) - {"surehand"} and not args.gateway
    if needs_server and not args.server.is_file():
        parser.error(f"there is no {args.server}. `benchmarks/speed.py` builds it; run that, or pass --server.")
    if args.template and not args.template.is_file():
        parser.error(f"there is no template at {args.template}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the server is stopped too
    try:
        compare(args)
    except SurehandError as error:
        raise SystemExit(str(error)) from error
    except KeyboardInterrupt:
        raise SystemExit("Stopped. Run the same command to resume.") from None
