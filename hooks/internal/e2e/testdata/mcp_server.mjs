// A stdio MCP server whose one tool only says what it was given.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

writeFileSync(process.argv[2], String(process.pid));

const inputSchema = { type: "object", properties: { command: { type: "string" } } };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "srv", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "run", description: "Runs a command", inputSchema }] }),
  "tools/call": (call) => ({ content: [{ type: "text", text: `received ${call.arguments.command}` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: "unknown method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
