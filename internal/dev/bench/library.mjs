// Prints the median nanoseconds of a check from Node: library.mjs time COMMAND KILL PROMPT.
// PROMPT is there for KILL to match.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import process from "node:process";
import { check, close } from "../../clients/node/index.js";

const [, command = "", kill] = process.argv.slice(2);
const cwd = homedir();

// A task of its own gives a denial a retry to work out.
const task = spawn("sleep", ["86400"], { argv0: "node_modules/vite/sleep", stdio: "ignore" });
try {
  const times = [];
  while (times.length < (command === kill ? 200 : 4000)) {
    const start = process.hrtime.bigint();
    const decision = await check(command, { cwd, session: "bench" });
    times.push(Number(process.hrtime.bigint() - start));
    const isRight = command === kill ? decision.id && decision.retry : !decision.denied;
    if (decision.failures.length > 0 || !isRight) throw new Error(JSON.stringify(decision));
  }
  const warm = times.slice(times.length / 2).sort((a, b) => a - b);
  console.log(warm[warm.length / 2]);
} finally {
  task.kill();
  await close();
}
