import { VERSION } from '../package.ts';

// Scripts ask for the version often, and it needs nothing loaded.
if (process.argv[2] === '--version') console.log(VERSION);
else await (await import('./program.ts')).runProgram();
