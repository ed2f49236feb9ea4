import { createHash } from "node:crypto";
import { announce, INSTALLED, marks, objection } from "./ask.js";

/**
 * @typedef {Record<string, string>} Environment
 * @typedef {{id: string, parentID?: string}} Session
 * @typedef {{type: string, properties?: {info?: Session}}} BusEvent
 * @typedef {{tool: string, sessionID: string}} Use
 *
 * @typedef {object} Host what OpenCode 2 gives a plugin
 * @property {{version?: string}} [app]
 * @property {{directory: string}} location
 * @property {{get(input: {sessionID: string}): Promise<Session>}} session
 * @property {Hooks<Use & {input: unknown}>} tool
 * @property {Hooks<{shell: string, env: Environment}>} shell
 */

/**
 * @template Event
 * @typedef {{hook(name: string, handler: (event: Event) => unknown): Promise<unknown>}} Hooks
 */

/**
 * A subagent's work belongs to the conversation that it serves.
 * @type {Map<string, string>}
 */
const conversations = new Map();

/**
 * @param {string} id a session's
 * @returns {string}
 */
function conversationOf(id) {
  return conversations.get(id) ?? id;
}

/** @param {Session} session */
function remember({ id, parentID }) {
  conversations.set(id, parentID ? conversationOf(parentID) : id);
}

/**
 * @param {Use} use
 * @param {unknown} input
 * @param {string | undefined} cwd
 * @returns {Promise<void>}
 */
async function check({ tool, sessionID }, input, cwd) {
  const session = conversationOf(sessionID);
  const reason = await objection({ tool_name: tool, tool_input: input, session_id: session, cwd });
  if (reason) throw new Error(reason);
}

/**
 * The form that OpenCode 1 and Kilo load.
 * @param {{directory?: string}} [project]
 * @returns {Promise<object>} the handlers
 */
async function server(project) {
  announce();
  return {
    /** @param {{shell?: string}} config */
    config: async (config) => {
      if (INSTALLED.shell) config.shell = INSTALLED.shell;
    },
    /** @param {{event: BusEvent}} input */
    event: async ({ event }) => {
      const session = event.properties?.info;
      if (event.type.startsWith("session.") && session?.parentID) remember(session);
    },
    /** @type {(input: {sessionID?: string}, output: {env: Environment}) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      // The user's own terminals have no session.
      if (sessionID) Object.assign(env, marks(conversationOf(sessionID)));
    },
    /** @type {(use: Use, output: {args?: unknown}) => Promise<void>} */
    "tool.execute.before": (use, output) => check(use, output.args, project?.directory),
  };
}

/**
 * The form that OpenCode 2 loads.
 * @param {Host} host
 * @returns {Promise<void>}
 */
async function setup(host) {
  // OpenCode 1 and Kilo have a loader that may call this too, with no tools to hook.
  if (!host.tool?.hook) return;
  await host.tool.hook("execute.before", async (use) => {
    if (!conversations.has(use.sessionID)) {
      await host.session.get({ sessionID: use.sessionID }).then(remember, () => {});
    }
    await check(use, use.input, host.location.directory);
  });
  await host.shell.hook("create.before", (command) => {
    if (INSTALLED.shell) command.shell = INSTALLED.shell;
    const env = Object.assign(command.env, marks());
    // The session's id is put in only after this hook.
    Object.defineProperty(env, "GUARDCTL_SESSION", {
      get: () => conversationOf(env.OPENCODE_SESSION_ID ?? ""),
      set: () => {},
    });
  });
  announce(host.app?.version ?? "2");
}

// OpenCode 2 loads only one plugin of an id, and each scope may have a copy.
const place = createHash("sha256")
  .update(import.meta.url)
  .digest("hex");

export default { id: `guardctl.${place.slice(0, 8)}`, server, setup };
