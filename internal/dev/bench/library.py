"""Measures the Python library: library.py time|memory COMMAND KILL PROMPT.

It prints the median nanoseconds of a check of COMMAND, or the KiB by which the
server grows. PROMPT is there for KILL to match.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import guardctl

mode, command, kill, prompt = sys.argv[1:]
home = str(Path.home())


def check(text: str, session: str = "bench") -> None:
    decision = guardctl.check(text, cwd=home, session=session)
    is_right = decision.id and decision.retry if text == kill else not decision.denied
    if decision.failures or not is_right:
        sys.exit(str(decision))


def median_time() -> int:
    """Time the second half of a run. The first warms it up."""
    times = []
    for _ in range(200 if command == kill else 4000):
        start = time.perf_counter_ns()
        check(command)
        times.append(time.perf_counter_ns() - start)
    return int(statistics.median(times[len(times) // 2 :]))


def growth() -> int:
    """Compare the first and the last 10,000 of 100,000 requests, after a warm-up."""
    check(command)
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    status = Path(f"/proc/{children[-1]}/status")
    resident = []
    for i in range(110_000):
        text = kill if i % 200 == 0 else f"{command} -n {i}"
        check(text, session=f"session {i // 50}")
        if i >= 10_000 and i % 400 == 100:  # between denials
            resident += [int(re.findall(r"RssAnon:\s*(\d+)", status.read_text())[0])]
    return int(statistics.median(resident[-25:]) - statistics.median(resident[:25]))


# A task of its own gives a denial a retry to work out.
task = subprocess.Popen(["node_modules/vite/sleep", "86400"], executable="sleep")
try:
    if mode == "time":
        print(median_time())
    else:
        with tempfile.TemporaryDirectory() as state:  # its many sessions are its own
            os.environ["XDG_STATE_HOME"] = state
            print(growth())
finally:
    task.kill()
    task.wait()
