// Keeps one `guardctl serve`. Installation copies this into each JavaScript plugin.
import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { parse } from "node:path";
import { isMainThread } from "node:worker_threads";

/** A longer delay would make a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class TimeoutError extends Error {}

/**
 * @typedef {Record<string, any>} Message a JSON object
 *
 * @typedef {object} Question
 * @property {string} request its JSON
 * @property {Message} caller
 * @property {string} environment as JSON
 * @property {(answer: Message | Error) => void} settle
 * @property {boolean} isSettled
 */

/** A running `guardctl serve`, which is asked one thing at a time. It never keeps this process alive. */
class Child {
  /** The environment as it was last sent. */
  environment = "";
  hasAnswered = false;
  hasEnded = false;

  /** @type {((line: string | Error) => void) | undefined} */
  #receiver;
  #received = "";
  #version;

  /** @param {string} program */
  constructor(program) {
    this.program = program;
    this.#version = versionOf(program);
    this.process = spawn(program, ["serve"], {
      cwd: parse(process.execPath).root, // so that it keeps no directory busy
      env: process.env,
      stdio: ["pipe", "pipe", "ignore"],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    this.process.on("error", (error) => this.stop(error));
    this.process.on("close", (status, signal) => {
      this.stop(new Error(`${program} serve ended with status ${status ?? signal}`));
    });
    this.process.unref();
    // Without spare descriptors there are no pipes, and the error follows.
    for (const pipe of [this.process.stdin, this.process.stdout]) {
      /** @type {{unref?(): void} | undefined} */ (pipe?.on("error", () => {}))?.unref?.();
    }
    this.process.stdout?.setEncoding("utf8").on("data", (text) => this.#receive(text));
  }

  /** Whether it still runs, and its program has not been replaced. */
  isCurrent() {
    return !this.hasEnded && this.#version === versionOf(this.program);
  }

  /**
   * @param {string} line
   * @returns {Promise<string>} the line that answers it
   */
  exchange(line) {
    return new Promise((resolve, reject) => {
      this.#receiver = (answer) => (answer instanceof Error ? reject(answer) : resolve(answer));
      this.process.stdin?.write(line);
    });
  }

  /** @param {Error} cause for whoever waits */
  stop(cause) {
    this.hasEnded = true;
    this.process.stdin?.destroy();
    this.process.stdout?.destroy();
    // Node may send the signal to its whole group if the program never started.
    if (this.process.pid) this.process.kill("SIGKILL");
    this.#deliver(cause);
  }

  /** @param {string} text */
  #receive(text) {
    if (!this.#receiver) return this.stop(new Error("it answered what was not asked"));
    this.#received += text;
    if (text.endsWith("\n")) this.#deliver(this.#received);
  }

  /** @param {string | Error} answer */
  #deliver(answer) {
    this.#receiver?.(answer);
    this.#receiver = undefined;
    this.#received = "";
  }
}

/** The way to this thread's child, which is started and replaced as needed. */
export class Server {
  #findProgram;
  /** @type {Child | undefined} */
  #child;
  /** @type {Question | undefined} */
  #asked;
  /** @type {Promise<void>} */
  #turn = Promise.resolve();

  /** @param {() => string} findProgram */
  constructor(findProgram) {
    this.#findProgram = findProgram;
    // Nothing would reap the child of a worker that has ended.
    if (!isMainThread) process.on("beforeExit", () => this.close());
  }

  /**
   * Returns the answer to a request, or rejects with why there is none.
   * @param {object} request
   * @param {Message} caller
   * @param {number} timeout in milliseconds, which covers the wait for earlier requests
   * @returns {Promise<Message>}
   */
  ask(request, caller, timeout) {
    return new Promise((resolve, reject) => {
      /** @type {Question} */
      const question = {
        request: JSON.stringify(request),
        caller: { cwd: workingDirectory(), ...caller },
        environment: JSON.stringify(process.env),
        isSettled: false,
        settle(answer) {
          question.isSettled = true;
          clearTimeout(timer);
          if (answer instanceof Error) reject(answer);
          else resolve(answer);
        },
      };
      // This timer is what keeps the process alive meanwhile.
      const timer = setTimeout(() => this.#giveUp(question), Math.min(timeout, LONGEST_TIMER_MS));
      this.#turn = this.#turn.then(() => this.#askInTurn(question));
    });
  }

  /**
   * Ends the child once it has answered what is asked already. A later request starts another.
   * @returns {Promise<void>}
   */
  close() {
    this.#turn = this.#turn.then(() => {
      const child = this.#child;
      this.#child = undefined;
      if (!child || child.hasEnded) return undefined;
      child.process.ref();
      child.stop(new Error("it was closed"));
      return new Promise((resolve) => child.process.on("close", () => resolve()));
    });
    return this.#turn;
  }

  /** @param {Question} question */
  #giveUp(question) {
    const error = new TimeoutError("no answer in time");
    question.settle(error);
    // The answer to come must reach no other request.
    if (question === this.#asked) this.#child?.stop(error);
  }

  /**
   * @param {Question} question
   * @returns {Promise<void>} never rejected
   */
  async #askInTurn(question) {
    if (question.isSettled) return;
    this.#asked = question;
    /** @type {Child | undefined} */
    let child;
    try {
      child = this.#currentChild();
      question.settle(await put(question, child));
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      child?.stop(error);
      // An old child may have been dying before it was asked.
      if (child?.hasAnswered) await this.#askInTurn(question);
      else question.settle(error);
    }
    this.#asked = undefined;
  }

  #currentChild() {
    if (this.#child?.isCurrent()) return this.#child;
    this.#child?.stop(new Error("it was replaced"));
    this.#child = new Child(this.#findProgram());
    return this.#child;
  }
}

/**
 * @param {Question} question
 * @param {Child} child
 * @returns {Promise<Message>}
 */
async function put({ request, caller, environment }, child) {
  const env = child.environment === environment ? undefined : JSON.parse(environment);
  const line = `${request.slice(0, -1)},"caller":${JSON.stringify({ ...caller, env })}}\n`;
  const answer = JSON.parse(await child.exchange(line));
  if (typeof answer !== "object" || !answer) throw new Error("its answer is not a JSON object");
  child.hasAnswered = true;
  // With a failure, the line may not have been read.
  child.environment = answer.failures ? "" : environment;
  return answer;
}

/**
 * Returns something that changes when a program is replaced.
 * @param {string} program
 * @returns {string}
 */
function versionOf(program) {
  try {
    const { ino, mtimeMs, size } = statSync(program);
    return `${ino} ${mtimeMs} ${size}`;
  } catch {
    return "";
  }
}

/** Returns the current directory, or nothing if a command has removed it. */
function workingDirectory() {
  try {
    return process.cwd();
  } catch {
    return "";
  }
}

/**
 * Words the refusal of a call that could not be checked.
 * @param {string} cause
 * @returns {string}
 */
export function failure(cause) {
  return `Blocked: guardctl failed (${cause}). Ask the user to run: guardctl doctor`;
}
