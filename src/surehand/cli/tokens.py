"""`surehand tokens`."""

import argparse
import json
import time
from typing import Any

from ..store.tokens import RATE, Tokens
from ..support.errors import UsageError
from .options import tool_sources
from .runs import add_store_flag, open_store
from .trace import say

NO_TOKEN_LEFT = "The server is locked, and has no token. Run `surehand tokens create NAME` or `surehand tokens unlock`."


def register(commands: Any) -> None:
    tokens = commands.add_parser("tokens", help="list, create or revoke a server's tokens, or unlock it")
    tokens.add_argument("action", nargs="?", default="list", choices=["list", "create", "revoke", "unlock"])
    tokens.add_argument("name", nargs="?", help="whose token it is")
    tokens.add_argument("--tools", "-t", action="append", metavar="A,B", help="the tools it may use (default: all)")
    tokens.add_argument("--rate", type=int, default=RATE, help=f"requests a minute (default: {RATE})")
    tokens.add_argument("--json", action="store_true", help="print the list as JSON")
    add_store_flag(tokens)
    tokens.set_defaults(command=_tokens)


def _tokens(args: argparse.Namespace) -> int:
    takes_name = args.action in ("create", "revoke")
    if takes_name != (args.name is not None):
        raise UsageError("Write `surehand tokens`, alone or with `create NAME`, `revoke NAME` or `unlock`.")
    tokens = Tokens(open_store(args))
    if args.action == "create":
        tools = None if args.tools is None else tool_sources(args.tools)
        if file := next((name for name in tools or () if name.endswith(".py")), None):
            raise UsageError(f"A token takes names of tools, not files. `surehand tools --tools {file}` lists them.")
        print(tokens.create(args.name, tools=tools, rate=args.rate))
        say("Copy the token now: only its hash is kept. The server now asks every client for a token.")
    elif args.action == "revoke":
        tokens.revoke(args.name)
        print(f"Revoked {args.name}.")
        if not tokens.exist():
            say(NO_TOKEN_LEFT)
    elif args.action == "unlock":
        tokens.unlock()
        print("Unlocked. Programs on this machine may now use the server without a token.")
    elif args.json:
        print(json.dumps([vars(token) for token in tokens.all()], default=sorted))
    else:
        for token in tokens.all():
            day = time.strftime("%Y-%m-%d", time.localtime(token.created))
            names = "all tools" if token.tools is None else ", ".join(sorted(token.tools)) or "no tools"
            print(f"{token.name:20} {day}  {token.rate:5} a minute  {names}")
    return 0
