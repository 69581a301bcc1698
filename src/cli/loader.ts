// Compiling would be two fifths of a start, so the build keeps V8's bytecode beside the bundle. It
// is written by the build alone, where a sandbox protects it as it does the rest of Garyx's code.
// Node 20 takes bytecode only through `Script`, which is why the bundle is CommonJS and loaded here.

// An `import` of these would also load all that they offer lazily.
const { mkdirSync, readFileSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { join } = process.getBuiltinModule('node:path');
const { Script } = process.getBuiltinModule('node:vm');
const { crc32 } = process.getBuiltinModule('node:zlib');

const CHECKSUM_BYTES = 4;
const OPENING = Buffer.from('(function (exports, require, module, __filename, __dirname) {');
const CLOSING = Buffer.from('\n})');

interface Chunk {
  script: InstanceType<typeof Script>;
  module: { exports: unknown };
}

/** Runs the CommonJS chunks of one folder. A chunk without sound bytecode is simply compiled. */
export class Loader {
  readonly #folder: string;
  readonly #bytecodeFolder: string;
  readonly #requirePackage: NodeJS.Require;
  readonly #chunks = new Map<string, Chunk>();

  constructor(folder: string) {
    const { version, platform, arch } = process;
    this.#folder = folder;
    this.#bytecodeFolder = join(folder, 'bytecode', `${version}-${platform}-${arch}`);
    this.#requirePackage = createRequire(`${folder}/`);
  }

  readonly require = (id: string): unknown => {
    if (!id.startsWith('./')) return this.#requirePackage(id);
    const name = id.slice('./'.length);
    return (this.#chunks.get(name) ?? this.#run(name)).module.exports;
  };

  /** Saves all that has been compiled so far. */
  saveBytecode(): void {
    mkdirSync(this.#bytecodeFolder, { recursive: true });
    for (const [name, { script }] of this.#chunks) {
      const bytecode = script.createCachedData();
      const checksum = checksumOf(readFileSync(join(this.#folder, name)), bytecode);
      writeFileSync(this.#bytecodePath(name), Buffer.concat([bytecode, checksum]));
    }
  }

  #run(name: string): Chunk {
    const filename = `${this.#folder}/${name}`;
    const source = readFileSync(filename);
    // Joined as text, it would be copied once more, and encoded again for its checksum.
    const script = new Script(Buffer.concat([OPENING, source, CLOSING]).toString(), {
      // Bytecode keeps the name that it was made with, wherever it is installed later.
      filename: `dist/${name}`,
      cachedData: this.#bytecodeOf(name, source),
    });
    const module = { exports: {} };
    // Chunks may require one another in a circle.
    this.#chunks.set(name, { script, module });
    try {
      script.runInThisContext()(module.exports, this.require, module, filename, this.#folder);
    } catch (error) {
      this.#chunks.delete(name);
      throw error;
    }
    return { script, module };
  }

  /** V8 refuses bytecode that other flags made, but would run what is damaged or out of date. */
  #bytecodeOf(name: string, source: Buffer): Buffer | undefined {
    const saved = readIfAble(this.#bytecodePath(name));
    if (!saved) return undefined;
    const bytecode = saved.subarray(0, -CHECKSUM_BYTES);
    const isSound = checksumOf(source, bytecode).equals(saved.subarray(-CHECKSUM_BYTES));
    return isSound ? bytecode : undefined;
  }

  #bytecodePath(name: string): string {
    return `${this.#bytecodeFolder}/${name}.bin`;
  }
}

function readIfAble(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

function checksumOf(source: Buffer, bytecode: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(bytecode, crc32(source)));
  return checksum;
}
