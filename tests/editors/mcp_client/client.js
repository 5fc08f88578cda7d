// Usage: node client.js KIND CALLS. Makes the calls to `lodemap mcp`, and prints what came back.

const [kind, calls] = process.argv.slice(2);
const [clientModule, stdioModule] =
  kind === "v1"
    ? ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"]
    : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const { Client } = await import(clientModule);
const { StdioClientTransport } = await import(stdioModule);

const options = kind === "stateless" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "typescript-client", version: "1" }, options);
await client.connect(
  new StdioClientTransport({ command: "lodemap", args: ["mcp"], env: process.env }),
);
try {
  const { tools } = await client.listTools();
  const results = [];
  for (const [name, args] of JSON.parse(calls)) {
    results.push(await client.callTool({ name, arguments: args }));
  }
  const revision = client.getNegotiatedProtocolVersion?.();
  console.log(JSON.stringify({ revision, instructions: client.getInstructions(), tools, results }));
} finally {
  await client.close();
}
