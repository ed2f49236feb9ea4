"""Asks guardctl about a call. Installation copies this into each Python plugin."""

import contextlib
import json
import logging
import os
import re
import shutil
import subprocess
from typing import Any

INSTALLED = {"argv": ["guardctl"], "killWords": "", "missing": "", "id": ""}

TIMEOUT_SECONDS = 30
EVENT_TIMEOUT_SECONDS = 10
DENIED = 2

logger = logging.getLogger(__name__)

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


def run_guard(
    argv: list[str], payload: dict[str, Any], timeout: int = TIMEOUT_SECONDS
) -> subprocess.CompletedProcess[bytes]:
    """Hand the guard one payload."""
    return subprocess.run(
        argv,
        input=json.dumps(payload, default=plain).encode(),
        capture_output=True,
        timeout=timeout,
        check=False,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def names_kill(arguments: dict[str, Any]) -> bool:
    """Report whether a command or code has a killing word in it."""
    pattern = rf"\b({INSTALLED['killWords']})\b"
    texts = (arguments.get(key) for key in ("command", "cmd", "code", "python_code"))
    return any(isinstance(t, str) and re.search(pattern, t, re.I) for t in texts)


def objection(
    runtime: str, tool: str, arguments: dict[str, Any], **fields: object
) -> str | None:
    """Return the reason to refuse a call. A guard that fails refuses."""
    argv = find_guard(runtime)
    if argv is None:
        return str(INSTALLED["missing"]) if names_kill(arguments) else None
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": arguments,
        "cwd": working_directory(),
        **fields,
    }
    try:
        done = run_guard(argv, payload)
    except (OSError, subprocess.TimeoutExpired) as error:
        return failure(str(error))
    message = done.stderr.decode(errors="replace").strip()
    if done.returncode == 0:
        if message:
            logger.warning("%s", message)
        return None
    if done.returncode == DENIED and message:
        return message
    return failure(f"exit status {done.returncode} {message}".strip())


def announce(runtime: str) -> None:
    """Leave the evidence that `guardctl doctor` looks for."""
    argv = find_guard(runtime)
    if argv is None:
        return
    payload = {"hook_event_name": "PluginLoaded", "plugin": INSTALLED.get("id")}
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        run_guard(argv, payload)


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
    argv = find_guard(runtime, option)
    if argv is None:
        return None
    payload = {"hook_event_name": event, "cwd": working_directory(), **fields}
    with contextlib.suppress(Exception):
        answer = json.loads(run_guard(argv, payload, EVENT_TIMEOUT_SECONDS).stdout)
        return str(answer["hookSpecificOutput"]["additionalContext"])
    return None


def mark_commands() -> None:
    """Make the servers that commands leave behind known as this agent's own."""
    os.environ["GUARDCTL_RUNTIME_PID"] = str(os.getpid())


def working_directory() -> str:
    """Return the current directory, or nothing if a command has removed it."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def plain(value: object) -> object:
    """Turn the models among validated arguments back into JSON data."""
    dump = getattr(value, "model_dump", None)
    return dump() if callable(dump) else str(value)


def failure(cause: str) -> str:
    """Word the refusal of a call that could not be checked."""
    return f"Blocked: guardctl failed ({cause}). Ask the user to run: guardctl doctor"
