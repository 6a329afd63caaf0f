"""A small MCP server with faults to order. It speaks the protocol by hand, so that it starts at once."""

import json
import os
import signal
import subprocess
import sys
import time

TEXT = {"type": "object", "properties": {"text": {"type": "string", "pattern": "^\\p{L}*"}}}
TOOLS = {
    "notes.find": {"readOnlyHint": True},
    "notes-find": {"idempotentHint": True},
    "notes_find": {"destructiveHint": True},
    **{name: {} for name in ("pids", "die", "hang", "empty", "picture", "refuse", "data", "environment")},
}


def call(name, arguments):
    if name == "die":
        os._exit(1)
    if name == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    if name == "picture":
        parts = [{"type": "image", "data": "R0lGODlh", "mimeType": "image/gif"}, {"type": "text", "text": "Here."}]
        return {"content": [*parts, {"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"}]}
    if name == "data":
        return {"content": [{"type": "text", "text": '{"seats": 2}'}], "structuredContent": {"seats": 2}}
    text = f"{name} {arguments.get('text')}"
    if name == "pids":  # the helper inherits our pipes, as a server's children do
        helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        text = f"{os.getppid()} {os.getpid()} {helper.pid}"
    if name == "environment":
        text = " ".join(os.environ.get(key, "unset") for key in ("NOTES_TOKEN", "NOTES_FOLDER", "OTHER_KEY"))
    return {"content": [] if name == "empty" else [{"type": "text", "text": text}], "isError": name == "refuse"}


def reply(request):
    method, params = request["method"], request.get("params") or {}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        tools = [{"name": name, "inputSchema": TEXT, "annotations": hints} for name, hints in TOOLS.items()]
        return {"result": {"tools": tools[3:]} if params.get("cursor") else {"tools": tools[:3], "nextCursor": "2"}}
    if method == "tools/call":
        return {"result": call(params["name"], params.get("arguments") or {})}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin.buffer):
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply(request)}), flush=True)
