"""`surehand runs`."""

import argparse
import json
import sys
import time
from dataclasses import asdict
from typing import Any

from ..agent.explanation import as_text, explain
from ..core.run import state_of
from ..core.run_state import RunState
from ..evals.transcript import transcript
from ..store import Store, Summary
from ..store.export import Export
from ..store.runs import default_store
from ..support.errors import StoreError, UsageError
from ..support.threads import wait
from .options import agent_of, own_stdout
from .trace import printable


def add_store_flag(parser: argparse.ArgumentParser, default: Any = None) -> None:
    about = "a SQLite file or a Postgres URL (default: $SUREHAND_STORE, or runs.db in the data folder)"
    parser.add_argument("--store", default=default, help=about)


def open_store(args: argparse.Namespace) -> Store:
    return Store(args.store or default_store())


def register(commands: Any) -> None:
    parser = commands.add_parser("runs", help="list, show, export, mark or delete stored runs")
    parser.set_defaults(command=_list, limit=20, status=None, json=False)
    add_store_flag(parser)
    actions = parser.add_subparsers(metavar="ACTION")

    def action(name: str, command: Any, about: str) -> argparse.ArgumentParser:
        own = actions.add_parser(name, help=about, argument_default=argparse.SUPPRESS)
        add_store_flag(own, argparse.SUPPRESS)
        own.set_defaults(command=command)
        return own

    listing, show = action("list", _list, "the newest runs"), action("show", _show, "what happened in a run")
    for own in (parser, listing):
        own.add_argument("--limit", type=int, help="how many (default: 20)")
        own.add_argument("--status", help="only these, such as paused")
    for own in (parser, listing, show):
        own.add_argument("--json", action="store_true", help="print JSON")
    show.add_argument("id")
    show.add_argument("--verbose", "-v", action="store_true", default=False, help="with its prompts and checks")
    action("case", _case, "print a run as a case for `surehand eval`").add_argument("id")
    export = action("export", _export, "print runs as JSON lines")
    export.add_argument("ids", nargs="*", default=[], metavar="ID", help="default: all")
    export.add_argument("--format", choices=["events", "openai"], default="events", help="whole logs, or chat messages")
    mark = action("mark", _mark, "say whether `surehand tune` should learn from a run")
    mark.add_argument("id")
    mark.add_argument("mark", choices=["good", "bad", "none"])
    delete = action("delete", _delete, "erase runs, with the uploads and media that only they use")
    delete.add_argument("ids", nargs="+", metavar="ID")
    about = "erase whole conversations; an ID is a conversation's, or that of any of its runs"
    delete.add_argument("--conversation", action="store_true", default=False, help=about)


def _check(run: Summary) -> None:
    if run.status == "damaged":
        raise StoreError(f"Run {run.id} is damaged. Restore the store from a copy, or delete the run.")


def _report(problem: object) -> None:
    print(f"surehand: {printable(str(problem))}", file=sys.stderr)


def _list(args: argparse.Namespace) -> int:
    runs = open_store(args).runs(limit=max(0, args.limit), **({"status": args.status} if args.status else {}))
    if args.json:
        print(json.dumps(list(map(asdict, runs))))
    code = 0
    for run in runs:
        if not args.json:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.created))
            print(f"{run.id}  {when}  {run.status:9}  {printable(' '.join(run.question.split()))[:70]}")
        try:
            _check(run)
        except StoreError as error:
            _report(error)
            code = 1
    return code


def _show(args: argparse.Namespace) -> int:
    store = open_store(args)
    run, status = store.load(args.id), store.summary(args.id).status
    if args.json:
        print(json.dumps(run.to_dict() | {"status": status, "events": store.events(args.id)}))
    elif args.verbose:
        _explain(state_of(run))
    else:
        print(printable("\n".join([*transcript(run.events), f"{status}: {run.reason}"])))
    return 0


def _explain(run: RunState) -> None:
    with own_stdout() as out:
        agent = agent_of(run, store=None).config if "flags" in run.setup else None
        print(printable(as_text(wait(explain(agent, run)))), file=out)
    if agent is None:
        _report(f"A program began this run, so only it can rebuild the prompts. Call agent.explain({run.id!r}) there.")


def _case(args: argparse.Namespace) -> int:
    from ..evals.recording import case_of  # noqa: PLC0415 (pydantic is slow to import)

    print(json.dumps(case_of(open_store(args).log.load(args.id))))
    return 0


def _export(args: argparse.Namespace) -> int:
    store = open_store(args)
    runs = list(map(store.summary, args.ids)) or store.runs(limit=2**62)[::-1]
    export, code = Export(store, runs), 0
    for run in runs:
        try:
            _check(run)
            if args.format == "openai":
                print(json.dumps({"messages": export.run(run).to_openai()}))
            else:
                print(json.dumps(asdict(run) | {"events": export.events(run)}))
        except (StoreError, UsageError) as error:
            _report(f"Run {run.id} is left out. {error}")
            code = 1
    return code


def _mark(args: argparse.Namespace) -> int:
    open_store(args).mark(args.id, "" if args.mark == "none" else args.mark)
    return 0


def _conversation(store: Store, id: str) -> str:
    try:
        return store.summary(id).conversation
    except UsageError:  # a conversation keeps the id of its first run, which may be gone
        return id


def _delete(args: argparse.Namespace) -> int:
    store = open_store(args)
    if args.conversation:
        store.deletion.erase(conversations=[_conversation(store, id) for id in args.ids])
    else:
        store.deletion.erase(runs=args.ids)
    return 0
