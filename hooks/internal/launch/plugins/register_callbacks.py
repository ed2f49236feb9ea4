"""Asks guardctl about every shell command and tool call, in YOLO mode too."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import re
import shutil
import subprocess
from typing import Any

from code_puppy.callbacks import register_callback

INSTALLED = {"argv": ["guardctl"], "killWords": "", "missing": "", "shell": ""}

SHELL_TOOL = "agent_run_shell_command"
TIMEOUT_SECONDS = 30
DENIED = 2

logger = logging.getLogger(__name__)


def find_guard() -> list[str] | None:
    """Return the installed command, or else that of a guardctl on PATH."""
    if shutil.which(INSTALLED["argv"][0]):
        return list(INSTALLED["argv"])
    program = shutil.which("guardctl")
    return [program, "hook", "code-puppy"] if program else None


def names_kill(arguments: dict[str, Any]) -> bool:
    """Report whether a command or code has a killing word in it."""
    pattern = rf"\b({INSTALLED['killWords']})\b"
    texts = (arguments.get(key) for key in ("command", "cmd", "code", "python_code"))
    return any(isinstance(t, str) and re.search(pattern, t, re.I) for t in texts)


def objection(tool: str, arguments: dict[str, Any]) -> str | None:
    """Return the reason to refuse a call. A guard that fails refuses."""
    argv = find_guard()
    if argv is None:
        return str(INSTALLED["missing"]) if names_kill(arguments) else None
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": arguments,
        "cwd": working_directory(),
    }
    try:
        done = subprocess.run(
            argv,
            input=json.dumps(payload, default=plain).encode(),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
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


async def judge(tool: str, arguments: dict[str, Any]) -> dict[str, Any] | None:
    """Answer a callback. None is no opinion, so approvals still apply."""
    reason = await asyncio.to_thread(objection, tool, arguments)
    if reason is None:
        return None
    return {"blocked": True, "error_message": reason, "reason": reason}


async def guard_command(
    _context: object, command: str, cwd: str | None = None, _timeout: int = 60
) -> dict[str, Any] | None:
    """Judge a foreground or background shell command."""
    return await judge(SHELL_TOOL, {"command": command, "cwd": cwd})


async def guard_tool(
    tool: str, arguments: dict[str, Any], _context: object = None
) -> dict[str, Any] | None:
    """Judge a file, MCP, plugin or Universal Constructor tool."""
    if tool == SHELL_TOOL:
        return None  # guard_command sees it next
    return await judge(tool, arguments)


# Commands inherit this, so their servers are known as the agent's own once orphaned.
os.environ["GUARDCTL_RUNTIME_PID"] = str(os.getpid())

register_callback("run_shell_command", guard_command, fail_closed=True)
register_callback("pre_tool_call", guard_tool, fail_closed=True)
