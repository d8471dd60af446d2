"""A second agent, which passes all twelve stages with only what their texts say.

It shares nothing with the chapters: another language, another design, a log of another format.
"""

import argparse
import http.client
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Message = dict[str, Any]

# Each tool's description, and its required arguments, which are all strings.
TOOLS: dict[str, tuple[str, list[str]]] = {
    "bash": ("Runs a shell command.", ["command"]),
    "read": ("Reads a file.", ["path"]),
    "write": ("Creates or replaces a file.", ["path", "content"]),
    "edit": ("Replaces the one match of old_text.", ["path", "old_text", "new_text"]),
    "spawn_agent": ("Gives a task to an `explorer` or an `editor`.", ["role", "task"]),
}
ROLES = {"explorer": ["read"], "editor": ["read", "write", "edit", "bash"]}
STOPPED_SHORT = 3
TIMEOUT_S = 120
HALF_RESULT_BYTES = 15_000
TRIES = 5


class ToolError(Exception):
    """A failure that the model is told about."""


class Transient(Exception):
    """A failure of a request that may not happen a second time."""

    def __init__(self, why: str, retry_after: str = "") -> None:
        super().__init__(why)
        self.wait = int(retry_after) if retry_after.isdecimal() else None


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def result(call: Message, text: str) -> Message:
    return {"role": "tool", "tool_call_id": call["id"], "content": text}


def tokens(value: object) -> int:
    return len(json.dumps(value)) // 4


def describe(name: str) -> Message:
    description, arguments = TOOLS[name]
    properties = {argument: {"type": "string"} for argument in arguments}
    if name == "bash":
        properties["timeout_s"] = {"type": "integer", "description": "Seconds; default 120"}
    schema = {"type": "object", "properties": properties, "required": arguments}
    return {"name": name, "description": description, "parameters": schema}


def setting(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"error: {name} is not set")


def call_model(body: Message) -> Message:
    for tries in range(1, TRIES + 1):
        try:
            return post(body)
        except Transient as error:
            print(f"error: {error}", file=sys.stderr)
            if tries < TRIES:
                time.sleep(0.25 * 2**tries if error.wait is None else error.wait)
    sys.exit(f"error: no reply in {TRIES} tries")


