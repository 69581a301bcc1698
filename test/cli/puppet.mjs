// An agent for the `command` provider, which does what the last line of its prompt says.
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const prompt = await text(process.stdin);
const [verb, ...words] = prompt.trim().split('\n').at(-1).split(' ');

if (verb === 'hold') {
  process.stdout.write('begun, ');
  while (!existsSync('release')) await setTimeout(20);
  console.log('released');
} else if (verb === 'fail') {
  console.error('the kettle is empty');
  process.exit(3);
} else if (verb === 'files') {
  for (const { name, path } of JSON.parse(process.env.GARYX_ATTACHMENTS)) {
    console.log(name, readFileSync(path, 'hex'));
  }
} else if (verb === 'say') {
  console.log(words.join(' '));
} else if (verb === 'later') {
  const { Client, StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
  const { url, headers } = JSON.parse(readFileSync(process.env.GARYX_MCP_CONFIG)).mcpServers.garyx;
  const client = new Client({ name: 'puppet', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );
  const plan = { delay_seconds: Number(words[0]), prompt: words.slice(1).join(' ') };
  await client.callTool({ name: 'schedule_followup', arguments: plan });
  await client.close();
  console.log('scheduled');
} else {
  console.log(`heard ${JSON.stringify(prompt)}`);
}
