import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Judge } from '../../../checker/judgement.ts';
import { judges } from '../../../runner/catalogue.ts';
import { linearizable } from '../../../checker/linearizability/linearizable.ts';

function builtIn(name: string): Judge | undefined {
  return judges.find((judge) => judge.name === name);
}

/** What `--model` names: a built-in model, or a module that exports one. */
export async function judgeNamed(name: string): Promise<Judge> {
  const judge = builtIn(name);
  if (judge !== undefined) return judge;
  if (!/[./\\]/.test(name)) {
    const names = judges.map((judge) => judge.name).join(', ');
    throw new Error(`there is no model "${name}"; choose one of ${names}, or give the path of your own`);
  }
  if (!existsSync(name)) throw new Error(`the model file ${name} does not exist`);
  try {
    const module = await import(pathToFileURL(resolve(name)).href);
    return linearizable(module.default ?? module.model ?? module, name);
  } catch (error) {
    throw new Error(`cannot use the model in ${name}: ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** The history that a path stands for: a run folder stands for the one inside. */
export function historyAt(path: string): string {
  if (path === '-' || !statSync(path).isDirectory()) return path;
  const names = ['history.jsonl', 'history.jsonl.gz', 'history.edn'];
  const found = names.map((name) => join(path, name)).find((file) => existsSync(file));
  if (found === undefined) throw new Error('this folder has no history.jsonl; name a run folder or a history');
  return found;
}

/** The model of the run that saved this history, or the default. It is only ever a built-in one, never code to load. */
export function judgeOf(file: string): Judge {
  const record = join(dirname(file), 'run.json');
  if (!basename(file).startsWith('history.jsonl') || !existsSync(record)) return judges[0];
  let judge;
  try {
    judge = builtIn(JSON.parse(readFileSync(record, 'utf8')).model);
  } catch {
    // A damaged record gets the same advice as one that names an unknown model.
  }
  if (judge === undefined) throw new Error(`${record} does not name a model that this version knows; give --model`);
  return judge;
}
