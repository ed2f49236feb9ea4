"""Keeps one `guardctl serve`. Installation copies this into each Python plugin."""

import atexit
import contextlib
import json
import os
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Optional

# How long a child has to exit by itself, and then to die.
EXIT_SECONDS = 1
READ_BYTES = 65536

# Unlike select, poll takes any descriptor. Unlike epoll, it has none for a fork.
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Child:
    """A running `guardctl serve`, which is asked one thing at a time."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.version = version_of(program)
        self.environment: object = None  # as it was last sent
        self.has_answered = False
        read_end, write_end = os.pipe()
        self.input = open(write_end, "wb", buffering=0)  # noqa: SIM115
        # While this is open, no write raises SIGPIPE, which the host may not ignore.
        self.spare = open(read_end, "rb", buffering=0)  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                [program, "serve"],
                bufsize=0,
                stdin=self.spare,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=os.path.abspath(os.sep),  # so that it keeps no directory busy
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except BaseException:
            self.input.close()
            self.spare.close()
            raise
        assert self.process.stdout
        self.output = self.process.stdout
        self.selector = Selector()
        if sys.platform == "win32":
            self.spare.close()
        else:
            os.set_blocking(write_end, False)
            self.selector.register(self.output, selectors.EVENT_READ)

    def is_current(self) -> bool:
        """Report whether it still runs, and its program has not been replaced."""
        return self.process.poll() is None and self.version == version_of(self.program)

    def exchange(self, line: bytes, deadline: float) -> bytes:
        """Send a line, and return the line that answers it."""
        if sys.platform == "win32":  # its pipes cannot be polled
            alarm = threading.Timer(deadline - time.monotonic(), self.process.kill)
            alarm.daemon = True
            alarm.start()
            try:
                with contextlib.suppress(OSError):  # the read tells why
                    self.input.write(line)
                return self.receive(deadline)
            finally:
                alarm.cancel()
        else:
            self.send(line, deadline)
            return self.receive(deadline)

    def send(self, line: bytes, deadline: float) -> None:
        rest = memoryview(line)[self.input.write(line) or 0 :]
        if not rest:
            return
        self.selector.register(self.input, selectors.EVENT_WRITE)
        while rest and self.output not in self.wait(deadline):
            rest = rest[self.input.write(rest) or 0 :]
        self.selector.unregister(self.input)

    def receive(self, deadline: float) -> bytes:
        answer = bytearray()
        while not answer.endswith(b"\n"):
            if sys.platform != "win32":
                self.wait(deadline)
            more = self.output.read(READ_BYTES)
            if not more:
                raise EOFError
            answer += more
        return bytes(answer)

    def wait(self, deadline: float) -> list[object]:
        """Return the pipes that are ready."""
        while True:
            # poll cannot count far.
            ready = self.selector.select(min(seconds_until(deadline), 3600))
            if ready:
                return [key.fileobj for key, _ in ready]

    def stop(self, patience: float) -> None:
        """End and reap it. With patience, it may finish what it is writing."""
        self.input.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        self.close_pipes()

    def disown(self) -> None:
        """Let go of it in a forked process, whose child it is not."""
        self.process.returncode = 0
        self.close_pipes()

    def close_pipes(self) -> None:
        for pipe in (self.input, self.spare, self.output):
            with contextlib.suppress(OSError):
                pipe.close()


class Server:
    """The way to this process's child, which is started and replaced as needed."""

    def __init__(self, find_program: Callable[[], str]) -> None:
        self.find_program = find_program
        self.child: Optional[Child] = None
        self.turn = threading.Lock()
        # A fork amid Popen would inherit a pipe whose closing Popen waits for.
        self.starting = threading.RLock()
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(
                before=lambda: self.starting.acquire(),
                after_in_parent=lambda: self.starting.release(),
                after_in_child=self.after_fork,
            )

    def ask(
        self, request: dict[str, Any], caller: dict[str, Any], deadline: float
    ) -> dict[str, Any]:
        """Return the answer to a request, or raise why there is none.

        The deadline is a time.monotonic(), and covers the wait for other threads.
        """
        turn = self.turn
        patience = min(seconds_until(deadline), threading.TIMEOUT_MAX)
        if not turn.acquire(timeout=patience):
            raise TimeoutError("no answer in time")
        try:
            return self.ask_in_turn(request, caller, deadline)
        finally:
            turn.release()

    def ask_in_turn(
        self, request: dict[str, Any], caller: dict[str, Any], deadline: float
    ) -> dict[str, Any]:
        child = self.current_child()
        environment = raw_environment()
        told = dict(caller)
        if child.environment != environment:
            child.environment = None
            told["env"] = dict(os.environ)
        line = encode({**request, "caller": told}).encode() + b"\n"
        try:
            answer = json.loads(child.exchange(line, deadline).decode())
            if not isinstance(answer, dict):
                raise ValueError("its answer is not a JSON object")
        except BaseException as error:
            # Also on KeyboardInterrupt: the answer to come must reach no other request.
            self.child = None
            has_ended = isinstance(error, EOFError)
            child.stop(EXIT_SECONDS if has_ended else 0)
            if not has_ended:
                raise
            seconds_until(deadline)
            if child.has_answered:  # it may have been dying before it was asked
                return self.ask_in_turn(request, caller, deadline)
            status = child.process.returncode
            raise ChildProcessError(
                f"{child.program} serve ended with status {status}"
            ) from None
        child.has_answered = True
        if "failures" not in answer:  # else the line may not have been read
            child.environment = environment
        return answer

    def current_child(self) -> Child:
        child = self.child
        if child and child.is_current():
            return child
        if child:
            self.child = None
            child.stop(EXIT_SECONDS)
        with self.starting:
            self.child = Child(self.find_program())
            return self.child

    def close(self) -> None:
        """End the child. A later request starts another."""
        turn = self.turn
        if turn.acquire(blocking=False):  # else it ends when this process does
            child = self.child
            self.child = None
            turn.release()
            if child:
                child.stop(EXIT_SECONDS)

    def after_fork(self) -> None:
        self.turn = threading.Lock()
        self.starting = threading.RLock()
        if self.child:
            self.child.disown()
        self.child = None


def seconds_until(deadline: float) -> float:
    """Return the time that is left, if any is."""
    left = deadline - time.monotonic()
    if left > 0:
        return left
    raise TimeoutError("no answer in time")


def version_of(program: str) -> object:
    """Return something that changes when a program is replaced."""
    try:
        info = os.stat(program)
    except OSError:
        return None
    return info.st_ino, info.st_mtime_ns, info.st_size


def raw_environment() -> object:
    """Copy the environment, for comparison. Decoding it would take far longer."""
    return dict(getattr(os.environ, "_data", os.environ))


def working_directory() -> str:
    """Return the current directory, or nothing if a command has removed it."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def plain(value: object) -> object:
    """Turn paths, and the models among a tool's arguments, into JSON data."""
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    dump = getattr(value, "model_dump", None)
    return dump() if callable(dump) else str(value)


encode = json.JSONEncoder(default=plain).encode


def failure(cause: object) -> str:
    """Word the refusal of a call that could not be checked."""
    return f"Blocked: guardctl failed ({cause}). Ask the user to run: guardctl doctor"
