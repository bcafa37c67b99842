import { readFile } from 'node:fs/promises';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';

const largestFile = 1024 * 1024;

export interface YamlFile {
  document: Document;
  /** An error about one place in the file, with its line. */
  errorAt(this: void, path: readonly PropertyKey[], problem: string): Error;
}

/** Parses a file that a user wrote. Broken syntax is thrown with its line, and `hint` follows if there is no file. */
export async function loadYaml(file: string, hint = ''): Promise<YamlFile> {
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot read ${file} (${code})${hint && `; ${hint}`}`);
  });
  if (bytes.length > largestFile) throw new Error(`${file} is larger than 1 MiB, which is more than is ever needed`);
  const lineCounter = new LineCounter();
  const document = parseDocument(new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'), {
    lineCounter,
    prettyErrors: false,
  });
  const at = (offset: number, problem: string) => new Error(`${file}:${lineCounter.linePos(offset).line}: ${problem}`);
  const [error] = document.errors;
  if (error) throw at(error.pos[0], error.message);
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      throw at(
        alias.range![0],
        `YAML takes *${alias.source} for an alias, and nothing has that name; put it in quotes`,
      );
    },
  });

  function errorAt(path: readonly PropertyKey[], problem: string): Error {
    const parent = document.getIn(path.slice(0, -1), true);
    const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
    const node = pair ? pair.key : document.getIn(path, true);
    if (isNode(node) && node.range) return at(node.range[0], problem);
    return path.length > 0 ? errorAt(path.slice(0, -1), problem) : new Error(`${file}:1: ${problem}`);
  }
  return { document, errorAt };
}

/** YAML reads `7.10` and `0123` as the numbers 7.1 and 123, where a command or an adapter wants what was typed. */
function keepNumbersAsTyped(node: unknown): void {
  if (!isNode(node)) return;
  visit(node, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'number') scalar.value = scalar.source;
    },
  });
}

/**
 * Reads such a file by a schema. What is wrong with it is thrown with its line. `texts` names the top-level fields in
 * which a number is text.
 */
export async function readYaml<Content>(
  file: string,
  schema: z.ZodType<Content>,
  { hint, texts = [] }: { hint?: string; texts?: readonly string[] } = {},
): Promise<{ content: Content } & Pick<YamlFile, 'errorAt'>> {
  const { document, errorAt } = await loadYaml(file, hint);
  for (const field of texts) keepNumbersAsTyped(isMap(document.contents) && document.get(field, true));
  const parsed = schema.safeParse(document.toJS());
  if (parsed.success) return { content: parsed.data, errorAt };
  // A misspelt field also shows as a missing one, and the spelling is the cause.
  const { issues } = parsed.error;
  const misspelt = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (misspelt) throw errorAt([...misspelt.path, misspelt.keys[0]], `there is no field "${misspelt.keys[0]}" here`);
  const [{ path, message }] = issues;
  const field = path.findLast((step) => typeof step === 'string');
  throw errorAt(path, field === undefined ? message : `${field}: ${document.hasIn(path) ? message : 'it is missing'}`);
}
