import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Judge } from '../../../checker/judgement.ts';
import { builtInJudge } from '../../../checker/linearizability/built-in-judge.ts';
import { casRegister } from '../../../checker/linearizability/models/cas-register.ts';

const defaultJudge = builtInJudge(casRegister);

// The other models, and the workloads and protocols of the catalogue, take longer to load than a small file to judge.
const models = () => import('../../../checker/linearizability/linearizable.ts');
const allJudges = async () => (await import('../../../runner/catalogue.ts')).judges;

async function builtIn(name: unknown): Promise<Judge | undefined> {
  const isNamed = (judge: Judge) => judge.name === name;
  if (isNamed(defaultJudge)) return defaultJudge;
  return (await models()).modelJudges.find(isNamed) ?? (await allJudges()).find(isNamed);
}

/** What `--model` names: a built-in model, or a module that exports one. */
export async function judgeNamed(name: string): Promise<Judge> {
  if (!/[./\\]/.test(name)) {
    const judge = await builtIn(name);
    if (judge !== undefined) return judge;
    const names = (await allJudges()).map((judge) => judge.name).join(', ');
    throw new Error(`there is no model "${name}"; choose one of ${names}, or give the path of your own`);
  }
  if (!existsSync(name)) throw new Error(`the model file ${name} does not exist`);
  try {
    const { loadModule } = await import('../../../clients/load-module.ts');
    const module = await loadModule(name);
    const { linearizable } = await models();
    return linearizable((module.default ?? module.model ?? module) as Parameters<typeof linearizable>[0], name);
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

/** The record of the run that saved this history, if one did. */
export function recordBeside(file: string): string | undefined {
  const record = join(dirname(file), 'run.json');
  return basename(file).startsWith('history.jsonl') && existsSync(record) ? record : undefined;
}

/** The model of the run that saved this history, or the default. It is only ever a built-in one, never code to load. */
export async function judgeOf(file: string): Promise<Judge> {
  const record = recordBeside(file);
  if (record === undefined) return defaultJudge;
  let model;
  try {
    model = JSON.parse(readFileSync(record, 'utf8')).model;
  } catch {
    // A damaged record gets the same advice as one that names an unknown model.
  }
  const judge = await builtIn(model);
  if (judge === undefined) throw new Error(`${record} does not name a model that this version knows; give --model`);
  return judge;
}
