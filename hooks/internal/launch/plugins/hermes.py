"""Asks guardctl about every tool call of Hermes Agent, under --yolo too."""

import contextlib
import importlib
import json
import os
import re
from pathlib import Path
from typing import Any

from ask import announce, end, failure, mark_commands, notes, objection, start

RUNTIME = "hermes"

# These work in the terminal's backend, which may be a container or another machine.
BACKEND_TOOLS = ("terminal", "process", "execute_code", "write_file", "patch")

# A line of bash's `export -p`.
EXPORTED = re.compile(r'^declare -\w+ (\w+)="((?:[^"\\]|\\.)*)"$', re.M | re.S)

# The conversation that each subagent works for.
root_sessions: dict[str, str] = {}


def backend_is_elsewhere() -> bool:
    """Report whether commands run out of reach of this machine's processes."""
    with contextlib.suppress(Exception):  # it is private, and may change
        config = importlib.import_module("tools.terminal_tool")._get_env_config()
        if config["env_type"] == "ssh":
            return config["ssh_host"] not in ("localhost", "127.0.0.1", "::1")
        return bool(config["env_type"] != "local")
    return False


def terminal_state(task: str) -> dict[str, object]:
    """Return the directory and the exported variables that earlier commands left."""
    state: dict[str, object] = {}
    with contextlib.suppress(Exception):  # before the first command there are none
        terminal = importlib.import_module("tools.terminal_tool")
        approval = importlib.import_module("tools.approval")
        key = approval.get_current_session_key(default="") or task
        state["cwd"] = (
            terminal.get_session_cwd(key) or terminal._get_env_config()["cwd"]
        )
        snapshot = Path(terminal.get_active_env(task)._snapshot_path)
        exported = EXPORTED.findall(snapshot.read_text(errors="replace"))
        state["env"] = dict(os.environ) | {
            name: re.sub(r"\\(.)", r"\1", value) for name, value in exported
        }
    return state


def job_pid(job: object) -> object:
    """Return the PID of the background process that the process tool types into."""
    with contextlib.suppress(Exception):  # the model may name one that does not exist
        registry = importlib.import_module("tools.process_registry").process_registry
        return registry.get(job).pid
    return None


def guard_tool(
    tool_name: str,
    args: dict[str, Any],
    task_id: str = "",
    session_id: str = "",
    **_others: object,
) -> dict[str, str] | None:
    """Judge a call. None is no opinion, so approvals still apply."""
    if tool_name in BACKEND_TOOLS and backend_is_elsewhere():
        return None
    try:
        session = root_sessions.get(session_id, session_id)
        state = terminal_state(task_id) if tool_name in BACKEND_TOOLS else {}
        if tool_name == "process":
            state["job_pid"] = job_pid(args.get("session_id"))
        reason = objection(RUNTIME, tool_name, args, session_id=session, **state)
    except Exception as error:  # Hermes would only log it, and run the tool
        reason = failure(repr(error))
    return None if reason is None else {"action": "block", "message": reason}


def note_subagent(
    parent_session_id: str = "", child_session_id: str = "", **_others: object
) -> None:
    """Count a subagent's calls as its conversation's."""
    root = root_sessions.get(parent_session_id, parent_session_id)
    root_sessions[child_session_id] = root


def before_turn(session_id: str = "", **_others: object) -> dict[str, str] | None:
    """Stand in for on_session_start, which a resumed conversation does not raise."""
    if session_id in root_sessions:
        return None
    note = start(RUNTIME, session_id)
    return {"context": note} if note else None


def add_notes(result: object, session_id: str = "", **_others: object) -> str | None:
    """Return a tool's result with the notes in it, or None to leave it alone."""
    # A tool that execute_code calls has no session, and answers the code.
    if not isinstance(result, str) or not session_id:
        return None
    note = notes(RUNTIME, root_sessions.get(session_id, session_id))
    if not note:
        return None
    with contextlib.suppress(ValueError, TypeError):  # Hermes reads JSON results again
        return json.dumps({"guardctl": note} | json.loads(result), ensure_ascii=False)
    return f"{result}\n\n{note}"


def note_end(session_id: str | None = None, **_others: object) -> None:
    """Pass on that the gateway or the user has closed a conversation."""
    if session_id:
        end(RUNTIME, session_id)


def register(context: Any) -> None:
    """Hermes calls this if the plugin is in plugins.enabled."""
    context.register_hook("pre_tool_call", guard_tool)
    context.register_hook("subagent_start", note_subagent)
    context.register_hook("pre_llm_call", before_turn)
    context.register_hook("transform_tool_result", add_notes)
    context.register_hook("on_session_finalize", note_end)
    mark_commands()
    announce(RUNTIME)