def post(body: Message) -> Message:
    url = setting("LLM_BASE_URL").rstrip("/") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("LLM_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    data = json.dumps({"model": setting("LLM_MODEL"), "stream": True, **body}).encode()
    request = urllib.request.Request(url, data, headers)
    try:
        with urllib.request.urlopen(request, timeout=600) as response:
            return read_stream(response)
    except urllib.error.HTTPError as error:
        why = f"{url} answered {error.code}: {error.read().decode(errors='replace')}"
        if error.code == 429 or error.code >= 500:
            raise Transient(why, error.headers.get("Retry-After", "")) from error
        sys.exit(f"error: {why}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Transient(f"no reply from {url}: {error}") from error


def read_stream(lines: Iterable[bytes]) -> Message:
    text, is_whole = "", False
    calls: dict[int, Message] = {}
    for line in lines:
        if not line.startswith(b"data:"):
            continue
        data = line.decode().removeprefix("data:").strip()
        if data == "[DONE]":
            break
        event = json.loads(data)
        if "error" in event:
            raise Transient(f"the stream failed: {event['error']}")
        for choice in event["choices"]:
            piece = choice["delta"].get("content") or ""
            print(piece, end="", flush=True)
            text += piece
            for part in choice["delta"].get("tool_calls") or []:
                add_to_call(calls, part)
            if choice.get("finish_reason"):
                is_whole = True
    if text:
        print()
    if not is_whole:
        raise Transient("the stream ended early")
    reply: Message = {"role": "assistant", "content": text}
    if calls:
        reply["tool_calls"] = list(calls.values())
    return reply


def add_to_call(calls: dict[int, Message], part: Message) -> None:
    index = part["index"]
    if index not in calls:
        function = {"name": part["function"]["name"], "arguments": ""}
        calls[index] = {"id": part["id"], "type": "function", "function": function}
    calls[index]["function"]["arguments"] += part["function"].get("arguments") or ""


@dataclass
class Excerpt:
    """The start and the end of a text, however much is added to it."""

    kept: bytearray = field(default_factory=bytearray)
    size: int = 0

    def add(self, more: bytes) -> None:
        self.size += len(more)
        self.kept += more
        del self.kept[HALF_RESULT_BYTES:-HALF_RESULT_BYTES]

    def text(self) -> str:
        left_out = self.size - len(self.kept)
        note = f"\n[{left_out} bytes left out]\n" if left_out else ""
        start, end = self.kept[:HALF_RESULT_BYTES], self.kept[HALF_RESULT_BYTES:]
        return (start + note.encode() + end).decode(errors="replace")


def bounded(text: str) -> str:
    excerpt = Excerpt()
    excerpt.add(text.encode(errors="replace"))
    return excerpt.text()


def shell(command: str, timeout_s: float = TIMEOUT_S) -> tuple[int | None, str]:
    """Returns the exit status, or None if the time ran out, and a text for the model."""
    output, writer = os.pipe()
    process = subprocess.Popen(
        ["bash", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=writer,
        stderr=writer,
        start_new_session=True,
    )
    os.close(writer)
    printed = Excerpt()
    reader = threading.Thread(target=drain, args=(output, printed), daemon=True)
    reader.start()
    try:
        status = process.wait(timeout_s)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    # With a limit, since a process that has left the group may hold the pipe for ever.
    reader.join(2)
    ending = "timed out" if status is None else f"exit code {status}"
    return status, f"{printed.text()}[{ending}]"


def drain(pipe: int, printed: Excerpt) -> None:
    while more := os.read(pipe, 1 << 16):
        printed.add(more)
    os.close(pipe)


def use_bash(arguments: Message) -> str:
    timeout_s = arguments.get("timeout_s", TIMEOUT_S)
    if not isinstance(timeout_s, int) or timeout_s < 1:
        raise ToolError("timeout_s must be a whole number above 0")
    return shell(arguments["command"], timeout_s)[1]


def inside_workspace(name: str) -> Path:
    path = Path(name).resolve()
    if not path.is_relative_to(Path.cwd()):
        raise ToolError(f"{name} is outside the workspace")
    return path


def use_file(tool: str, arguments: dict[str, str]) -> str:
    path = inside_workspace(arguments["path"])
    if tool == "write":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(arguments["content"].encode())
        return "Written."
    text = path.read_bytes().decode()
    if tool == "read":
        return text
    matches = text.count(arguments["old_text"])
    if matches != 1:
        raise ToolError(f"old_text must occur once, and occurs {matches} times")
    path.write_bytes(text.replace(arguments["old_text"], arguments["new_text"]).encode())
    return "Edited."


def covers(rule: str, command: str) -> bool:
    if not rule.startswith("bash:") or any(mark in command for mark in ";&|<>$`()\n"):
        return False
    prefix = rule.removeprefix("bash:").split()
    return bool(prefix) and command.split()[: len(prefix)] == prefix


class Server:
    """An MCP server, which gets and gives one message a line."""

    def __init__(self, name: str, entry: Message) -> None:
        self.prefix = f"mcp__{name}"
        self.last_id = 0
        self.process = subprocess.Popen(
            [entry["command"], *entry.get("args", [])],
            env={**os.environ, **entry.get("env", {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
        self.request("initialize", {**hello, "clientInfo": {"name": "agent", "version": "1"}})
        self.send({"method": "notifications/initialized"})

    def send(self, message: Message) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Message) -> Message:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        for line in self.process.stdout:
            message = json.loads(line)
            if "method" in message:
                if message["method"] == "ping":
                    self.send({"id": message["id"], "result": {}})
            elif message["id"] == self.last_id:
                if "error" in message:
                    raise ToolError(message["error"]["message"])
                return dict(message["result"])
        raise ToolError("the server has ended")

    def list_tools(self) -> list[Message]:
        page = self.request("tools/list", {})
        tools: list[Message] = page["tools"]
        while page.get("nextCursor"):
            page = self.request("tools/list", {"cursor": page["nextCursor"]})
            tools += page["tools"]
        return tools


@dataclass
class ServerTool:
    server: Server
    listed: Message

    def describe(self, name: str) -> Message:
        description = self.listed.get("description", "")
        return {"name": name, "description": description, "parameters": self.listed["inputSchema"]}

    def use(self, arguments: Message) -> str:
        params = {"name": self.listed["name"], "arguments": arguments}
        answer = self.server.request("tools/call", params)
        text = "\n".join(block["text"] for block in answer["content"] if block["type"] == "text")
        if answer.get("isError"):
            raise ToolError(text)
        return text


def start_servers() -> dict[str, ServerTool]:
    """Returns their tools, by the names that the model knows."""
    file = Path(".mcp.json")
    if not file.is_file():
        return {}
    tools = {}
    for name, entry in json.loads(file.read_bytes())["mcpServers"].items():
        try:
            server = Server(name, entry)
            for listed in server.list_tools():
                whole_name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server.prefix}__{listed['name']}")
                tools[whole_name[:64]] = ServerTool(server, listed)
        except (ToolError, OSError, ValueError, LookupError) as error:
            print(f"warning: going on without the server {name}: {error}", file=sys.stderr)
    return tools


def system_prompt() -> Message:
    text = "You are a coding agent. Use your tools to do the task."
    instructions = Path("AGENTS.md")
    if instructions.is_file():
        text += "\n\n" + instructions.read_text(encoding="utf-8", errors="replace")
    return {"role": "system", "content": text}


@dataclass
class Agent:
    options: argparse.Namespace
    tools: list[str]
    log: Path | None = None
    server_tools: dict[str, ServerTool] = field(default_factory=dict)
    system: Message = field(default_factory=system_prompt)
    history: list[Message] = field(default_factory=list)

    def record(self, entry: Message) -> None:
        if self.log:
            with self.log.open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
        self.apply(entry)

    def apply(self, entry: Message) -> None:
        """An entry of the log is a message, or a compaction."""
        if "cut" in entry:
            self.history[: entry["cut"]] = entry["instead"]
        else:
            self.history.append(entry)

    def resume(self, log: Path) -> None:
        for line in log.read_text(encoding="utf-8").splitlines():
            self.apply(json.loads(line))
        unanswered = {}
        for message in self.history:
            unanswered.update({call["id"]: call for call in message.get("tool_calls") or []})
            unanswered.pop(message.get("tool_call_id"), None)
        for call in unanswered.values():
            self.record(result(call, "Error: the program stopped, so the outcome is unknown."))

    def body(self) -> Message:
        functions = [describe(name) for name in self.tools]
        functions += [tool.describe(name) for name, tool in self.server_tools.items()]
        tools = [{"type": "function", "function": function} for function in functions]
        return {"tools": tools, "messages": [self.system, *self.history]}

    def turn(self, task: str) -> str | None:
        """Returns the model's answer, or None if the steps ran out."""
        self.record(user(task))
        for _ in range(self.options.max_steps):
            if tokens(self.body()) > self.options.context_window * 3 // 4:
                self.compact(task)
            reply = call_model(self.body())
            self.record(reply)
            if not reply.get("tool_calls"):
                return reply.get("content") or ""
            for call in reply["tool_calls"]:
                self.record(result(call, self.answer(call["function"])))
        return None

    def compact(self, task: str) -> None:
        steps = [at for at, message in enumerate(self.history) if message["role"] == "assistant"]
        if len(steps) < 2:
            return
        cut = steps[-1]
        asking = user(f"Summarise this conversation:\n{json.dumps(self.history[:cut])}")
        summary = call_model({"messages": [asking]})["content"]
        self.record({"cut": cut, "instead": [user(task), user(f"The work so far: {summary}")]})

    def answer(self, function: Message) -> str:
        try:
            return self.use(function["name"], json.loads(function["arguments"]))
        except (ToolError, OSError, ValueError) as error:
            return bounded(f"Error: {error}")

    def use(self, tool: str, arguments: object) -> str:
        if tool not in self.tools and tool not in self.server_tools:
            raise ToolError(f"there is no tool {tool}")
        if not isinstance(arguments, dict):
            raise ToolError("the arguments must be an object")
        for name in TOOLS[tool][1] if tool in TOOLS else []:
            if not isinstance(arguments.get(name), str):
                raise ToolError(f"{tool} needs the string {name}")
        if not self.is_allowed(tool, arguments):
            raise ToolError("this call was denied")
        if tool == "bash":
            return use_bash(arguments)
        if tool == "spawn_agent":
            return bounded(self.spawn(arguments["role"], arguments["task"]))
        if tool in self.server_tools:
            return bounded(self.server_tools[tool].use(arguments))
        return bounded(use_file(tool, arguments))

    def is_allowed(self, tool: str, arguments: Message) -> bool:
        rules: list[str] = self.options.allow
        if self.options.yolo or tool in ["read", "spawn_agent", *rules]:
            return True
        if tool in self.server_tools:
            return self.server_tools[tool].server.prefix in rules
        return tool == "bash" and any(covers(rule, arguments["command"]) for rule in rules)

    def spawn(self, role: str, task: str) -> str:
        if role not in ROLES:
            raise ToolError(f"the roles are {', '.join(ROLES)}")
        child = Agent(self.options, ROLES[role])
        return child.turn(task) or "Error: the subagent gave no answer."


def run_turn(agent: Agent, task: str) -> int:
    if agent.turn(task) is None:
        print("(out of steps)")
        return STOPPED_SHORT
    return 0


def pursue(agent: Agent, goal: str, check: str, rounds: int) -> int:
    task = goal
    for _ in range(rounds):
        run_turn(agent, task)
        status, printed = shell(check, timeout_s=30 * 60)
        if status == 0:
            return 0
        task = f"{goal}\n\nThe check still fails:\n{printed}"
    return STOPPED_SHORT


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("task", nargs="?")
    parser.add_argument("--max-steps", type=int, default=50)
    parser.add_argument("--yolo", action="store_true")
    parser.add_argument("--allow", action="append", default=[])
    parser.add_argument("--transcript", type=Path)
    parser.add_argument("--resume", type=Path)
    parser.add_argument("--context-window", type=int, default=128_000)
    parser.add_argument("--goal")
    parser.add_argument("--check")
    parser.add_argument("--max-rounds", type=int, default=5)
    parser.add_argument("--trust", action="store_true")
    options = parser.parse_args()
    if bool(options.goal) != bool(options.check):
        parser.error("--goal and --check go together")
    if options.transcript and options.transcript.exists():
        parser.error(f"{options.transcript} exists; use --resume to go on from it")
    if options.resume and not options.resume.is_file():
        parser.error(f"there is no log at {options.resume}")
    return options


def main() -> int:
    options = parse_options()
    agent = Agent(options, list(TOOLS), options.resume or options.transcript)
    if options.trust:
        agent.server_tools = start_servers()
    if options.resume:
        agent.resume(options.resume)
    if options.goal:
        return pursue(agent, options.goal, options.check, options.max_rounds)
    if options.task:
        return run_turn(agent, options.task)
    for line in sys.stdin:
        if line.strip():
            run_turn(agent, line.strip())
    return 0


if __name__ == "__main__":
    sys.exit(main())
