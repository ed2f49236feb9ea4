"""Asks guardctl about every shell command and tool call, in YOLO mode too."""

import asyncio
import os
from typing import Any

from code_puppy import config
from code_puppy.callbacks import register_callback

from ask import announce, mark_commands, notes, objection, start

RUNTIME = "code-puppy"

# The names under which an agent may have the one shell tool, a misspelling included.
SHELL_TOOL = "agent_run_shell_command"
SHELL_TOOLS = (SHELL_TOOL, "shell", "run_shell_command", "run_shell_commmand")


def current_session() -> str:
    """Return the name under which the conversation is saved, and resumed."""
    return str(getattr(config, "get_current_session_name", str)())


async def note_start(*_others: object, **_named: object) -> None:
    """Say which conversation a prompt is for. At startup, --resume is unread."""
    await asyncio.to_thread(start, RUNTIME, current_session(), mute=True)


async def judge(tool: str, arguments: dict[str, Any]) -> dict[str, Any] | None:
    """Answer a callback. None is no opinion, so approvals still apply."""
    session = current_session()
    os.environ["GUARDCTL_SESSION"] = session
    reason = await asyncio.to_thread(
        objection, RUNTIME, tool, arguments, session_id=session
    )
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
    if tool in SHELL_TOOLS:
        return None  # guard_command sees it next
    refusal = await judge(tool, arguments)
    if refusal:
        return refusal
    # What a callback returns after a tool is dropped.
    note = await asyncio.to_thread(notes, RUNTIME, current_session())
    return {"context_message": note} if note else None


async def add_notes(result: Any) -> None:
    """Put the notes in a shell command's result, before the model is given it."""
    note = await asyncio.to_thread(notes, RUNTIME, current_session())
    if note:
        result.stderr = f"{result.stderr or ''}\n{note}".lstrip()


register_callback("run_shell_command", guard_command, fail_closed=True)
register_callback("pre_tool_call", guard_tool, fail_closed=True)
register_callback("run_shell_command_output", add_notes)
register_callback("agent_run_start", note_start)
register_callback("startup", lambda: announce(RUNTIME))
mark_commands()
