#!/usr/bin/env node
// Runs the native guardctl in this process's stead. Hooks call that one directly, and never come here.
// Importing node:process would make the standard streams non-blocking, for the program and for its agent.
import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { constants } from "node:os";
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
  process.exit(2);
}

/** @returns {string} */
function nativeProgram() {
  try {
    return programPath();
  } catch (error) {
    return fail(/** @type {Error} */ (error).message);
  }
}

/**
 * @param {number | undefined} pid
 * @returns {string[]} the fields of its stat file, from the state on; none except on Linux
 */
function statOf(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  } catch {
    return [];
  }
}

/** @returns {boolean} */
function isInForeground() {
  const [, , group, , , foreground] = statOf(process.pid);
  if (group) return group === foreground;
  try {
    closeSync(openSync("/dev/tty", "r"));
    return true;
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
        // A terminal tells the whole job, and to many agents a second Ctrl+C means quit.
        if (!(FROM_TERMINAL.includes(signal) && isInForeground())) child.kill(signal);
      });
    }
    // `guardctl run` stops when its agent does, and the user's shell sees only this process.
    process.on("SIGCHLD", () => {
      if (statOf(child.pid)[0] === "T" && isInForeground()) process.kill(process.pid, "SIGSTOP");
    });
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
