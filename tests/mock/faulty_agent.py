#!/usr/bin/env python3
"""An ACP agent that breaks the protocol in the way that its one argument names.

noisy: writes a banner, calls an unknown method, runs a command unasked, and finishes.
dies: writes a file, and exits in the middle of a line. In a later launch it finishes.
mute: writes a file, and never answers the prompt.
deaf: answers nothing at all.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def send(message: Json) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind: str, fields: Json) -> None:
    send({"method": "session/update", "params": {"sessionId": "s", "update": {"sessionUpdate": kind, **fields}}})


def say(text: str) -> None:
    update("agent_message_chunk", {"content": {"type": "text", "text": text}})


def work(fault: str, request: Json) -> None:
    is_first = not Path("work.txt").exists()
    Path("work.txt").write_text("work\n")
    update("tool_call", {"toolCallId": "1", "title": "touch work.txt", "kind": "execute", "status": "completed"})
    if fault == "dies" and is_first:
        sys.stdout.write('{"jsonrpc": "2.0", "method": "session/upd')
        sys.exit("Out of luck.")
    if fault == "noisy":
        sys.stdout.buffer.write(b"\x1b[1mUpdate available\x1b[0m \xff\n[1, 2]\n")
        update("from_the_future", {})
        send({"id": "q", "method": "editor/open", "params": {}})
        say(f"It said {json.loads(input())['error']['code']}. ")
    if fault != "mute":
        say("Done.")
        send({"id": request["id"], "result": {"stopReason": "end_turn"}})


def main(fault: str) -> None:
    results = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s"}}
    for request in map(json.loads, sys.stdin):
        if request["method"] == "session/prompt":
            work(fault, request)
        elif "id" in request and fault != "deaf":
            send({"id": request["id"], "result": results[request["method"]]})


if __name__ == "__main__":
    main(sys.argv[1])
