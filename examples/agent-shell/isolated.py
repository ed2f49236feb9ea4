"""Runs an agent where no signal of its can reach this process: isolated.py PROMPT."""

import asyncio
import sys

import guardctl
from agent_shell.execution import PreparedLaunch
from agent_shell.models.agent import AgentType
from agent_shell.shell import AgentShell


class GuardctlIsolation:
    """An isolation policy. Whatever the agent leaves running ends with it."""

    async def prepare(
        self, command: list[str], env: dict[str, str] | None
    ) -> PreparedLaunch:
        wrapper = [guardctl.program_path(), "exec", "--ephemeral", "--"]
        return PreparedLaunch(command=wrapper + command, env=env)


async def main(prompt: str) -> None:
    shell = AgentShell(AgentType.CLAUDE_CODE, isolation_policy=GuardctlIsolation())
    answer = await shell.execute(cwd=".", prompt=prompt)
    print(answer.response)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
