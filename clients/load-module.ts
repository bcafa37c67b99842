import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Jiti, JitiOptions } from 'jiti';
import type { AdapterFactory } from '../adapters/contract.ts';
import { describeValue } from './describe.ts';

type Exports = Record<string, unknown>;

function loader(options?: JitiOptions): Jiti {
  // Every client's process loads it, and `import` would first scan all of it for its exports.
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti');
  const alias = { fencepost: fileURLToPath(new URL('../index.js', import.meta.url)) };
  return createJiti(import.meta.url, { alias, fsCache: false, ...options });
}

/** Compiled code, by a hash of all that went into it. Loading the compiler costs a process more than starting Node. */
export type Compiled = Map<string, string>;

/** A loader that compiles only what `compiled` lacks, and adds that. */
function cachingLoader(compiled: Compiled, options?: JitiOptions): Jiti {
  const compiler = loader();
  return loader({
    ...options,
    transform(source) {
      const key = createHash('sha256').update(JSON.stringify(source)).digest('hex');
      if (compiled.has(key)) return { code: compiled.get(key)! };
      const result = compiler.options.transform!(source);
      if (!result.error) compiled.set(key, result.code);
      return result;
    },
  });
}

/**
 * Loads a user's module, in TypeScript or JavaScript, and returns its exports. The module can import `fencepost` even
 * where the command comes from `npx` and nothing is installed.
 */
export async function loadModule(path: string, compiled: Compiled = new Map()): Promise<Exports> {
  return cachingLoader(compiled).import(resolve(path));
}

function factoryIn(exports: Exports, path: string): AdapterFactory {
  const factory = exports.default ?? exports;
  if (typeof factory === 'function') return factory as AdapterFactory;
  const expected = 'expected export default async ({ endpoints, options }) => store';
  throw new Error(`${path} exports ${describeValue(factory)}; ${expected}`);
}

export const loadFactory = async (path: string, compiled?: Compiled): Promise<AdapterFactory> =>
  factoryIn(await loadModule(path, compiled), path);

/**
 * Returns a function that evaluates an adapter's module afresh, with top-level variables of its own as in a new process.
 * The module is compiled and its packages are loaded here, so that the function waits for no input or output.
 */
export async function factoryCopies(path: string): Promise<() => Promise<AdapterFactory>> {
  const jiti = cachingLoader(new Map(), { moduleCache: false });
  const source = readFileSync(path, 'utf8');
  const evaluation = { filename: resolve(path), async: true, forceTranspile: true };
  const copy = async () => factoryIn((await jiti.evalModule(source, { ...evaluation })) as Exports, path);
  await copy();
  return copy;
}
