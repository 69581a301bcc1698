// The tools, prompts and resources that the conformance suite asks for by name.
// As a program: node conformance-server.mjs legacy|modern
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, Server } from '@modelcontextprotocol/server';
import { hostOnStdio } from '../../mcp/fixtures/hosts.mjs';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const WAV = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=';
const SEALED_STATE = randomUUID();

const text = (value) => ({ type: 'text', text: value });
const image = { type: 'image', data: PNG, mimeType: 'image/png' };
const embedded = (uri) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Embedded.' },
});
const result = (...content) => ({ content });
const messages = (...contents) => ({
  messages: contents.map((content) => ({ role: 'user', content })),
});

const form = (properties, message = 'Please fill this in.') => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties } },
});
const field = (name, type = 'string') => form({ [name]: { type } });
const sampling = (prompt) => ({
  method: 'sampling/createMessage',
  params: { ...messages(text(prompt)), maxTokens: 100 },
});
const roots = { method: 'roots/list', params: {} };
const needs = (inputRequests, requestState) => ({
  resultType: 'input_required',
  inputRequests,
  requestState,
});

/** A handler that asks until it has every answer, and then reports them. */
function asking(questions, { state, reply = (report) => result(text(report)) } = {}) {
  return (args, { inputResponses = {}, requestState }) => {
    const asked = typeof questions === 'function' ? questions(args) : questions;
    if (!Object.keys(asked).every((key) => inputResponses[key])) return needs(asked, state);
    if (requestState() !== state) throw new ProtocolError(-32_602, 'The state was changed.');
    return reply(`state-ok ${JSON.stringify(inputResponses)}`);
  };
}

const titled = ['a', 'b', 'c'].map((value) => ({ const: value, title: value.toUpperCase() }));
const choice = { type: 'string', enum: ['a', 'b', 'c'] };

