"""`surehand facts`."""

import argparse
from typing import Any

from ..support.errors import UsageError
from .runs import add_store_flag, open_store
from .trace import printable


def register(commands: Any) -> None:
    facts = commands.add_parser("facts", help="list or delete what the memory tool has kept")
    facts.add_argument("--user", help="a run's user, or a token's name (default: runs without a user)")
    facts.add_argument("--delete", metavar="TOPIC", help="forget this topic")
    add_store_flag(facts)
    facts.set_defaults(command=_facts)


def _facts(args: argparse.Namespace) -> int:
    facts = open_store(args).facts
    if args.delete is None:
        for fact in facts.all(args.user):
            print(printable(f"{fact.topic}: {fact.text}"))
    elif not facts.delete(args.delete, args.user):
        raise UsageError(f"Nothing is remembered under {args.delete!r}. `surehand facts` lists what there is.")
    return 0
