/** A reply with the text that it answers, which the agent has not seen. A command stays as it is. */
export function withQuote(text: string, quoted: string | undefined): string {
  if (!quoted || text.startsWith('/')) return text;
  return `${text}\n\nIn reply to:\n${quoted.replace(/^/gm, '> ')}`.trim();
}
