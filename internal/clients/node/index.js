// The API is described in index.d.ts.
import { programPath } from "./program.js";
import { failure, Server, TimeoutError } from "./server.js";

export { programPath };

/** guardctl itself gives up shortly before this. */
const TIMEOUT_MS = 60_000;

/**
 * The request's name for each option.
 * @type {Record<Exclude<keyof import("./index.js").Options, "timeout">, string>}
 */
const FIELDS = {
  cwd: "cwd",
  env: "env",
  dialect: "dialect",
  kind: "kind",
  session: "session",
  endsSession: "ends_session",
  shellPid: "shell_pid",
  runtimePid: "runtime_pid",
  ownProcessGroup: "own_process_group",
  runtime: "runtime",
  tool: "tool",
  path: "path",
  delete: "delete",
  pid: "pid",
  signal: "signal",
};

const server = new Server(programPath);

/** @type {typeof import("./index.js").check} */
export async function check(command, options) {
  try {
    const { timeout, ...fields } = options ?? {};
    return decisionFrom(await server.ask(requestFor(command, fields), {}, timeout ?? TIMEOUT_MS));
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const rule = error instanceof TimeoutError ? "try-again" : "broken-guard";
    return decisionFrom({
      verdict: "deny",
      reason: failure(message),
      denials: [{ rule, message }],
    });
  }
}

/** @type {typeof import("./index.js").close} */
export function close() {
  return server.close();
}

/**
 * @param {string} command
 * @param {import("./index.js").Options} options
 * @returns {object}
 */
function requestFor(command, options) {
  if (typeof command !== "string") throw new TypeError("the command is not a string");
  /** @type {Record<string, unknown>} */
  const request = { text: command, runtime_pid: process.pid };
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(FIELDS, name)) throw new TypeError(`check has no option "${name}"`);
    if (value === undefined || value === null) continue;
    request[FIELDS[/** @type {keyof typeof FIELDS} */ (name)]] = value;
  }
  return request;
}

/**
 * @param {Record<string, any>} answer
 * @returns {import("./index.js").Decision}
 */
function decisionFrom(answer) {
  const { verdict } = answer;
  if (verdict !== "allow" && verdict !== "deny") throw new Error("its answer has no verdict");
  return {
    denied: verdict !== "allow",
    verdict,
    reason: "",
    retry: "",
    suggestion: "",
    denials: [],
    policy_warnings: [],
    effects: [],
    gaps: [],
    failures: [],
    warnings: [],
    version: 1,
    ...answer,
  };
}
