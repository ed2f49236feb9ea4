"""Loads the plugin, goes through a prompt and a command, and prints the result."""

import asyncio
import runpy
import sys
from types import SimpleNamespace

from code_puppy.callbacks import registered

runpy.run_path(sys.argv[1])
result = SimpleNamespace(stderr="done")
asyncio.run(registered["agent_run_start"][0]("an-agent", "a-model", "a-run"))
asyncio.run(registered["run_shell_command_output"][0](result))
print(result.stderr, end="")
