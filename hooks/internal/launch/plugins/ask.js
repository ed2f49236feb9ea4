// Asks guardctl about a tool call, whatever the runtime's approval mode.
import { execFile } from "node:child_process";
import process from "node:process";
import { failure, Server, TimeoutError } from "../../../../internal/clients/node/server.js";

/**
 * @typedef {object} Installed
 * @property {string[]} argv
 * @property {string} server
 * @property {string} killWords
 * @property {string} missing
 * @property {string} shell
 * @property {string} id
 * @property {string} runtime
 */

export const INSTALLED = /** @type {Installed} */ ({});

const TIMEOUT_MS = 30_000;
const EVENT_TIMEOUT_MS = 10_000;
const DENIED = 2;

// A runtime may load a plugin many times in one process, and one child will do for all.
const servers = /** @type {Record<symbol, Server>} */ (/** @type {unknown} */ (globalThis));
const serverKey = Symbol.for(`guardctl ${INSTALLED.id}`);
servers[serverKey] ??= new Server(() => INSTALLED.server);

/**
 * @typedef {{session_id?: string, cwd?: string}} Conversation
 * @typedef {Conversation & {tool_name: string, tool_input: unknown}} Call
 *
 * @typedef {object} Answer a decision, or the reply to an event
 * @property {string} [verdict]
 * @property {string} [reason]
 * @property {{additionalContext?: unknown}} [hookSpecificOutput]
 */

/**
 * Returns the reason to refuse a call, if there is one. A guard that fails refuses.
 * @param {Call} call
 * @param {number} [timeout] in milliseconds
 * @returns {Promise<string | undefined>}
 */
export async function objection(call, timeout = TIMEOUT_MS) {
  try {
    const answer = await send([], call, timeout);
    if (!answer) return namesKill(call.tool_input) ? INSTALLED.missing : undefined;
    return answer.verdict === "allow" ? undefined : answer.reason || failure("no reason given");
  } catch (error) {
    return failure(error instanceof Error ? error.message : String(error));
  }
}

/**
 * Leaves the evidence that `guardctl doctor` looks for. Call it once the handlers are in place.
 * @param {string} [version] the runtime's own, where it tells
 * @returns {Promise<unknown>} never rejected
 */
export function announce(version) {
  const payload = { hook_event_name: "PluginLoaded", plugin: INSTALLED.id, version };
  return send([], payload, TIMEOUT_MS).catch(() => {});
}

/** @type {string | undefined} */
let latestStarted;

/**
 * Says that a conversation starts or resumes, unless it did so last, and returns what its model should know.
 * With `mute`, that waits for the first call of `notes`.
 * @param {Conversation & {mute?: boolean}} conversation
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
export async function start(conversation, timeout) {
  if (latestStarted && latestStarted === conversation.session_id) return undefined;
  latestStarted = conversation.session_id;
  return tell("--start", { hook_event_name: "SessionStart", ...conversation }, timeout);
}

/**
 * Takes what the model has yet to be told. It is given out once, so ask only where it can be delivered.
 * @param {Conversation} conversation
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
export function notes(conversation, timeout) {
  return tell("--notes", { hook_event_name: "PostToolUse", ...conversation }, timeout);
}

/**
 * Says that a conversation is over, though its process may go on.
 * @param {Conversation} conversation
 * @returns {Promise<unknown>}
 */
export function end(conversation) {
  return tell("--end", { hook_event_name: "SessionEnd", ...conversation });
}

/**
 * Reports an event, and returns any note for the model. No failure may reach the runtime.
 * @param {string} option
 * @param {object} payload
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
async function tell(option, payload, timeout = EVENT_TIMEOUT_MS) {
  try {
    const answer = await send([option], payload, timeout);
    const note = answer?.hookSpecificOutput?.additionalContext;
    return typeof note === "string" ? note : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The variables by which a command's processes are known as the agent's own, once orphaned.
 * @param {string} [session]
 * @returns {Record<string, string>}
 */
export function marks(session = "") {
  return { GUARDCTL_RUNTIME_PID: String(process.pid), GUARDCTL_SESSION: session };
}

/**
 * Returns the guard's answer, or nothing where guardctl is not installed.
 * @param {string[]} options
 * @param {object} payload
 * @param {number} timeout
 * @returns {Promise<Answer | undefined>}
 */
async function send(options, payload, timeout) {
  const deadline = Date.now() + timeout;
  const watch = INSTALLED.argv.filter((word) => word === "--watch");
  try {
    const hook = [INSTALLED.runtime, ...watch, ...options];
    return await servers[serverKey].ask(payload, { hook }, timeout);
  } catch (error) {
    if (error instanceof TimeoutError) throw error;
  }
  // The installed guardctl is gone or broken. Any other may be too old to serve.
  const onPath = ["guardctl", "hook", INSTALLED.runtime];
  // That one may be too old for the option, and would then refuse every tool call.
  if (options.includes("--start")) onPath.push(...watch);
  for (const argv of [INSTALLED.argv, onPath]) {
    try {
      return await runHook([...argv, ...options], payload, Math.max(deadline - Date.now(), 1));
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ENOENT") throw error;
    }
  }
  return undefined;
}

/**
 * Looks in the arguments that hold commands or code. Paths and descriptions do not count.
 * @param {unknown} input
 * @returns {boolean}
 */
function namesKill(input) {
  if (typeof input === "string") {
    return new RegExp(`\\b(${INSTALLED.killWords})\\b`, "i").test(input);
  }
  if (Array.isArray(input)) return input.some(namesKill);
  if (!input) return false;
  const { command, commands, cmd, code } = /** @type {Record<string, unknown>} */ (input);
  return [command, commands, cmd, code].some(namesKill);
}

/**
 * @param {string[]} argv
 * @param {object} payload
 * @param {number} timeout
 * @returns {Promise<Answer>}
 */
async function runHook([program = "", ...args], payload, timeout) {
  const input = JSON.stringify(payload);
  const options = { env: process.env, windowsHide: true, timeout, killSignal: 9 };
  /** @type {[import("node:child_process").ExecFileException | null, string, string]} */
  const [error, stdout, stderr] = await new Promise((resolve) => {
    const hook = execFile(program, args, options, (...outcome) => resolve(outcome));
    // The guard may answer before it has read everything.
    hook.stdin?.on("error", () => {}).end(input);
  });
  if (!error) return stdout ? JSON.parse(stdout) : { verdict: "allow" };
  if (error.code === DENIED && stderr) return { reason: stderr.trim() };
  if (error.killed) throw new TimeoutError("no answer in time");
  if (typeof error.code === "string") throw error;
  throw new Error(`exit status ${error.code ?? error.signal} ${stderr}`.trim());
}
