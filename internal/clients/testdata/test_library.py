"""Run by TestLibraries, inside a PID namespace of its own."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import guardctl


def servers():
    found = []
    for children in Path("/proc/self/task").glob("*/children"):
        for pid in children.read_text().split():
            if Path(f"/proc/{pid}/cmdline").read_bytes().endswith(b"\0serve\0"):
                found.append(int(pid))
    return found


def protected_by(decision):
    return [pid for denial in decision.denials for pid in denial.get("pids", [])]


def check_in_fork(_):
    now = guardctl.check("kill $PPID")
    later = asyncio.run(guardctl.check_async("kill $PPID"))
    return protected_by(now) == protected_by(later) == [os.getpid()]


class Library(unittest.TestCase):
    def tearDown(self):
        guardctl.close()
        self.assertEqual(servers(), [])

    def start(self, argv0, *args, program="sleep", **options):
        process = subprocess.Popen([argv0, *args], executable=program, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process.pid

    @contextlib.contextmanager
    def fake(self, script):
        with tempfile.TemporaryDirectory() as directory:
            if script:
                Path(directory, "guardctl").write_text(f"#!/bin/sh\n{script}\n")
                Path(directory, "guardctl").chmod(0o755)
            with mock.patch.dict(os.environ, PATH=directory):
                yield

    def test_decisions_come_from_one_child(self):
        task = self.start("test_library-task", "600")
        self.assertFalse(guardctl.check("ls").denied)
        first = servers()
        decision = guardctl.check("pkill -f 'test_library[-.]'; make")
        self.assertTrue(decision.denied)
        self.assertIn("the agent runtime", decision.reason)
        self.assertEqual(decision.retry, f"kill {task}; make")
        self.assertEqual((len(first), servers()), (1, first))

    def test_follows_directory_and_environment(self):
        guardctl.check("ls")
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "pid").write_text(str(os.getpid()))
            self.assertTrue(
                guardctl.check("kill `cat pid`", cwd=Path(directory)).denied
            )
            before = os.getcwd()
            os.chdir(directory)
            decision = guardctl.check("kill `cat pid`")
            os.chdir(before)
            self.assertEqual(protected_by(decision), [os.getpid()])
        for pid, protected in ((os.getpid(), [os.getpid()]), (99999, [])):
            with mock.patch.dict(os.environ, P=str(pid)):
                self.assertEqual(protected_by(guardctl.check("kill $P")), protected)

    def test_restarts_its_child(self):
        for _ in range(20):
            self.assertFalse(guardctl.check("ls").denied)
            os.kill(*servers(), signal.SIGKILL)

    def test_threads_get_their_own_answers(self):
        commands = [f"echo {i}" if i % 50 else f"kill 1 # {i}" for i in range(1000)]
        with ThreadPoolExecutor(16) as pool:
            decisions = list(pool.map(guardctl.check, commands))
        self.assertEqual([d.request["text"] for d in decisions], commands)
        self.assertEqual(sum(d.denied for d in decisions), 20)

    def test_fork_amid_checks(self):
        done = threading.Event()

        def keep_asking():
            denied = []
            while not done.is_set():
                denied.append(guardctl.check("ls").denied)
            return denied

        asyncio.run(guardctl.check_async("ls"))
        with ThreadPoolExecutor(1) as pool:
            parent = pool.submit(keep_asking)
            with multiprocessing.get_context("fork").Pool(
                4, maxtasksperchild=1
            ) as forks:
                right = forks.map(check_in_fork, range(12), chunksize=1)
            done.set()
        self.assertEqual(right, [True] * 12)
        self.assertEqual(set(parent.result()), {False})

    def test_cancelled_check_costs_no_other(self):
        async def ask():
            tasks = [
                asyncio.ensure_future(guardctl.check_async(f"echo {i}"))
                for i in range(50)
            ]
            await asyncio.sleep(0)
            for task in tasks[::2]:
                task.cancel()
            return await asyncio.gather(*tasks[1::2])

        texts = [decision.request["text"] for decision in asyncio.run(ask())]
        self.assertEqual(texts, [f"echo {i}" for i in range(1, 50, 2)])

    def test_denies_what_it_cannot_check(self):
        for script, cause in (
            (None, "nor on PATH"),
            ("exit 3", "status 3"),
            ("read line; echo nonsense", "Expecting value"),
            ("read line; echo []", "not a JSON object"),
            ("read line; echo {}", "no verdict"),
        ):
            with self.subTest(script), self.fake(script):
                decision = guardctl.check("ls")
                self.assertTrue(decision.denied)
                self.assertIn(cause, decision.reason)
        with self.fake("read line; read more"):
            self.assertIn("in time", guardctl.check("ls", timeout=0.1).reason)
        self.assertIn("not a str", guardctl.check(["ls"]).reason)
        self.assertIn("no option 'cdw'", guardctl.check("ls", cdw="/").reason)
        self.assertFalse(guardctl.check("echo \udcff\n" + "#" * 500_000).denied)

    def test_child_ends_with_a_killed_host(self):
        script = "import guardctl, os; guardctl.check('ls'); print(flush=True); input()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", script], **pipes) as host:
            host.stdout.readline()
            server = Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text()
            host.kill()
        while os.path.exists(f"/proc/{int(server)}/exe"):
            threading.Event().wait(0.01)

    def test_agents_that_an_sdk_started(self):
        def protected(command, session):
            decision = guardctl.check(command, runtime="claude-code", session=session)
            return protected_by(decision)

        def start_claude(session):
            arguments = ("-c", "read", f"--session-id={session}")
            read_end, write_end = os.pipe()
            self.addCleanup(os.close, read_end)
            self.addCleanup(os.close, write_end)
            return self.start("claude", *arguments, program="bash", stdin=read_end)

        first = start_claude("a")
        self.assertEqual(protected("kill $PPID", "any"), [first])
        self.assertEqual(protected(f"kill {os.getpid()}", "any"), [os.getpid()])
        second = start_claude("b")
        self.assertEqual(protected("kill $PPID", "a"), [first])
        self.assertEqual(protected("kill $PPID", "b"), [second])
        self.assertEqual(protected(f"kill {first} {second}", "c"), [first, second])


unittest.main()
