#!/usr/bin/env python3
"""The mock model, playing an agent that works through a task and meets the faults that it is dealt.

    model.py PLAN.json --log requests.jsonl --until-eof

PLAN.json is {"TASK": [{"kind": "stalled", "at": 0.4}, ...]}: the fault of each launch in turn, and
how far into the launch it comes. A brief names its task with `@task TASK`.

With {"@limit": {"after": 120, "seconds": 150}} in it, a subscription is spent after so many requests,
and for so long. An API key is not.

It is not told what Reprise will do about a fault. A conversation that it has not seen reads the
project first; one that it knows goes on where it was. Edits that were made stay made.
"""

from __future__ import annotations

import json
import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "mock"))

import mock_model
from mock_model import Json

READS = ["cat README.md", "ls", "git log --oneline -5", "git status --short", "git ls-files"]
EDITS = 5
RESET_SECONDS = 5
WRAP_UP = "Stop what you are doing and wrap up"
COMMIT = "git add -A && git commit -q --allow-empty -m Work"


def bash(command: str) -> Json:
    return {"tool": "Bash", "input": {"command": command, "description": "Run a command"}}


def refusal(status: int, kind: str) -> Json:
    return {"status": status, "error": {"type": kind, "message": "Try again later."}}


def usage_limit(resets_at: float) -> Json:
    values = {
        "status": "rejected",
        "reset": str(int(resets_at)),
        "representative-claim": "five_hour",
        "overage-status": "rejected",
    }
    headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in values.items()}
    return {**refusal(429, "rate_limit_error"), "headers": headers}


@dataclass
class Task:
    name: str
    faults: list[Json]
    edits: list[str]
    reads: list[str] = field(default_factory=list)
    closing: list[Json] = field(default_factory=list)
    session: str = ""
    prompts: int = 0
    launch: int = 0
    fault: str | None = None
    steps_to_fault: int = 0
    has_struck: bool = False
    has_wrapped_up: bool = False
    serial: int = 0

    def begin_launch(self, session: str) -> None:
        if session != self.session:
            self.reads, self.has_wrapped_up = list(READS), False
        self.session, self.launch = session, self.launch + 1
        if self.has_struck:
            self.faults.pop(0)
        self.has_struck, self.closing = False, []
        self.fault = self.faults[0]["kind"] if self.faults else None
        left = len(self.reads) + len(self.edits)
        if self.fault == "no_changes":
            self.steps_to_fault = len(self.reads)
        elif self.fault in ("gate_failed", "conflict"):
            self.steps_to_fault = left
        elif self.fault:
            self.steps_to_fault = int(self.faults[0]["at"] * (left + 1))

    def answer(self, session: str, prompts: int, is_told_to_wrap_up: bool) -> Json:
        self.serial += 1
        is_wrap_up = is_told_to_wrap_up and session == self.session and not self.has_wrapped_up
        if not is_wrap_up and (session, prompts) != (self.session, self.prompts):
            self.begin_launch(session)
        self.prompts = prompts
        if is_wrap_up:
            self.has_wrapped_up = True
            edit = self.edits.pop(0) if self.edits else self.another_edit()
            self.closing = [bash(f"{edit} && {COMMIT}"), {"text": "Commit: a part. Parked: the rest."}]
        if self.closing:
            return self.closing.pop(0) if len(self.closing) > 1 else self.closing[0]
        self.steps_to_fault -= 1
        if self.fault and self.steps_to_fault < 0:
            self.has_struck = True
            return self.trouble()
        if self.reads or self.edits:
            return bash((self.reads or self.edits).pop(0))
        return self.finish(COMMIT)

    def finish(self, command: str) -> Json:
        self.closing = [{"text": "Done."}]
        return bash(command)

    def another_edit(self) -> str:
        return f"seq -f 'fn step_{self.serial}_%g() {{}}' 8 >> {self.name}.rs"

    def trouble(self) -> Json:
        """Goes on for the rest of the launch."""
        shared = f"shared-{self.name}-{self.launch}.txt"
        match self.fault:
            case "turn_temporary":
                return refusal(529, "overloaded_error")
            case "rate_limited":
                return refusal(429, "rate_limit_error")
            case "usage_limit":
                return usage_limit(time.time() + RESET_SECONDS)
            case "lost":
                return bash("power-cut")
            case "stalled":
                return {"text": "Too late.", "delay": 3600}
            case "looping":
                return bash("cat LICENSE")
            case "turn_ceiling":
                return bash(self.another_edit())
            case "budget":
                return {**bash(self.another_edit()), "usage": {"output_tokens": 60_000}}
            case "no_changes":
                return {"text": "Done."}
            case "gate_failed":
                self.edits += ["cat broken", "rm broken"]
                return self.finish(f"echo {self.name} > broken && {COMMIT}")
            case "conflict":
                self.edits += ["git diff HEAD...reprise/night", "git rebase -X theirs reprise/night"]
                return self.finish(f"echo ours > {shared} && {COMMIT} && rival {shared}")
        raise ValueError(f"no such fault: {self.fault}")


class Director(mock_model.Director):
    def __init__(self, plan: Path, log: Path | None, dump: Path | None) -> None:
        super().__init__(plan, log, dump)
        hands = json.loads(plan.read_text())
        self.limit, self.served, self.resets_at = hands.pop("@limit", None), 0, 0.0
        self.tasks = {
            name: Task(name, faults, [f"seq -f 'fn part_{n}_%g() {{}}' 8 >> {name}.rs" for n in range(EDITS)])
            for name, faults in hands.items()
        }

    def is_spent(self, has_key: bool) -> bool:
        with self.lock:
            self.served += 1
            if self.limit and self.served == self.limit["after"]:
                self.resets_at = int(time.time() + self.limit["seconds"])
            return not has_key and time.time() < self.resets_at

    def play(self, body: Json, session: str) -> tuple[Json, Json]:
        prompts = mock_model.user_prompts(body) if body.get("tools") else []
        if not (named := re.search(r"@task (\w+)", "\n".join(prompts))):
            return {"text": "ok"}, {"task": None}
        task, is_told = self.tasks[named[1]], WRAP_UP in json.dumps(body["messages"])
        with self.lock:
            step = task.answer(session, len(prompts), is_told)
            fault = task.fault if task.has_struck else None
            return step, {"task": task.name, "launch": task.launch, "session": session, "fault": fault}


class Handler(mock_model.Handler):
    director: Director

    def answer(self, body: Json) -> None:
        if self.director.is_spent("x-api-key" in self.headers):
            return self.respond(usage_limit(self.director.resets_at), body)
        step, origin = self.director.play(body, self.headers.get("x-claude-code-session-id", ""))
        self.director.record(origin, body)
        self.respond(step, body)


if __name__ == "__main__":
    mock_model.Director = Director
    mock_model.serve(Handler, __doc__)
