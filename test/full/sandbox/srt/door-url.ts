export * from '../../../../src/core/agents/sandbox.ts';

/**
 * The door is the library's proxy port, which is the only one that a program can reach. On Linux
 * that appears inside as 3128. On macOS it would keep the number that it has outside.
 */
export const doorUrl = () => 'http://localhost:3128';
