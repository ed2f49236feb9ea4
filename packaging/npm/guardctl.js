#!/usr/bin/env node
// Runs the native guardctl in this process's stead. Hooks call that one directly, and never come here.
import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, realpathSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { programPath } from "../program.js";

/** @type {NodeJS.Signals[]} */
const FROM_TERMINAL = ["SIGINT", "SIGQUIT"];
/** @type {NodeJS.Signals[]} */
const RELAYED = [...FROM_TERMINAL, "SIGHUP", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM"];

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`guardctl: ${cause}`);
  console.error(`hint: install the package guardctl-${process.platform}-${process.arch} too`);
  process.exit(2);
}

/**
 * The library may fall back on PATH, where it would find this file again.
 * @returns {string}
 */
function nativeProgram() {
  let program = "";
  try {
    program = programPath();
  } catch {}
  if (!existsSync(program) || realpathSync(program) === fileURLToPath(import.meta.url)) {
    fail("the program for this platform is missing");
  }
  return program;
}

/**
 * A terminal sends its signals to the whole job, and to many agents a second Ctrl+C means quit.
 * @returns {boolean}
 */
function isInForeground() {
  try {
    if (process.platform !== "linux") {
      closeSync(openSync("/dev/tty", "r"));
      return true;
    }
    const stat = readFileSync("/proc/self/stat", "latin1");
    const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return group === foreground;
  } catch {
    return false;
  }
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function standIn(program, args) {
  // Listening comes first, so that no signal ends this process and leaves the child.
  if (process.platform === "win32") {
    process.on("SIGINT", () => {}); // the console tells the child itself
    process.on("SIGBREAK", () => {});
  } else {
    for (const signal of RELAYED) {
      process.on(signal, () => {
        if (!(FROM_TERMINAL.includes(signal) && isInForeground())) child.kill(signal);
      });
    }
  }
  const child = spawn(program, args, { stdio: "inherit" });
  child.on("error", (error) => fail(error.message));
  child.on("exit", (status, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(signal ? 128 + constants.signals[signal] : status);
  });
}

const program = nativeProgram();
const args = process.argv.slice(2);
// From 22.15, Node can become the program.
if (process.execve && process.platform !== "win32") {
  process.execve(program, [program, ...args], process.env);
}
standIn(program, args);