function conformanceServer(announce) {
  const logs = async (_args, { log }) => {
    for (const line of ['started', 'processing data', 'completed']) {
      await log('info', `Tool ${line}`);
      await sleep(20);
    }
    return result(text('Logged.'));
  };
  const changes = (list) => async () => {
    await announce(`notifications/${list}/list_changed`);
    return result(text('Changed.'));
  };

  const tools = {
    test_simple_text: () => result(text('This is a simple text response for testing.')),
    test_image_content: () => result(image),
    test_audio_content: () => result({ type: 'audio', data: WAV, mimeType: 'audio/wav' }),
    test_embedded_resource: () => result(embedded('test://embedded-resource')),
    test_multiple_content_types: () => result(text('Mixed:'), image, embedded('test://mixed')),
    test_error_handling: () => ({ ...result(text('This tool always fails.')), isError: true }),
    test_tool_with_logging: logs,
    test_logging_tool: logs,
    async test_tool_with_progress(_args, { _meta, notify }) {
      for (const progress of [0, 50, 100]) {
        const params = { progressToken: _meta?.progressToken, progress, total: 100 };
        if (params.progressToken !== undefined)
          await notify({ method: 'notifications/progress', params });
        await sleep(20);
      }
      return result(text('Done.'));
    },
    test_trigger_tool_change: changes('tools'),
    test_trigger_prompt_change: changes('prompts'),
    test_sampling: asking(({ prompt }) => ({ reply: sampling(prompt) })),
    test_missing_capability: asking({ reply: sampling('Hello?') }),
    test_streaming_elicitation: asking({ user: field('name') }),
    test_elicitation: asking(({ message }) => ({
      user: form({ username: { type: 'string' }, email: { type: 'string' } }, message),
    })),
    test_elicitation_sep1034_defaults: asking({
      user: form({
        name: { type: 'string', default: 'John Doe' },
        age: { type: 'integer', default: 30 },
        score: { type: 'number', default: 95.5 },
        status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
        verified: { type: 'boolean', default: true },
      }),
    }),
    test_elicitation_sep1330_enums: asking({
      user: form({
        untitledSingle: choice,
        titledSingle: { type: 'string', oneOf: titled },
        legacyEnum: { ...choice, enumNames: ['A', 'B', 'C'] },
        untitledMulti: { type: 'array', items: choice },
        titledMulti: { type: 'array', items: { anyOf: titled } },
      }),
    }),
    test_input_required_result_elicitation: asking({ user_name: field('name') }),
    test_input_required_result_sampling: asking({
      capital_question: sampling('The capital of France?'),
    }),
    test_input_required_result_list_roots: asking({ client_roots: roots }),
    test_input_required_result_request_state: asking(
      { confirm: field('ok', 'boolean') },
      { state: SEALED_STATE },
    ),
    test_input_required_result_tampered_state: asking(
      { confirm: field('ok', 'boolean') },
      { state: SEALED_STATE },
    ),
    test_input_required_result_multiple_inputs: asking(
      { user_name: field('name'), greeting: sampling('Greet me.'), client_roots: roots },
      { state: SEALED_STATE },
    ),
    test_input_required_result_multi_round(_args, { requestState }) {
      if (requestState() === 'second') return result(text('Done.'));
      return requestState()
        ? needs({ step2: field('color') }, 'second')
        : needs({ step1: field('name') }, 'first');
    },
    test_input_required_result_capabilities(_args, { envelope }) {
      const offered = envelope['io.modelcontextprotocol/clientCapabilities'];
      return needs({
        ...(offered.sampling && { reply: sampling('Hello?') }),
        ...(offered.elicitation && { user: field('name') }),
      });
    },
  };

  const prompts = {
    test_simple_prompt: () => messages(text('This is a simple prompt for testing.')),
    test_prompt_with_arguments: ({ arg1, arg2 }) =>
      messages(text(`arg1='${arg1}', arg2='${arg2}'`)),
    test_prompt_with_embedded_resource: ({ resourceUri }) =>
      messages(embedded(resourceUri), text('Read it.')),
    test_prompt_with_image: () => messages(image, text('Look at it.')),
    test_input_required_result_prompt: asking(
      { user_context: field('context') },
      { reply: (report) => messages(text(report)) },
    ),
  };

  const resources = {
    'test://static-text': { mimeType: 'text/plain', text: 'A static text.' },
    'test://static-binary': { mimeType: 'image/png', blob: PNG },
    'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
  };
  const read = ({ params: { uri } }) => {
    const id = /^test:\/\/template\/(.+)\/data$/.exec(uri)?.[1];
    const content = id
      ? { mimeType: 'application/json', text: JSON.stringify({ id }) }
      : resources[uri];
    if (!content) throw new ProtocolError(-32_602, 'Resource not found', { uri });
    return { contents: [{ uri, ...content }] };
  };

  const listed = (table, more) =>
    Object.keys(table).map((name) => ({ name, description: name, ...more(name) }));
  const run =
    (table) =>
    ({ params }, { mcpReq }) =>
      table[params.name](params.arguments ?? {}, mcpReq);
  const handlers = {
    'tools/list': () => ({ tools: listed(tools, () => ({ inputSchema: { type: 'object' } })) }),
    'tools/call': run(tools),
    'prompts/list': () => ({ prompts: listed(prompts, () => ({})) }),
    'prompts/get': run(prompts),
    'resources/list': () => ({ resources: listed(resources, (uri) => ({ uri })) }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ name: 'data', uriTemplate: 'test://template/{id}/data' }],
    }),
    'resources/read': read,
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'completion/complete': () => ({ completion: { values: ['paris', 'park'] } }),
  };

  return () => {
    const listChanged = true;
    const capabilities = {
      tools: { listChanged },
      prompts: { listChanged },
      resources: { subscribe: true },
      completions: {},
      logging: {},
    };
    const server = new Server({ name: 'conformance', version: '1' }, { capabilities });
    for (const [method, handler] of Object.entries(handlers))
      server.setRequestHandler(method, handler);
    return server;
  };
}

await hostOnStdio(conformanceServer, process.argv[2]);
