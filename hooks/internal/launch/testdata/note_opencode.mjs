// Loads the plugin, goes through a prompt and a tool's result as OpenCode 1 would, and prints that result.
const { default: definition } = await import(process.argv[2]);
const handlers = await definition.server({ directory: process.cwd() });
const result = { output: "done" };
await handlers["chat.message"]({ sessionID: "s" });
await handlers["tool.execute.after"]({ tool: "bash", sessionID: "s" }, result);
process.stdout.write(result.output);
