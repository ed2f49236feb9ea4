"""Runs two rollouts in one process, each with a shell that persists: harness.py PROMPT.

The model is any that speaks Chat Completions at OPENAI_BASE_URL.
Each tool call is printed as a line of JSON.
"""

import json
import os
import shlex
import subprocess
import sys
import urllib.request
import uuid
from typing import Any

import guardctl

SHELL_TOOL = {
    "type": "function",
    "function": {
        "name": "bash",
        "description": "Run a command in a shell that persists between calls.",
        "parameters": {
            "type": "object",
            "properties": {"command": {"type": "string"}},
            "required": ["command"],
        },
    },
}


class Shell:
    """One bash, whose processes are marked as those of one session."""

    def __init__(self, session: str) -> None:
        marks = {"GUARDCTL_RUNTIME_PID": str(os.getpid()), "GUARDCTL_SESSION": session}
        self.session = session
        self.process = subprocess.Popen(
            ["bash"],
            env=os.environ | marks,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            errors="replace",
        )

    def run(self, command: str) -> str:
        """Return a command's output, or why it was refused."""
        decision = guardctl.check(
            command, session=self.session, shell_pid=self.process.pid
        )
        return decision.reason if decision.denied else self.run_unchecked(command)

    def run_unchecked(self, command: str) -> str:
        assert self.process.stdin and self.process.stdout
        end = f"{uuid.uuid4()}\n"
        self.process.stdin.write(f"eval {shlex.quote(command)} </dev/null; echo {end}")
        self.process.stdin.flush()
        output = ""
        for line in self.process.stdout:
            output += line.removesuffix(end)
            if line.endswith(end):
                return output
        raise EOFError(f"the shell of {self.session} has ended")

    def close(self) -> None:
        """End the session. What it left running is then a leftover."""
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()
        guardctl.check("", session=self.session, ends_session=True)


class Rollout:
    def __init__(self, name: str, prompt: str) -> None:
        self.name = name
        self.shell = Shell(name)
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": prompt}]

    def step(self) -> bool:
        """Give the model one turn, and report whether it wants another."""
        reply = ask_model(self.messages)
        self.messages.append(reply)
        calls = reply.get("tool_calls") or []
        for call in calls:
            command = json.loads(call["function"]["arguments"])["command"]
            result = self.shell.run(command)
            self.messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": result}
            )
            print(json.dumps({"rollout": self.name, "ran": command, "result": result}))
        if not calls:
            self.shell.close()
        return bool(calls)


def ask_model(messages: list[dict[str, Any]]) -> dict[str, Any]:
    model = os.environ["OPENAI_MODEL"]
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps(
            {"model": model, "messages": messages, "tools": [SHELL_TOOL]}
        ).encode(),
        {
            "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"],
            "Content-Type": "application/json",
        },
    )
    with urllib.request.urlopen(request) as response:
        return dict(json.load(response)["choices"][0]["message"])


def main(prompt: str) -> None:
    rollouts = [Rollout(name, prompt) for name in ("rollout-1", "rollout-2")]
    while rollouts:
        rollouts = [rollout for rollout in rollouts if rollout.step()]


if __name__ == "__main__":
    main(sys.argv[1])
