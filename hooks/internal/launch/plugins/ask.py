"""Asks guardctl about a call. Installation copies this into each Python plugin."""

import contextlib
import json
import logging
import os
import re
import shutil
import subprocess
import time
from typing import Any

from guardctl._server import Server, failure, plain, seconds_until, working_directory

INSTALLED: dict[str, Any]
INSTALLED = {}

TIMEOUT_SECONDS = 30
EVENT_TIMEOUT_SECONDS = 10
DENIED = 2

logger = logging.getLogger(__name__)

server = Server(lambda: str(INSTALLED["server"]))

latest_started: str | None = None


def find_guard(runtime: str, *options: str) -> list[str] | None:
    """Return the installed command, or else that of a guardctl on PATH."""
    if shutil.which(INSTALLED["argv"][0]):
        return [*INSTALLED["argv"], *options]
    # That one may be too old for the option, and would then refuse every tool call.
    if "--start" in options and "--watch" in INSTALLED["argv"]:
        options = ("--watch", *options)
    program = shutil.which("guardctl")
    return [program, "hook", runtime, *options] if program else None


def send(
    runtime: str, payload: dict[str, Any], timeout: int, *options: str
) -> dict[str, Any] | None:
    """Return a decision or an event's reply, or None where there is no guardctl."""
    deadline = time.monotonic() + timeout
    watch = [word for word in INSTALLED["argv"] if word == "--watch"]
    caller = {"cwd": working_directory(), "hook": [runtime, *watch, *options]}
    try:
        return server.ask(payload, caller, deadline)
    except TimeoutError:
        raise
    except (OSError, ValueError):
        # The installed guardctl is gone or broken. Any other may be too old to serve.
        argv = find_guard(runtime, *options)
        return run_hook(argv, payload, deadline) if argv else None


def run_hook(
    argv: list[str], payload: dict[str, Any], deadline: float
) -> dict[str, Any]:
    """Have a process of its own answer one payload."""
    done = subprocess.run(
        argv,
        input=json.dumps(payload, default=plain).encode(),
        capture_output=True,
        timeout=seconds_until(deadline),
        check=False,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    message = done.stderr.decode(errors="replace").strip()
    if done.returncode == 0:
        silence = {"verdict": "allow", "warnings": message.splitlines()}
        return dict(json.loads(done.stdout)) if done.stdout else silence
    if done.returncode == DENIED and message:
        return {"reason": message}
    raise ChildProcessError(f"exit status {done.returncode} {message}".strip())


def names_kill(arguments: dict[str, Any]) -> bool:
    """Report whether a command or code has a killing word in it."""
    pattern = rf"\b({INSTALLED['killWords']})\b"
    texts = (arguments.get(key) for key in ("command", "cmd", "code", "python_code"))
    return any(isinstance(t, str) and re.search(pattern, t, re.I) for t in texts)


def objection(
    runtime: str, tool: str, arguments: dict[str, Any], **fields: object
) -> str | None:
    """Return the reason to refuse a call. A guard that fails refuses."""
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": arguments,
        "cwd": working_directory(),
        **fields,
    }
    try:
        answer = send(runtime, payload, TIMEOUT_SECONDS)
    except Exception as error:
        return failure(error)
    if answer is None:
        return str(INSTALLED["missing"]) if names_kill(arguments) else None
    for warning in answer.get("warnings", ()):
        logger.warning("%s", warning)
    if answer.get("verdict") == "allow":
        return None
    return str(answer.get("reason") or failure("no reason given"))


def announce(runtime: str) -> None:
    """Leave the evidence that `guardctl doctor` looks for."""
    payload = {"hook_event_name": "PluginLoaded", "plugin": INSTALLED.get("id")}
    with contextlib.suppress(Exception):
        send(runtime, payload, TIMEOUT_SECONDS)


def start(runtime: str, session: str, *, mute: bool = False) -> str | None:
    """Say that a conversation starts or resumes, and return what its model should know.

    With mute, that waits for the first call of notes. A repetition does nothing.
    """
    global latest_started
    if session == latest_started:
        return None
    latest_started = session
    return tell(runtime, "--start", "SessionStart", session_id=session, mute=mute)


def notes(runtime: str, session: str) -> str | None:
    """Take what the model has yet to be told. It is given out once."""
    return tell(runtime, "--notes", "PostToolUse", session_id=session)


def end(runtime: str, session: str) -> None:
    """Say that a conversation is over, though its process may go on."""
    tell(runtime, "--end", "SessionEnd", session_id=session)


def tell(runtime: str, option: str, event: str, **fields: object) -> str | None:
    """Report an event, and return any note for the model. It never fails."""
    payload = {"hook_event_name": event, "cwd": working_directory(), **fields}
    with contextlib.suppress(Exception):
        answer = send(runtime, payload, EVENT_TIMEOUT_SECONDS, option) or {}
        return str(answer["hookSpecificOutput"]["additionalContext"])
    return None


def mark_commands() -> None:
    """Make the servers that commands leave behind known as this agent's own."""
    os.environ["GUARDCTL_RUNTIME_PID"] = str(os.getpid())
