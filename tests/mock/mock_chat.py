#!/usr/bin/env python3
"""The same scripted mock for the ACP agents: OpenAI's Chat Completions API, and Gemini's API.

Command line, directives, scripts and log are those of mock_model.py, which it imports.
Steps support text, thinking, tool + input, status + error, headers, delay, times and until.
A script names its tools as for Claude Code (Bash, Write, StructuredOutput), and the mock
calls the tool that the CLI has offered for that. Neither API names a session, so the first
prompt stands for it.
"""

from __future__ import annotations

import hashlib
import json
import re
import time
import uuid

from mock_model import Handler, Json, history, serve, user_prompts

CLI_ADDITIONS = re.compile(r"<(session_context|current_datetime|reminder|system_\w+)>.*?</\1>", re.DOTALL)

# For each of Claude Code's tools: another CLI's name for it, and its names for the arguments.
TOOLS: dict[str, dict[str, dict[str, str]]] = {
    "Bash": {"bash": {}, "run_shell_command": {}},
    "Write": {
        "write": {"file_path": "filePath"},
        "create": {"file_path": "path", "content": "file_text"},
        "write_file": {},
    },
}


def text_block(text: str) -> Json:
    return {"type": "text", "text": CLI_ADDITIONS.sub("", text)}


def chat_messages(body: Json) -> list[Json]:
    messages = []
    for message in body["messages"]:
        content = message.get("content") or ""
        texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
        calls = [call["function"] for call in message.get("tool_calls") or []]
        blocks = [text_block(text) for text in texts if text]
        blocks += [{"type": "call", "text": call["arguments"]} for call in calls]
        if message["role"] != "system":
            messages.append({"role": message["role"], "content": blocks})
    return messages


def gemini_messages(body: Json) -> list[Json]:
    def block(part: Json) -> Json:
        return text_block(part["text"]) if "text" in part else {"type": "call", "text": json.dumps(part)}

    return [{"role": it["role"], "content": list(map(block, it["parts"]))} for it in body["contents"]]


def as_offered(step: Json, tools: list[str]) -> Json:
    if step.get("tool") == "StructuredOutput":  # an ACP agent gives its answer as a message
        return {"text": f"My answer:\n\n```json\n{json.dumps(step['input'])}\n```"}
    for name, renamed in TOOLS.get(step.get("tool", ""), {}).items():
        if name in tools:
            return {**step, "tool": name, "input": {renamed.get(k, k): v for k, v in step["input"].items()}}
    return step


def words(step: Json) -> list[str]:
    """The text in pieces, as a model streams it."""
    return re.findall(r"\S+\s*|\s+", step.get("text", ""))


def chat_chunks(step: Json) -> list[Json]:
    deltas: list[Json] = [{"role": "assistant"}]
    if "thinking" in step:
        deltas.append({"reasoning_content": step["thinking"]})
    deltas += [{"content": word} for word in words(step)]
    if "tool" in step:
        call = {"name": step["tool"], "arguments": json.dumps(step.get("input", {}))}
        identity = {"index": 0, "id": f"call_{uuid.uuid4().hex[:16]}", "type": "function"}
        deltas.append({"tool_calls": [{**identity, "function": call}]})
    choices = [{"delta": delta, "finish_reason": None} for delta in deltas]
    reason = step.get("stop_reason", "tool_calls" if "tool" in step else "stop")
    choices.append({"delta": {}, "finish_reason": reason})
    common = {"id": f"chat_{uuid.uuid4().hex[:16]}", "object": "chat.completion.chunk", "model": "mock"}
    chunks = [{**common, "created": 1, "choices": [{"index": 0, **choice}]} for choice in choices]
    chunks[-1]["usage"] = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return chunks


def gemini_chunks(step: Json) -> list[Json]:
    parts: list[Json] = [{"text": step["thinking"], "thought": True}] if "thinking" in step else []
    parts += [{"text": word} for word in words(step)]
    if "tool" in step:
        parts.append({"functionCall": {"name": step["tool"], "args": step.get("input", {})}})
    chunks = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    chunks[-1]["candidates"][0]["finishReason"] = "STOP"
    chunks[-1]["usageMetadata"] = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    return chunks


class ChatHandler(Handler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))))
        if self.path.endswith("/chat/completions"):
            tools = [tool["function"]["name"] for tool in body.get("tools") or [] if "function" in tool]
            if step := self.take_step(body, chat_messages(body), tools, body["model"]):
                self.send_chunks([*map(json.dumps, chat_chunks(step)), "[DONE]"])
        elif model := re.search(r"/models/(.+):(stream)?[gG]enerateContent", self.path):
            groups = [group.get("functionDeclarations", []) for group in body.get("tools", [])]
            tools = [tool["name"] for group in groups for tool in group]
            step = self.take_step(body, gemini_messages(body), tools, model[1])
            if step and model[2]:
                self.send_chunks(list(map(json.dumps, gemini_chunks(step))))
            elif step:
                self.send_json(200, gemini_chunks(step)[-1])
        else:
            self.do_GET()

    def take_step(self, body: Json, messages: list[Json], tools: list[str], model: str) -> Json | None:
        """Returns the step to stream, or sends its error."""
        past = history({"messages": messages})
        prompts = user_prompts({"messages": messages}) if tools else []
        session = hashlib.sha256("".join(prompts[:1]).encode()).hexdigest()[:16]
        step, origin = self.director.next_step(prompts, session, "\n".join(past))
        summary = {"session": session, "model": model, "tools": tools, "history": past}
        key = self.headers.get("x-goog-api-key") or self.headers.get("authorization", "")
        self.director.record({**origin, **summary, "credential": [key.removeprefix("Bearer ")]}, body)
        time.sleep(step.get("delay", 0))
        if "status" not in step:
            return as_offered(step, tools)
        self.send_json(step["status"], {"error": {"code": step["status"], **step["error"]}}, step.get("headers"))
        return None

    def send_chunks(self, chunks: list[str]) -> None:
        data = "".join(f"data: {chunk}\n\n" for chunk in chunks).encode()
        self.start(200, {"content-type": "text/event-stream", "content-length": str(len(data))})
        self.wfile.write(data)


if __name__ == "__main__":
    serve(ChatHandler, __doc__)
