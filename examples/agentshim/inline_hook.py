"""Passes the hook to Claude Code inline, with no install: inline_hook.py PROMPT."""

import sys
from pathlib import Path

import guardctl
from agentshim import ClaudeHook, ClaudeProvider, CliAgent


def main(prompt: str) -> None:
    program = Path(guardctl.program_path())
    guardhook = program.with_stem("guardhook")  # it starts faster
    hook = ClaudeHook("PreToolUse", [str(guardhook), "claude-code"])
    agent = CliAgent(ClaudeProvider(hooks=[hook]))
    print(agent.run(prompt, cwd=".").text)


if __name__ == "__main__":
    main(sys.argv[1])
