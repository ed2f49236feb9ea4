import { createHash } from "node:crypto";
import { announce, end, INSTALLED, marks, notes, objection, start } from "./ask.js";

/**
 * @typedef {Record<string, string>} Environment
 * @typedef {{id: string, parentID?: string}} Session
 * @typedef {{type: string, properties?: {info?: Session}}} BusEvent
 * @typedef {{tool: string, sessionID: string}} Use
 * @typedef {{output?: unknown, content?: string | object[]}} Result
 * @typedef {Use & {id: string, input: unknown, result?: Result}} Execution
 * @typedef {{data: {sessionID: string}}} Deletion
 *
 * @typedef {object} Host what OpenCode 2 gives a plugin
 * @property {{version?: string}} [app]
 * @property {{directory: string}} location
 * @property {{get(input: {sessionID: string}): Promise<Session>} & Hooks<{sessionID: string}>} session
 * @property {{subscribe(filter: {types: string[]}): AsyncIterable<Deletion>}} event
 * @property {Hooks<Execution>} tool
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
 * Neither resuming a conversation nor switching to one raises an event, so its prompt stands for the start.
 * @param {string} id a session's
 * @param {string | undefined} cwd
 * @returns {Promise<void>}
 */
async function noteStart(id, cwd) {
  if (conversationOf(id) !== id) return;
  await start({ session_id: id, cwd, mute: true });
}

/**
 * @param {string} id a session's
 * @returns {Promise<void>}
 */
async function noteDeletion(id) {
  conversations.delete(id);
  await end({ session_id: id });
}

/**
 * Adds the notes to a result, which has parts, or else only its output.
 * @param {Use} use
 * @param {Result} [result]
 * @returns {Promise<void>}
 */
async function addNotes({ sessionID }, result) {
  const key = result?.content?.length ? "content" : "output";
  const before = result?.[key];
  if (!result || (typeof before !== "string" && key !== "content")) return;
  const text = await notes({ session_id: conversationOf(sessionID) });
  if (!text) return;
  if (Array.isArray(before)) result.content = [...before, { type: "text", text }];
  else result[key] = `${before}\n\n${text}`;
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
      if (event.type === "session.deleted" && session) await noteDeletion(session.id);
    },
    /** @type {(input: {sessionID: string}) => Promise<void>} */
    "chat.message": ({ sessionID }) => noteStart(sessionID, project?.directory),
    /** @type {(input: {sessionID?: string}, output: {env: Environment}) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      // The user's own terminals have no session.
      if (sessionID) Object.assign(env, marks(conversationOf(sessionID)));
    },
    /** @type {(use: Use, output: {args?: unknown}) => Promise<void>} */
    "tool.execute.before": (use, output) => check(use, output.args, project?.directory),
    "tool.execute.after": addNotes,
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
  const cwd = host.location.directory;
  /** @param {string} sessionID */
  const lookUp = async (sessionID) => {
    if (conversations.has(sessionID)) return;
    await host.session.get({ sessionID }).then(remember, () => {});
  };
  // The tools that `execute` calls share its id, and answer its code rather than the model.
  const runningCode = new Set();
  await host.tool.hook("execute.before", async (use) => {
    await lookUp(use.sessionID);
    await check(use, use.input, cwd);
    if (use.tool === "execute") runningCode.add(use.id);
  });
  await host.tool.hook("execute.after", async (use) => {
    if (use.tool === "execute") runningCode.delete(use.id);
    if (!runningCode.has(use.id)) await addNotes(use, use.result);
  });
  await host.session.hook("context", async ({ sessionID }) => {
    await lookUp(sessionID);
    await noteStart(sessionID, cwd);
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
  followDeletions(host).catch(() => {}); // it ends when the plugin is unloaded
  announce(host.app?.version ?? "2");
}

/**
 * @param {Host} host
 * @returns {Promise<void>}
 */
async function followDeletions(host) {
  for await (const { data } of host.event.subscribe({ types: ["session.deleted"] })) {
    await noteDeletion(data.sessionID);
  }
}

// OpenCode 2 loads only one plugin of an id, and each scope may have a copy.
const place = createHash("sha256")
  .update(import.meta.url)
  .digest("hex");

export default { id: `guardctl.${place.slice(0, 8)}`, server, setup };
