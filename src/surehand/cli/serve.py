"""`surehand serve` and `surehand worker`."""

import argparse
import asyncio
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import server
from ..core.model import Model
from ..server.choices import Choice, model_name
from ..server.limits import Limits
from ..server.offer import Offer
from ..store import Store
from ..store.tokens import Tokens
from ..support.errors import UsageError
from ..support.extras import require
from ..support.hosts import is_loopback
from .options import add_agent_flags, agent_options, flags, make_agent, make_model, tool_sources
from .runs import add_store_flag, open_store
from .tokens import NO_TOKEN_LEFT
from .trace import say


def register(commands: Any) -> None:
    serve = commands.add_parser("serve", help="serve the web chat, the API, the gateway and the tool hub")
    worker = commands.add_parser("worker", help="carry out the runs of servers that share its Postgres and Temporal")
    for parser, command in ((serve, _serve), (worker, _work)):
        add_agent_flags(parser)
        add_store_flag(parser)
        add = parser.add_argument
        add("--slots", type=int, default=4, metavar="N", help="conversations that share the model at once (default: 4)")
        add("--offer-models", action="append", default=[], metavar="[NAME=]MODEL,…", help="more models to choose from")
        add(
            "--offer-tools", action="append", default=[], metavar="NAME,FILE.py", help="tools that are off until chosen"
        )
        add("--offer-strategies", metavar="A,B", help="strategies to choose from (default: all but code)")
        add("--temporal", metavar="HOST:PORT", required=parser is worker, help="the engine that hands runs to workers")
        add("--task-queue", default="surehand", metavar="NAME", help="Temporal's queue (default: surehand)")
        parser.set_defaults(command=command)
    add = serve.add_argument
    add("--host", default="127.0.0.1", help="default: 127.0.0.1; any other than loopback needs a token")
    add("--port", type=int, default=9000, help="default: 9000; 0 takes a free one")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a DNS name of this server; needs a token")
    add("--queue", type=int, default=Limits.queue, metavar="N", help="requests under way at once (default: 256)")
    add("--max-upload", type=float, default=Limits.upload_bytes / 1e6, metavar="MB", help="default: 25")
    add("--max-body", type=float, default=Limits.body_bytes / 1e6, metavar="MB", help="default: 4")
    add("--grace", type=float, default=Limits.grace_seconds, metavar="SECONDS", help="for a run that nobody follows")
    add("--patience", type=float, default=30, metavar="SECONDS", help="for a silent worker (default: 30)")


def _offered_models(args: argparse.Namespace) -> Iterator[tuple[str, Model, str]]:
    """Each with its name, and the `--model` that makes it again."""
    names = set()
    for entry in tool_sources(args.offer_models):
        name, marked, source = entry.partition("=")
        if not marked or "/" in name:
            name = ""
            source = entry
        other = _with(args, model=source)
        model = make_model(other, slots=args.slots)
        name = name or model_name(model)
        if name in names:
            raise UsageError(f"Two models are named {name!r}. Name one with --offer-models NAME=MODEL.")
        names.add(name)
        yield name, model, flags(other)["model"]


def _offer(args: argparse.Namespace) -> Offer:
    """Its runs keep the flags that let `surehand resume` make their agent again."""
    own = flags(_with(args, tools=[*args.tools, *args.offer_tools]))
    agent = make_agent(args, make_model(args, slots=args.slots), store=None)
    offered = list(_offered_models(args))
    sources = {name: source for name, _, source in offered}
    options: dict[str, Any] = {
        "models": {name: model for name, model, _ in offered},
        "tools": [source for source in tool_sources(args.offer_tools) if source not in tool_sources(args.tools)],
    }
    if args.offer_strategies is not None:
        options["strategies"] = tool_sources([args.offer_strategies])
    offer = Offer(agent, **options)
    choices = offer.choices

    def flags_for(choice: Choice) -> dict[str, Any]:
        dropped = {source for name, source in choices.toolset.loaded_as.items() if name not in choice.tools}
        return own | {
            "model": sources.get(choice.model, own["model"]),
            "strategy": own["strategy"] if choice.strategy == choices.default.strategy else choice.strategy,
            "instructions": choice.instructions,
            "tools": [source for source in own["tools"] if source not in dropped],
        }

    choices.flags_for = flags_for
    return offer


def _store(args: argparse.Namespace) -> Store:
    args.store = args.store or agent_options(args).get("store")
    return open_store(args)


def _with(args: argparse.Namespace, **changes: Any) -> argparse.Namespace:
    agent_options(args)  # reads the agent's file, once for all copies
    return argparse.Namespace(**vars(args) | changes)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise UsageError(f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own
    return listener


def _interruptible(server: Any) -> Any:
    """Uvicorn would ignore a second Ctrl-C while the app waits for a write."""
    handle_exit = server.handle_exit

    def handle(number: int, frame: Any) -> None:
        if server.should_exit and number == signal.SIGINT:
            os._exit(130)
        handle_exit(number, frame)

    server.handle_exit = handle
    return server


def _serve(args: argparse.Namespace) -> int:
    uvicorn = require("uvicorn", "serve")
    create_app = server.create_app

    if not (0 < args.max_body < 1e6 and 0 < args.max_upload < 1e6):
        raise UsageError("--max-body and --max-upload take megabytes, above 0.")
    limits = Limits(int(args.max_body * 1e6), int(args.max_upload * 1e6), args.queue, args.grace)
    store = _store(args)
    public = bool(args.allow_host) or not is_loopback(args.host)
    has_tokens = Tokens(store).exist()
    locked = Tokens(store).is_locked()
    if public and not has_tokens:
        same = ", with the same --store" if args.store else ""
        raise UsageError(f"A server that others can reach needs a token. Run `surehand tokens create NAME`{same}.")
    workers = args.temporal and server.Workers(args.temporal, task_queue=args.task_queue, patience=args.patience)
    app = create_app(_offer(args), store=store, limits=limits, hosts=args.allow_host, workers=workers or None)
    config = uvicorn.Config(app, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=2)

    async def run(listener: socket.socket) -> None:
        if workers:
            await workers.dispatcher.connect()
        host, port = listener.getsockname()[:2]
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        say(f"Serving on {address} ({'with' if locked else 'without'} tokens). Ctrl-C stops.", "32")
        if locked and not has_tokens:
            say(NO_TOKEN_LEFT)
        await _interruptible(uvicorn.Server(config)).serve([listener])

    with _listen(args.host, args.port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(run(listener))
    return 0


def _work(args: argparse.Namespace) -> int:
    if args.slots < 1:
        raise UsageError("--slots takes a number above 0.")
    workers = server.Workers(args.temporal, task_queue=args.task_queue)
    store = _store(args)
    offer = _offer(args)

    async def run() -> None:
        await workers.dispatcher.connect()
        say(f"Taking runs from the queue {args.task_queue}. Ctrl-C stops.", "32")
        await workers.work(offer, store, runs=args.slots)

    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with suppress(KeyboardInterrupt):
        asyncio.run(run())
    return 0
