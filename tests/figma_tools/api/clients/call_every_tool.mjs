// Usage: node call_every_tool.mjs CLIENT, with {url, key, calls} on standard input. Prints what came back.
import { json } from "node:stream/consumers";

const { url, key, calls } = await json(process.stdin);
const { Client, StreamableHTTPClientTransport } =
  process.argv[2] === "sdk"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const options = process.argv[2] === "negotiating" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "tests", version: "1" }, options);
const transport = new StreamableHTTPClientTransport(new URL(url), {
  requestInit: { headers: { Authorization: `Bearer ${key}` } },
});
await client.connect(transport);

const { tools } = await client.listTools();
const results = {};
for (const { name } of tools) results[name] = await client.callTool({ name, arguments: calls[name] });
const refusal = await client.callTool({ name: "read_comments", arguments: {} });
console.log(JSON.stringify({ version: transport.protocolVersion, results, refusal }));
await client.close();
