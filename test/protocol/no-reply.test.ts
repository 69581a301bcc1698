import { expect, test } from 'vitest';
import { beforeNoReply, isNoReply, withoutNoReply } from '../../src/protocol/replies/no-reply.ts';

test.each([
  ...['NO_REPLY', '**NO_REPLY**', '`NO_REPLY`', '"NO_REPLY."', '_NO\\_REPLY_', '[NO_REPLY]'],
  ...[
    'no_reply',
    '# NO_REPLY',
    '> NO_REPLY',
    '```text\nNO_REPLY\n```',
    '\n NO_REPLY!\r\n',
    '<NO_REPLY/>',
  ],
])('%j says nothing', (message) => {
  expect(isNoReply(message)).toBe(true);
});

test.each([
  ['All green. NO_REPLY', 'All green.'],
  ['All green.\n\n**NO_REPLY**\n', 'All green.'],
  ['Nothing changed — `NO_REPLY`', 'Nothing changed'],
  ['一切正常NO_REPLY', '一切正常'],
  ['NO_REPLY: the build is still queued.', 'the build is still queued.'],
  ['One.\nNO_REPLY\nTwo.', 'One.\nTwo.'],
])('of the report %j, %j is shown', (report, shown) => {
  expect(withoutNoReply(report, true)).toBe(shown);
  expect(isNoReply(report)).toBe(false);
});

test('words that only look like it stay, and so does an answer about it', () => {
  for (const text of ['Set NO_REPLY_ADDRESS', 'no_reply@example.com', 'No reply', 'MY_NO_REPLY']) {
    expect(withoutNoReply(text, true)).toBe(text);
  }
  expect(withoutNoReply('The constant is `NO_REPLY`.', false)).toBe('The constant is `NO_REPLY`.');
});

test('no part of it is shown while it is being written', () => {
  const message = 'Done. **NO_REPLY**';
  for (let end = 6; end <= message.length; end++) {
    expect(beforeNoReply(message.slice(0, end))).toBe('Done. ');
  }
  expect(beforeNoReply('NOT now.')).toBe('NOT now.');
});
