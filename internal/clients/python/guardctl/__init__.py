"""Keep an AI agent's commands from ending the runtime that runs them.

    decision = guardctl.check(command, cwd=directory)
    if decision.denied:
        return decision.reason  # give this to the model, and do not run the command

The runtime is this process. Checks go to one `guardctl serve`, which is its child.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._decision import Decision, decision_from, refusal
from ._program import program_path
from ._server import Server, working_directory

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Decision", "Options", "check", "check_async", "close", "program_path"]

# guardctl itself gives up shortly before this.
_TIMEOUT_SECONDS = 60


class Options(TypedDict, total=False):
    """The fields of a request. One that is None has its default."""

    cwd: str | os.PathLike[str] | None
    """Where the command will run; by default this process's directory."""
    env: Mapping[str, str] | None
    """The environment that it will get; by default this process's."""
    dialect: str | None
    """bash, sh, zsh, powershell or cmd; for code, a language such as python."""
    kind: Literal["shell", "code", "runtime_code", "file_edit", "signal"] | None
    session: str | None
    """The conversation's id."""
    ends_session: bool | None
    shell_pid: int | None
    """The shell that will run the command, if it persists between commands."""
    runtime_pid: int | None
    """The process to protect; by default this one."""
    own_process_group: bool | None
    """Whether the command starts in a process group of its own."""
    runtime: str | None
    tool: str | None
    path: str | os.PathLike[str] | None
    delete: bool | None
    pid: int | None
    signal: str | None


def check(
    command: str, *, timeout: float = _TIMEOUT_SECONDS, **options: Unpack[Options]
) -> Decision:
    """Judge a command without running it. It is safe across threads and fork.

    Whatever keeps guardctl from answering within timeout seconds is a denial.
    """
    try:
        return _ask(*_prepare(command, options, timeout))
    except Exception as error:
        return refusal(error)


async def check_async(
    command: str, *, timeout: float = _TIMEOUT_SECONDS, **options: Unpack[Options]
) -> Decision:
    """Do what check does, without blocking asyncio's loop. It may be cancelled."""
    import asyncio  # slow to import, and loaded already if this runs

    try:
        asked = _executor.submit(_ask, *_prepare(command, options, timeout))
        # The thread may be held by an earlier check that has more time.
        return await asyncio.wait_for(asyncio.wrap_future(asked), timeout)
    except asyncio.TimeoutError:
        return refusal(TimeoutError("no answer in time"))
    except Exception as error:
        return refusal(error)


def close() -> None:
    """End the child now, rather than at exit. A later check starts another."""
    _server.close()


def _prepare(
    command: str, options: Options, timeout: float
) -> tuple[dict[str, Any], dict[str, Any], float]:
    """Return a request, its caller and its deadline, as they are at the call."""
    if not isinstance(command, str):
        raise TypeError(f"the command is a {type(command).__name__}, not a str")
    request: dict[str, Any] = {"text": command, "runtime_pid": os.getpid()}
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(f"check has no option {name!r}")
        if value is not None:
            request[name] = value
    if "env" in request:
        request["env"] = dict(request["env"])
    return request, {"cwd": working_directory()}, time.monotonic() + timeout


def _ask(request: dict[str, Any], caller: dict[str, Any], deadline: float) -> Decision:
    return decision_from(_server.ask(request, caller, deadline))


def _renew_executor() -> None:
    """Give async checks a thread of their own, since the loop's may all be busy."""
    global _executor
    _executor = ThreadPoolExecutor(1, "guardctl")


_server = Server(program_path)
_executor: ThreadPoolExecutor
_renew_executor()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_executor)
