"""Drives Code Puppy's own plugin loader and command runner with guardctl installed.

code_puppy_linux_test.go starts it, in private namespaces and a scratch home.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

from code_puppy import callbacks, config, plugins
from code_puppy.tools import command_runner

SELF_KILL = "touch ran; kill $PPID"


def run(command, **options):
    return command_runner.run_shell_command(None, command, **options)


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


async def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.02)


def setUpModule():
    plugins.load_plugin_callbacks()
    assert "guardctl" in plugins.get_loaded_plugins()["user"]


class Guarded(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        config.set_config_value("yolo_mode", "true")
        Path("ran").unlink(missing_ok=True)

    def assert_refused(self, result):
        self.assertFalse(result.success)
        self.assertIn("Blocked", result.error)
        self.assertIn(str(os.getpid()), result.error)
        self.assertFalse(Path("ran").exists())

    async def test_yolo(self):
        self.assert_refused(await run(SELF_KILL))
        self.assertEqual((await run("echo kill")).stdout.strip(), "kill")

    async def test_approval(self):
        config.set_config_value("yolo_mode", "false")
        ask = mock.AsyncMock(return_value=(True, None))
        with (
            mock.patch.object(command_runner, "get_user_approval_async", ask),
            mock.patch.object(sys, "stdin", mock.Mock(isatty=lambda: True)),
        ):
            self.assert_refused(await run(SELF_KILL))
            ask.assert_not_called()
            ask.return_value = (False, None)
            self.assertIn("rejected", (await run("touch ran")).error)
        self.assertFalse(Path("ran").exists())

    async def test_background(self):
        self.assert_refused(await run(SELF_KILL, background=True))
        server = (await run("exec sleep 300", background=True)).pid
        await self.assert_own_and_stoppable(server)

    async def test_orphan(self):
        started = await run("nohup sleep 300 >/dev/null 2>&1 & echo $!")
        await self.assert_own_and_stoppable(int(started.stdout))

    async def assert_own_and_stoppable(self, server):
        both = await run(f"kill {os.getpid()} {server}")
        self.assert_refused(both)
        self.assertIn(f"run: kill {server}\n", both.error)
        self.assertTrue((await run(f"kill {server}")).success)
        await until(lambda: not alive(server))

    async def test_timeout(self):
        result = await run("echo $$ > ran; exec sleep 300", timeout=1)
        self.assertTrue(result.timeout)
        await until(lambda: not alive(int(Path("ran").read_text())))

    async def test_kill_all(self):
        running = asyncio.create_task(run("echo $$ > ran; exec sleep 300"))
        await until(lambda: Path("ran").exists() and Path("ran").read_text())
        self.assertEqual(command_runner.kill_all_running_shell_processes(), 1)
        self.assertFalse((await running).success)
        await until(lambda: not alive(int(Path("ran").read_text())))

    async def blocked(self, tool, **arguments):
        answers = await callbacks.on_pre_tool_call(tool, arguments)
        return any(isinstance(a, dict) and a.get("blocked") for a in answers)

    async def test_universal_constructor(self):
        for body, expected in {
            "os._exit(0)": True,
            "os.kill(os.getpid(), 9)": True,
            "return os.getpid()": False,
        }.items():
            code = f"import os\ndef tool():\n    {body}\n"
            got = await self.blocked(
                "universal_constructor", action="create", python_code=code
            )
            self.assertEqual(got, expected, body)

    async def test_mcp_tools(self):
        self.assertTrue(await self.blocked("srv_run", command=f"kill {os.getpid()}"))
        self.assertTrue(await self.blocked("srv_kill_process", pid=os.getpid()))
        self.assertFalse(await self.blocked("srv_note", text=f"kill {os.getpid()}"))

    async def test_switching_the_plugin_off(self):
        for disabled, expected in {"guardctl": True, "other": False}.items():
            content = f"[puppy]\ndisabled_plugins = {json.dumps([disabled])}\n"
            got = await self.blocked(
                "create_file", file_path=config.CONFIG_FILE, content=content
            )
            self.assertEqual(got, expected, disabled)

    def test_denials_are_logged(self):
        asyncio.run(run(SELF_KILL))
        last = subprocess.run(
            ["guardctl", "explain", "--last", "--json"], capture_output=True
        )
        self.assertEqual(json.loads(last.stdout)["request"]["runtime"], "code-puppy")


if __name__ == "__main__":
    unittest.main(verbosity=2)
