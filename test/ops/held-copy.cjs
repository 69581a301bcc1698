// Preloaded into the CLI, this holds up its copy of a file named "held" until stdin ends.
const { once } = require('node:events');
const fs = require('node:fs/promises');

const { copyFile } = fs;
fs.copyFile = async (source, ...rest) => {
  if (String(source).endsWith('/held')) {
    console.error('The copy is held.');
    await once(process.stdin.resume(), 'end');
  }
  return copyFile(source, ...rest);
};
