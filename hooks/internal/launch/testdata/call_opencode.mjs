// Loads the plugin, makes one call as OpenCode would, and prints any refusal.
const [plugin, tool, command] = process.argv.slice(2);
const [start, ...others] = Object.values(await import(plugin));
if (others.length > 0) throw new Error("OpenCode would take every export for a plugin");

const handlers = await start({ directory: process.cwd() });
const input = { tool: tool === "shell" ? "bash" : tool };
await handlers["tool.execute.before"](input, { args: { command } }).catch((error) =>
  process.stdout.write(error.message),
);
