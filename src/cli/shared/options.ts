// These read the values of options.
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { expandTilde } from '../../config/home.ts';

/** Gathers the values of an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses an option's value as a whole number from 1 to `max`. */
export function wholeNumber(max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^[1-9]\d*$/.test(value) && Number(value) <= max) return Number(value);
    const range = max === Number.MAX_SAFE_INTEGER ? 'above 0' : `from 1 to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** A folder as the gateway must be told of it, since its working folder is not the user's. */
export function folderForGateway(given: string): string {
  return resolve(expandTilde(given, process.env));
}

/** A folder as garyx.json must hold it. A `~` or a variable stays, for the loader to expand. */
export function folderForConfig(given: string): string {
  return /^[^~$]/.test(given) ? resolve(given) : given;
}
