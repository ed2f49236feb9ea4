// Run by TestLibraries, inside a PID namespace of its own.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { afterEach, test } from "node:test";
import { Worker } from "node:worker_threads";
import { check, close } from "../node/index.js";

const library = JSON.stringify(new URL("../node/index.js", import.meta.url));
const { PATH } = process.env;
const scratch = () => mkdtempSync(join(process.env.HOME, "dir"));
const protectedBy = (decision) => decision.denials.flatMap((denial) => denial.pids ?? []);

function servers() {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(/\d+/g);
  const serves = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").endsWith("\0serve\0");
  return (children ?? []).filter(serves).map(Number);
}

afterEach(async () => {
  process.env.PATH = PATH;
  await close();
  assert.deepEqual(servers(), []);
});

test("decisions come from one child", async (t) => {
  const task = spawn("sleep", ["600"], { argv0: "library.test-task", stdio: "ignore" });
  t.after(() => task.kill());
  assert.equal((await check("ls")).denied, false);
  const first = servers();
  const decision = await check("pkill -f 'library.test[-.]'; make");
  assert.equal(decision.denied, true);
  assert.match(decision.reason, /the agent runtime/);
  assert.equal(decision.retry, `kill ${task.pid}; make`);
  assert.deepEqual([first.length, servers()], [1, first]);
});

test("follows directory and environment", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "pid"), String(process.pid));
  assert.deepEqual(protectedBy(await check("kill `cat pid`", { cwd })), [process.pid]);
  process.chdir(cwd);
  assert.deepEqual(protectedBy(await check("kill `cat pid`")), [process.pid]);
  process.env.P = String(process.pid);
  assert.equal((await check("kill $P")).denied, true);
  process.env.P = "99999";
  assert.equal((await check("kill $P")).denied, false);
});

test("restarts its child", async () => {
  for (let i = 0; i < 20; i++) {
    assert.equal((await check("ls")).denied, false);
    process.kill(servers()[0], "SIGKILL");
  }
});

test("concurrent checks get their own answers", async () => {
  const commands = Array.from({ length: 1000 }, (_, i) => (i % 50 ? `echo é${i}` : "kill 1"));
  const decisions = await Promise.all(commands.map((command) => check(command)));
  const texts = decisions.map((decision) => decision.request.text);
  assert.deepEqual(texts, commands);
  assert.equal(decisions.filter((decision) => decision.denied).length, 20);
});

test("a worker protects the process", async () => {
  const script = `import(${library}).then(({ check }) => check("kill $PPID"))
    .then((decision) => require("node:worker_threads").parentPort.postMessage(decision))`;
  const worker = new Worker(script, { eval: true });
  const [[decision]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  assert.deepEqual(protectedBy(decision), [process.pid]);
});

test("a script gets its answer, and then exits", () => {
  const script = `import { check } from ${library}; console.log((await check("ls")).verdict)`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script]);
  assert.equal(String(output), "allow\n");
});

test("denies what it cannot check", async () => {
  for (const [script, cause, timeout] of [
    ["", /not on PATH/],
    ["exit 3", /status 3/],
    ["read line; echo nonsense", /JSON/],
    ["read line; echo 7", /not a JSON object/],
    ["read line; echo {}", /no verdict/],
    ["read line; read more", /in time/, 100],
  ]) {
    process.env.PATH = scratch();
    const program = join(process.env.PATH, "guardctl");
    if (script) writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const decision = await check("ls", { timeout });
    assert.equal(decision.denied, true);
    assert.match(decision.reason, cause);
    await close();
  }
  process.env.PATH = PATH;
  assert.match((await check(["ls"])).reason, /not a string/);
  assert.match((await check("ls", { cdw: "/" })).reason, /no option "cdw"/);
  assert.equal((await check(`echo \udcff\n${"#".repeat(500_000)}`)).denied, false);
});
