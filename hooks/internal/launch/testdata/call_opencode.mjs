// Loads the plugin, makes one call as OpenCode 1 and as OpenCode 2 would, and prints any refusal.
const [plugin, tool, command] = process.argv.slice(2);
const { default: definition, ...others } = await import(plugin);
if (Object.keys(others).length > 0) throw new Error("OpenCode 1 may take every export for a plugin");

const directory = process.cwd();
const hooks = {};
const hook = async (name, handler) => (hooks[name] = handler);
const session = { hook, get: async ({ sessionID }) => ({ id: sessionID }) };
await definition.setup({ location: { directory }, session, tool: { hook }, shell: { hook } });
const handlers = await definition.server({ directory });

const use = { tool, sessionID: "s" };
const refusal = (call) => call.then(() => "", (error) => error.message);
const first = await refusal(handlers["tool.execute.before"](use, { args: { command } }));
const second = await refusal(hooks["execute.before"]({ ...use, input: { command } }));
if (first !== second) throw new Error(`OpenCode 1 is told "${first}", and OpenCode 2 "${second}"`);
process.stdout.write(first);
