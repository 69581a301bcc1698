// What the tests of a thread's views share.
import { expect } from 'vitest';

export const conversation = (page) => page.getByRole('region', { name: 'Conversation' });
export const messageBox = (page) => page.getByRole('textbox', { name: 'Message' });

export async function say(page, text) {
  await messageBox(page).fill(text);
  await messageBox(page).press('Enter');
  await expect.poll(() => messageBox(page).inputValue()).toBe('');
}
