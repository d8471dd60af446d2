"""A second agent, which passes all nine stages with only what their texts say.

It shares nothing with the chapters: another language, whole replies, a log of another format.
"""

import argparse
import json
import os
import subprocess
import sys
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Message = dict[str, Any]

# Each tool's description, and its arguments, which are all required strings.
TOOLS: dict[str, tuple[str, list[str]]] = {
    "bash": ("Runs a shell command.", ["command"]),
    "read": ("Reads a file.", ["path"]),
    "write": ("Creates or replaces a file.", ["path", "content"]),
    "edit": ("Replaces the one match of old_text.", ["path", "old_text", "new_text"]),
    "spawn_agent": ("Gives a task to an `explorer` or an `editor`.", ["role", "task"]),
}
ROLES = {"explorer": ["read"], "editor": ["read", "write", "edit", "bash"]}
STOPPED_SHORT = 3


class ToolError(Exception):
    """A failure that the model is told about."""


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def result(call: Message, text: str) -> Message:
    return {"role": "tool", "tool_call_id": call["id"], "content": text}


def tokens(value: object) -> int:
    return len(json.dumps(value)) // 4


def describe(name: str) -> Message:
    description, arguments = TOOLS[name]
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": arguments}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def setting(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"error: {name} is not set")


def call_model(body: Message) -> Message:
    url = setting("LLM_BASE_URL").rstrip("/") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("LLM_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    data = json.dumps({"model": setting("LLM_MODEL"), **body}).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as response:
            reply: Message = json.load(response)["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        sys.exit(f"error: {url} answered {error.code}: {error.read().decode(errors='replace')}")
    except (OSError, ValueError, LookupError) as error:
        sys.exit(f"error: no reply from {url}: {error}")
    return reply


def shell(command: str) -> tuple[int, str]:
    words = ["bash", "-c", command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    return done.returncode, f"{printed}[exit code {done.returncode}]"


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
        tools = [describe(name) for name in self.tools]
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
            return f"Error: {error}"

    def use(self, tool: str, arguments: object) -> str:
        if tool not in self.tools:
            raise ToolError(f"there is no tool {tool}")
        if not isinstance(arguments, dict):
            raise ToolError("the arguments must be an object")
        for name in TOOLS[tool][1]:
            if not isinstance(arguments.get(name), str):
                raise ToolError(f"{tool} needs the string {name}")
        if not self.is_allowed(tool, arguments):
            raise ToolError("this call was denied")
        if tool == "bash":
            return shell(arguments["command"])[1]
        if tool == "spawn_agent":
            return self.spawn(arguments["role"], arguments["task"])
        return use_file(tool, arguments)

    def is_allowed(self, tool: str, arguments: dict[str, str]) -> bool:
        rules: list[str] = self.options.allow
        if self.options.yolo or tool in ["read", "spawn_agent", *rules]:
            return True
        return tool == "bash" and any(covers(rule, arguments["command"]) for rule in rules)

    def spawn(self, role: str, task: str) -> str:
        if role not in ROLES:
            raise ToolError(f"the roles are {', '.join(ROLES)}")
        child = Agent(self.options, ROLES[role])
        return child.turn(task) or "Error: the subagent gave no answer."


def show(answer: str | None) -> int:
    print("(out of steps)" if answer is None else answer)
    return STOPPED_SHORT if answer is None else 0


def pursue(agent: Agent, goal: str, check: str, rounds: int) -> int:
    task = goal
    for _ in range(rounds):
        show(agent.turn(task))
        status, printed = shell(check)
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
    if options.resume:
        agent.resume(options.resume)
    if options.goal:
        return pursue(agent, options.goal, options.check, options.max_rounds)
    if options.task:
        return show(agent.turn(options.task))
    for line in sys.stdin:
        if line.strip():
            show(agent.turn(line.strip()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
