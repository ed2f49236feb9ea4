"""Loads the plugin, makes one call as Code Puppy would, and prints any refusal."""

import asyncio
import runpy
import sys

from code_puppy.callbacks import registered

plugin, tool, command = sys.argv[1:]
runpy.run_path(plugin)
if tool == "shell":
    callback, fail_closed = registered["run_shell_command"]
    answer = asyncio.run(callback(None, command, None, 60))
else:
    callback, fail_closed = registered["pre_tool_call"]
    answer = asyncio.run(callback(tool, {"command": command}, None))

assert fail_closed
if answer is not None:
    assert answer["blocked"] is True and "rewrite" not in answer
    print(answer["error_message"], end="")
