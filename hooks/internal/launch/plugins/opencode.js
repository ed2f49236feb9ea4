import { INSTALLED, objection } from "./ask.js";

/**
 * @typedef {object} Handlers
 * @property {(config: {shell?: string}) => Promise<void>} config
 * @property {(input: {tool: string}, output: {args?: Record<string, unknown>}) => Promise<void>} before
 */

/**
 * OpenCode takes every export for a plugin, so this is the only one.
 * @param {{directory?: string}} [project]
 * @returns {Promise<{config: Handlers["config"], "tool.execute.before": Handlers["before"]}>}
 */
export const Guardctl = async (project) => ({
  config: async (config) => {
    if (INSTALLED.shell) config.shell = INSTALLED.shell;
  },
  "tool.execute.before": async (input, output) => {
    const payload = { input, output, cwd: project?.directory };
    const reason = await objection("opencode", payload, output.args);
    if (reason) throw new Error(reason);
  },
});
