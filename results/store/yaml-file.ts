import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type Document, isAlias, isMap, isNode, isScalar, Lexer, type Node, parseDocument, Parser, visit } from 'yaml';
import type { z } from 'zod';
import { lostBytes, textOf } from '../../checker/history/text.ts';
import { addSecretsIn, maskQuoted } from '../../secrets/mask.ts';

const largestFile = 1024 * 1024;
const most = { tokens: 200_000, depth: 50, fields: 1000, aliases: 100 };

export interface YamlFile {
  document: Document;
  /** An error about one place in the file, with its line. */
  errorAt(this: void, path: readonly PropertyKey[], problem: string): Error;
}

/**
 * Throws at the first limit that the text passes. The library compares each key with all others and looks through the
 * whole file for each alias, so this comes first, and takes one token at a time.
 */
function refuseTooMuch(text: string, at: (offset: number, problem: string) => Error): void {
  const parser = new Parser();
  const refusal = (what: string) => at(parser.offset, `${what}, which is the limit`);
  let [tokens, aliases] = [0, 0];
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    const inner = parser.stack.at(-1);
    const isInMap = inner?.type === 'block-map' || (inner?.type === 'flow-collection' && inner.start.source === '{');
    if (isInMap && inner.items.length > most.fields + 1) throw refusal(`a map has more than ${most.fields} keys`);
    if (parser.stack.length > most.depth + 2) throw refusal(`lists and maps nest more than ${most.depth} deep`);
    if (token[0] === '*' && ++aliases > most.aliases) throw refusal(`the file has more than ${most.aliases} aliases`);
    if (++tokens > most.tokens) throw refusal(`the file has more than ${most.tokens} tokens`);
  }
}

/** Parses a file that a user wrote. Broken syntax is thrown with its line, and `hint` follows if there is no file. */
export async function loadYaml(file: string, hint = ''): Promise<YamlFile> {
  const bytes = await buffer(createReadStream(file, { end: largestFile })).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot read ${file} (${code})${hint && `; ${hint}`}`);
  });
  if (bytes.length > largestFile) throw new Error(`${file} is larger than 1 MiB, which is more than is ever needed`);
  const text = textOf(bytes).replace(/\r\n?/g, '\n');
  function at(offset: number, problem: string): Error {
    const line = text.slice(0, offset).split('\n').length;
    // A problem may quote its line, as for `password: *abc`.
    addSecretsIn(text.split('\n')[line - 1]);
    return new Error(`${file}:${line}: ${maskQuoted(problem)}`);
  }
  refuseTooMuch(text, at);
  const document = parseDocument(text, { prettyErrors: false });
  visit(document, {
    Scalar(_, { source, range }) {
      if (source?.includes(lostBytes)) throw at(range![0], 'this line is not UTF-8; save the file as UTF-8');
    },
  });
  const [error] = document.errors;
  if (error) throw at(error.pos[0], error.message);
  const anchors = new Map<string, Node>();
  visit(document, {
    Node(_, node, parents) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isAlias(node)) return;
      const [target, name] = [anchors.get(node.source), `*${node.source}`];
      if (!target)
        throw at(node.range![0], `YAML takes ${name} for an alias, and nothing has that name; put it in quotes`);
      if (parents.includes(target)) throw at(node.range![0], `the alias ${name} stands inside what it names`);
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
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw errorAt([], (error as Error).message);
  }
  const parsed = schema.safeParse(data);
  if (parsed.success) return { content: parsed.data, errorAt };
  // A misspelt field also shows as a missing one, and the spelling is the cause.
  const { issues } = parsed.error;
  const misspelt = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (misspelt) throw errorAt([...misspelt.path, misspelt.keys[0]], `there is no field "${misspelt.keys[0]}" here`);
  const [{ path, message }] = issues;
  const field = path.findLast((step) => typeof step === 'string');
  throw errorAt(path, field === undefined ? message : `${field}: ${document.hasIn(path) ? message : 'it is missing'}`);
}
