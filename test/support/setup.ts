import { afterAll } from 'vitest';
import { cleanUpFile } from './scratch.ts';

afterAll(cleanUpFile);
