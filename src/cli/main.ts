import manifest from '../../package.json' with { type: 'json' };
import type * as Program from './program.ts';

// Scripts ask for the version often, and it needs nothing loaded.
if (process.argv[2] === '--version') console.log(manifest.version);
else if (!process.getBuiltinModule) {
  // The build loads nothing without it, not even `doctor`.
  const found = `Garyx needs Node ${manifest.engines.node}, and this is ${process.versions.node}.`;
  console.error(`${found} Install a newer Node.`);
  process.exitCode = 1;
} else {
  const { Loader } = await import('./loader.ts');
  const program = new Loader(import.meta.dirname).require('./program.cjs') as typeof Program;
  await program.runProgram(process.argv.slice(2));
}
