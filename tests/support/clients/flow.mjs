// Search, read and record with the TypeScript SDK's client. The arguments are the two servers' commands, as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [fulltext, review] = await Promise.all(
  process.argv.slice(2).map(async (given) => {
    const [command, ...args] = JSON.parse(given);
    const client = new Client({ name: "typescript", version: "1" });
    await client.connect(new StdioClientTransport({ command, args, env: process.env }));
    await client.listTools(); // From here on it checks each result against its schema.
    return client;
  }),
);
const call = async (client, name, values) => (await client.callTool({ name, arguments: values })).structuredContent;

const [hit] = (await call(fulltext, "search_fulltext", { query: "thimble" })).results;
const { attachment_key, chunk_index, chunk_sha256 } = hit.source_locator;
const { text, doi, source_locator } = await call(fulltext, "get_fulltext_chunk", { attachment_key, chunk_index, chunk_sha256 });
await call(fulltext, "library_status", {});
const { review_id } = await call(review, "review_create", { title: "Tea", question: "Does it work?" });
const row = { paper_ref: doi, outcome: "Sleep", study_design: "Trial", quote: text.match(/We randomly[^.]+/)[0] };
console.log(JSON.stringify(await call(review, "evidence_record", { review_id, source_locator, ...row })));
await Promise.all([fulltext.close(), review.close()]);
